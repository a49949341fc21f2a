"""Links to Discord's messages, as people paste them and as the panel shows them."""

import re
from typing import NamedTuple

from models.errors import InputError

_MESSAGE = re.compile(
    r"<?(?:(?:https?://)?[\w.]+/channels/(?P<guild>\d{1,19})/)?(?:(?P<channel>\d{1,19})[/-])?"
    r"(?P<message>\d{1,19})/?(?:[?#][^\s>]*)?>?",
    re.ASCII | re.IGNORECASE,
)


class NamedMessage(NamedTuple):
    guild_id: int | None
    channel_id: int | None
    message_id: int


def parse_message(typed: str) -> NamedMessage:
    """From a link, an id, or the channel's and the message's ids joined by a dash."""
    match = _MESSAGE.fullmatch(typed.strip())
    ids = [int(each or 0) for each in match.groups()] if match else []
    if not ids or max(ids) >= 2**63 or (ids[0] and not ids[1]):  # the last is a channel's link
        raise InputError(
            "That is not a message's link or id. Use Copy Message Link on the message."
        )
    return NamedMessage(ids[0] or None, ids[1] or None, ids[2])


def message_link(guild_id: int, channel_id: int, message_id: int) -> str:
    return f"https://discord.com/channels/{guild_id}/{channel_id}/{message_id}"
