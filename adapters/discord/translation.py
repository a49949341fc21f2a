"""discord.py's objects as Guildmate's own types."""

from functools import partial

import discord

from adapters.discord import extras, markup
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo, Presence, Sender, bare_mention

_CHAT_TYPES = (discord.MessageType.default, discord.MessageType.reply)


def chat_message(
    message: discord.Message, discord_ahead: float, with_quote: bool = True
) -> ChatMessage | None:
    """None for what is not chat: joins, pins, poll results and the like."""
    guild, author, channel = message.guild, message.author, message.channel
    if guild is None or guild.unavailable or message.type not in _CHAT_TYPES:
        return None
    author_id, own_id = message.webhook_id or author.id, guild.me.id
    if author_id == own_id:
        sender = Sender.SELF
    elif message.webhook_id:
        sender = Sender.WEBHOOK
    else:
        sender = Sender.BOT if author.bot or author.system else Sender.PERSON
    mentioned = {user.id: user.display_name for user in message.mentions}
    thread = channel if isinstance(channel, discord.Thread) else None
    quoted = message.reference.resolved if message.reference else None
    # Discord's picker offers the bot's own role under the same name, and people choose it.
    mentions_me = own_id in mentioned or any(map(_is_own_role, message.role_mentions))
    readable = partial(markup.readable, message=message, guild=guild)
    return ChatMessage(
        id=message.id,
        channel_id=channel.id,
        author_id=author_id,
        author=author.display_name,
        text=readable(message.content)
        or (bare_mention(guild.me.display_name) if mentions_me else ""),
        time=message.created_at.timestamp() - discord_ahead,
        sender=sender,
        parent_id=thread.parent_id if thread else None,
        mentions_me=mentions_me,
        mentions_others=bool(mentioned.keys() - {own_id, author_id}),
        quoted=(
            chat_message(quoted, discord_ahead, with_quote=False)
            if with_quote and isinstance(quoted, discord.Message)
            else None
        ),
        reacted=any(reaction.me for reaction in message.reactions),
        quote_changed=_has_changed_since(quoted, message),
        thread_created=_creation_time(thread) - discord_ahead if thread else 0,
        clock_offset=discord_ahead,
        # The model would imitate such descriptions in its own lines.
        extras="" if sender is Sender.SELF else extras.describe(message, readable),
        thread_title=thread.name if thread and with_quote else "",
        mentioned=tuple(each for each in mentioned.items() if each[0] != own_id),
    )


def presence(update: discord.RawPresenceUpdateEvent, discord_ahead: float) -> Presence:
    status, activity = update.client_status.status, next(filter(_doing, update.activities), None)
    online = status is not discord.Status.offline
    if activity is None:
        return Presence(update.user_id, online, None)
    # Going idle may renew an activity's creation time, and nobody starts a game by going idle.
    created = activity.created_at if status is discord.Status.online else None
    start = getattr(activity, "start", None) or created
    since = start.timestamp() - discord_ahead if start else None
    return Presence(update.user_id, online, _doing(activity), since)


def guild_info(guild: discord.Guild) -> GuildInfo:
    channels = {
        channel.id: ChannelInfo(
            channel.name,
            forum=isinstance(channel, discord.ForumChannel),
            visible=channel.permissions_for(guild.me).view_channel,
        )
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
    }
    emoji = {each.name: each.id for each in guild.emojis if each.is_usable()}
    return GuildInfo(guild.id, guild.name, guild.me.display_name, channels, emoji)


def _is_own_role(role: discord.Role) -> bool:
    return role == role.guild.self_role


def _has_changed_since(quoted: object, reply: discord.Message) -> bool:
    if isinstance(quoted, discord.Message):
        return quoted.edited_at is not None and quoted.edited_at > reply.created_at
    return isinstance(quoted, discord.DeletedReferencedMessage)


def _creation_time(thread: discord.Thread) -> float:
    """A thread that was started from a message has that message's id, which may be far older."""
    return (thread.created_at or discord.utils.snowflake_time(thread.id)).timestamp()


def _doing(activity: discord.activity.ActivityTypes) -> str | None:
    match activity.type:
        case discord.ActivityType.playing | discord.ActivityType.streaming:
            return f"{activity.type.name} {activity.name}"
        case discord.ActivityType.listening:
            song = getattr(activity, "title", None) or getattr(activity, "details", None)
            return f"listening to {song or 'music'}"
    return None
