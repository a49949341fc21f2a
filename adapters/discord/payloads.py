"""Discord's raw payloads as Guildmate's own types.

Messages are read from the payload because building discord.py's Message costs more than all
that the bot then does with it.
"""

import re
from typing import Any

import discord

from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo, Presence, Sender

Payload = Any

_CHAT_TYPES = (discord.MessageType.default.value, discord.MessageType.reply.value)
_MARKUP = re.compile(r"<(@[!&]?|#|a?:\w+:)(\d{1,20})>")
_ACTIVITIES = {0: "playing {name}", 1: "streaming {name}", 2: "listening to {song}"}


def snowflake_time(snowflake: int) -> float:
    return ((snowflake >> 22) + discord.utils.DISCORD_EPOCH) / 1000


def chat_message(data: Payload, guild: discord.Guild, discord_ahead: float) -> ChatMessage | None:
    """None for what is not chat: joins, pins, poll results and the like."""
    if data.get("type") not in _CHAT_TYPES or "author" not in data:
        return None
    message_id, channel_id = int(data["id"]), int(data["channel_id"])
    author, own_id = data["author"], guild.me.id
    author_id = int(data.get("webhook_id") or author["id"])
    if author_id == own_id:
        sender = Sender.SELF
    elif data.get("webhook_id"):
        sender = Sender.WEBHOOK
    else:
        sender = Sender.BOT if author.get("bot") or author.get("system") else Sender.PERSON
    mentioned = {int(user["id"]): user for user in data.get("mentions") or ()}
    # Discord's picker offers the bot's own role under the same name, and people choose it.
    roles = data.get("mention_roles")
    by_role = bool(roles) and guild.self_role is not None and str(guild.self_role.id) in roles
    text = data.get("content") or ""
    if "<" in text:
        text = _MARKUP.sub(lambda match: _readable(match, guild, mentioned), text)
    thread, quoted = guild.get_thread(channel_id), data.get("referenced_message")
    return ChatMessage(
        id=message_id,
        channel_id=channel_id,
        author_id=author_id,
        author=_name(author, data.get("member")),
        text=text.strip(),
        time=snowflake_time(message_id) - discord_ahead,
        sender=sender,
        parent_id=thread.parent_id if thread else None,
        mentions_me=own_id in mentioned or by_role,
        mentions_others=bool(mentioned) and bool(mentioned.keys() - {own_id, author_id}),
        quoted=quoted and chat_message(quoted | {"referenced_message": None}, guild, discord_ahead),
        reacted="reactions" in data and any(each.get("me") for each in data["reactions"]),
    )


def presence(data: Payload) -> Presence:
    activity = next(
        (
            _ACTIVITIES[each["type"]].format(name=each["name"], song=each.get("details") or "music")
            for each in data.get("activities") or ()
            if each.get("type") in _ACTIVITIES
        ),
        None,
    )
    return Presence(int(data["user"]["id"]), data.get("status") != "offline", activity)


def guild_info(guild: discord.Guild) -> GuildInfo:
    channels = {
        channel.id: ChannelInfo(channel.name, isinstance(channel, discord.ForumChannel))
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
    }
    emoji = {each.name: each.id for each in guild.emojis if each.is_usable()}
    return GuildInfo(guild.id, guild.name, guild.me.display_name, channels, emoji)


def _name(user: Payload, member: Payload) -> str:
    return str((member and member.get("nick")) or user.get("global_name") or user["username"])


def _readable(match: re.Match[str], guild: discord.Guild, mentioned: dict[int, Payload]) -> str:
    kind, target = match[1], int(match[2])
    if kind == "#":
        channel = guild.get_channel_or_thread(target)
        return f"#{channel.name if channel else 'channel'}"
    if kind == "@&":
        role = guild.get_role(target)
        return f"@{role.name if role else 'role'}"
    if kind.startswith("@"):
        user = mentioned.get(target)
        return f"@{_name(user, user.get('member')) if user else 'someone'}"
    return kind.removeprefix("a")
