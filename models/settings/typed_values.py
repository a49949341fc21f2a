"""Stricter checks for what an admin has just typed.

A settings file or a stored value is spared them, as it may date from a release that took it.
"""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from models.emoji.shortcodes import emoji_named
from models.errors import InputError
from models.guild.sleep_hours import doubt_about

_CUSTOM_TAG = re.compile(r"<a?:(\w+):\d+>")


def check_sleep_hours(typed: Any) -> None:
    if isinstance(typed, str) and (doubt := doubt_about(typed)):
        raise InputError(f"sleep_hours: {doubt}.")


def settled_bans(
    checked: list[str], typed: Any, own_names: Collection[str], banned_before: Collection[str]
) -> list[str]:
    """Turns each name into its emoji, and refuses one that would ban nothing."""
    typed = str(typed)
    own = {name.lower() for name in (*own_names, *_CUSTOM_TAG.findall(typed))}
    # Between colons, the name of one of the server's own may have been taken for Discord's.
    settled = [name for name in own_names if f":{name}:" in typed]
    for item in checked:
        if not item.isascii() or item.lower() in own:
            settled.append(item)
        elif found := emoji_named(item):
            settled.append(found)
        elif item in banned_before:  # such as one that the server has since deleted
            settled.append(item)
        else:
            close = get_close_matches(item.lower(), own, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "Paste the emoji itself instead."
            raise InputError(
                f"banned_emoji: the bot knows no emoji called {item}, and this server has none "
                f"of that name. {remedy}"
            )
    return list(dict.fromkeys(settled))
