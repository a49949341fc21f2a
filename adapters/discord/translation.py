"""discord.py's objects as Guildmate's own types."""

from dataclasses import replace
from functools import partial

import discord

from actors.events import ReactionChanged
from adapters.discord import extras, markup, media, permissions
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo, Presence, Sender, bare_mention

CHAT_TYPES = (discord.MessageType.default, discord.MessageType.reply)
# Discord's name for each channel that the bot cannot view, and ours.
_OBFUSCATED, _HIDDEN = "___hidden___", "hidden-channel"


def chat_message(
    message: discord.Message,
    discord_ahead: float,
    account: discord.ClientUser | None,
    with_quote: bool = True,
) -> ChatMessage | None:
    """None for what is not chat: joins, pins, poll results and the like."""
    guild, author, channel = message.guild, message.author, message.channel
    direct = is_direct(channel)
    me = account if direct else guild.me if guild and not guild.unavailable else None
    if me is None or message.type not in CHAT_TYPES:
        return None
    author_id, own_id = message.webhook_id or author.id, me.id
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
    mentions_me = mentions_me or (direct and sender is Sender.PERSON)
    readable = partial(markup.readable, message=message, own_id=own_id)
    return ChatMessage(
        id=message.id,
        channel_id=channel.id,
        author_id=author_id,
        author=author.display_name,
        text=readable(message.content) or (bare_mention(me.display_name) if mentions_me else ""),
        time=message.created_at.timestamp() - discord_ahead,
        sender=sender,
        parent_id=thread.parent_id if thread else None,
        mentions_me=mentions_me,
        mentions_others=bool(mentioned.keys() - {own_id, author_id}),
        quoted=(
            _with_roles(chat_message(quoted, discord_ahead, account, with_quote=False), message)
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
        role_ids=role_ids(author),
        in_private_thread=thread is not None and thread.is_private(),
        pictures=() if sender is Sender.SELF else media.pictures_of(message),
    )


def _with_roles(quoted: ChatMessage | None, reply: discord.Message) -> ChatMessage | None:
    """A quote comes without its author's roles, but a Reply that pings them has those."""
    pinged = discord.utils.get(reply.mentions, id=quoted.author_id) if quoted else None
    return replace(quoted, role_ids=role_ids(pinged)) if quoted and pinged else quoted


def is_direct(channel: object) -> bool:
    if isinstance(channel, discord.PartialMessageable):  # as for a fetched message
        return channel.type is discord.ChannelType.private
    return isinstance(channel, discord.DMChannel)


def reaction(
    event: discord.RawReactionActionEvent, guild: discord.Guild | None, own_id: int
) -> ReactionChanged | None:
    """None for a bot's. When one is taken back, Discord tells only the member's id."""
    member, emoji = event.member, event.emoji
    if event.user_id == own_id or (member and member.bot):
        return None
    channel = guild.get_channel_or_thread(event.channel_id) if guild else None
    thread = channel if isinstance(channel, discord.Thread) else None
    governing = thread.parent if thread else channel
    moderates = bool(member and governing and governing.permissions_for(member).manage_messages)
    return ReactionChanged(
        event.channel_id,
        event.message_id,
        event.user_id,
        f"{emoji.name}:{emoji.id}" if emoji.id else emoji.name,
        added=event.event_type == "REACTION_ADD",
        on_own_message=event.message_author_id == own_id,
        by_moderator=moderates or event.guild_id is None,  # a DM has no one else to ask
        parent_id=thread.parent_id if thread else None,
        role_ids=role_ids(member),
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
        channel.id: channel_info(channel)
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
    }
    emoji = {each.name: each.id for each in guild.emojis if each.is_usable()}
    return GuildInfo(guild.id, guild.name, guild.me.display_name, channels, emoji)


def channel_info(channel: discord.abc.GuildChannel) -> ChannelInfo:
    """A hidden channel stays listed, since one that is missing counts as deleted."""
    visible = channel.permissions_for(channel.guild.me).view_channel
    return ChannelInfo(
        # discord.py does not keep the flag that marks an obfuscated channel.
        _HIDDEN if channel.name == _OBFUSCATED and not visible else channel.name,
        forum=isinstance(channel, discord.ForumChannel),
        visible=visible,
        public=permissions.is_public(channel),
        lacking=permissions.missing(channel, permissions.NEEDED),
    )


def role_ids(author: object) -> tuple[int, ...]:
    roles = author.roles if isinstance(author, discord.Member) else ()
    return tuple(role.id for role in roles if not role.is_default())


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
        case discord.ActivityType.playing | discord.ActivityType.streaming if activity.name:
            return f"{activity.type.name} {activity.name}"
        case discord.ActivityType.listening:
            song = getattr(activity, "title", None) or getattr(activity, "details", None)
            return f"listening to {song or 'music'}"
    return None
