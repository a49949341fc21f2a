"""Discord's tags for mentions, emoji, times and commands, as words that a model can read."""

import re
from datetime import UTC, datetime, timedelta

import discord

_MENTION_OR_EMOJI = re.compile(r"<(@[!&]?|#|a?:\w+:)(\d{1,20})>")
_TIME = re.compile(r"<t:(-?\d{1,13})(?::[a-zA-Z])?>")
_COMMAND = re.compile(r"<(/[^<>:\n]{1,100}):\d{1,20}>")
_EPOCH = datetime.fromtimestamp(0, UTC)


def readable(text: str, message: discord.Message, own_id: int) -> str:
    """Without the bot's own mention, whose name may not be the persona's."""
    if "<" not in text:
        return text.strip()
    guild = message.guild
    own_role = f"|&{guild.self_role.id}" if guild and guild.self_role else ""
    own = rf"<@(?:!?{own_id}{own_role})>"
    text = re.sub(rf"\A\s*(?:{own}(?:[,:](?=\s))?\s*)+", "", text)
    text = re.sub(rf" ?{own}(?!\w)|{own}", "", text)
    text = _COMMAND.sub(r"\1", _TIME.sub(_time, text))
    return _MENTION_OR_EMOJI.sub(lambda tag: _name(tag, message), text).strip()


def _time(tag: re.Match[str]) -> str:
    """Never relative, since a text that changed with the time would look like an edit."""
    try:
        time = _EPOCH + timedelta(seconds=int(tag[1]))
    except OverflowError:
        return "a far-off date"
    return f"{time:%A} {time.day} {time:%B %Y, %H:%M} UTC"


def _name(tag: re.Match[str], message: discord.Message) -> str:
    kind, target, guild = tag[1], int(tag[2]), message.guild
    if kind == "#":
        channel = guild.get_channel_or_thread(target) if guild else None
        return f"#{channel.name if channel else 'channel'}"
    if kind == "@&":
        role = guild.get_role(target) if guild else None
        return f"@{role.name if role else 'role'}"
    if kind.startswith("@"):
        user = discord.utils.get(message.mentions, id=target)
        return f"@{user.display_name if user else 'someone'}"
    return kind.removeprefix("a")
