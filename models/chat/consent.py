"""The one check of whether a message may be used, and the changes that people make to it."""

import math
from collections.abc import Collection
from dataclasses import replace
from enum import Enum, auto

from models.chat.messages import ChatMessage, Sender
from models.chat.pictures import descriptions
from models.guild.guild import Guild
from models.guild.modes import Mode
from models.guild.state import GuildState
from models.memory.note_wishes import shows_a_note
from models.reading.danger import has_danger_phrase
from models.why_not import Refusal

DELETED = Refusal("message_deleted", "The message was deleted.")
EDITED = Refusal("message_edited", "The message was edited.")
NOT_ENABLED = Refusal(
    "channel_not_enabled",
    "The bot is not set to do that in this channel. An admin can change that with "
    "/guildmate channel.",
)
SILENT = Refusal(
    "channel_silent", "An admin has set this channel to silent, so the bot reads nothing here."
)
OPTED_OUT = Refusal("opted_out", "That member has opted out, so the bot does not read their words.")
IGNORED = Refusal(
    "ignored", "An admin has told the bot to ignore that member or one of their roles."
)
WITHHELD = Refusal("danger", "Talk of suicide or self-harm is never shown to the chat model.")
_NOT_A_LISTENER = Refusal(
    "not_a_listener",
    "That message is from another bot, or from a member who has opted out or is ignored.",
)
_FORGOTTEN = Refusal("forgotten", "The bot has been told to forget that message.")
_ABOUT_A_NOTE = Refusal("forgotten", "A member's note is shown to nobody else.")
_NO_TEXT = Refusal("no_text", "That message has no text.")
_TO_THE_ASKER = {
    OPTED_OUT: "You have opted out, so the bot does not read or answer your messages. "
    "Use /optin to change that.",
    IGNORED: "An admin has told the bot to ignore you or one of your roles, so it does not "
    "read or answer your messages.",
}
_EXTRAS_WITHHELD = "[attachment: you can't see it]"
MAX_IGNORED_BY_ROLE = 5000


class Purpose(Enum):
    NOTICE = auto()  # to be counted and decided on at all
    REACTION = auto()
    CONTEXT = auto()  # to be remembered, or shown to the chat model beside another message


def against_use(guild: Guild, message: ChatMessage, purpose: Purpose) -> Refusal | None:
    own, mode = message.sender is Sender.SELF, guild.mode(message.channel_id, message.parent_id)
    if mode is Mode.SILENT:
        return SILENT
    if own and purpose is Purpose.CONTEXT:
        refusal = _against_own_line(guild, message)
    else:
        refusal = against_author(guild, message)
    if refusal := refusal or _against_version(guild, message):
        return refusal
    match purpose:
        case Purpose.NOTICE:
            return NOT_ENABLED if mode is Mode.OFF and not message.mentions_me else None
        case Purpose.REACTION if not mode.reacts:
            return NOT_ENABLED
        case Purpose.CONTEXT if not mode.talks and not own:
            return NOT_ENABLED
        case Purpose.CONTEXT if _speaks_of_danger(guild, message):
            return WITHHELD
        case Purpose.CONTEXT if message.id in guild.erased_lines or shows_a_note(guild, message):
            return _ABOUT_A_NOTE
    words = message.shown if purpose is Purpose.CONTEXT else message.text or descriptions(message)
    return None if words else _NO_TEXT


def allowed_as_quote(guild: Guild, quoted: ChatMessage) -> bool:
    """A member may point at what a bot posted, or at a webhook's embed, and ask about it."""
    # A webhook's own words are another matter: they may be those of a member who opted out.
    if quoted.sender is Sender.BOT or (quoted.sender is Sender.WEBHOOK and not quoted.text):
        quoted = replace(quoted, sender=Sender.PERSON)
    return not against_use(guild, quoted, Purpose.CONTEXT)


def with_allowed_quote(guild: Guild, message: ChatMessage) -> ChatMessage:
    """A quote that may not be used loses its words, and still shows who is being answered."""
    quoted = message.quoted
    if quoted is None or not quoted.shown or allowed_as_quote(guild, quoted):
        return message
    return replace(message, quoted=quoted.without_words())


def with_allowed_extras(guild: Guild, message: ChatMessage) -> ChatMessage:
    """A message that is answered is shown whole, and only its own words are read for danger."""
    if message.thread_title and has_danger_phrase(message.thread_title):
        message = replace(message, thread_title="")
    if message.extras and has_danger_phrase(message.extras):
        guild.withheld.put(message.id, None)
        return replace(message, extras=_EXTRAS_WITHHELD)
    return message


def opt_out(state: GuildState, member_id: int, chat_time: float) -> None:
    if member_id not in state.opted_out:
        state.last_opt_out_at = chat_time
    state.opted_out.add(member_id)
    state.opted_in_at.pop(member_id, None)
    state.engaged.pop(member_id, None)
    state.ignored_by_role.pop(member_id, None)


def opt_in(state: GuildState, member_id: int, chat_time: float) -> None:
    if member_id in state.opted_out:
        state.opted_out.remove(member_id)
        state.opted_in_at[member_id] = chat_time


def against_member(guild: Guild, member_id: int, role_ids: Collection[int]) -> Refusal | None:
    if member_id in guild.state.opted_out:
        return OPTED_OUT
    return IGNORED if is_ignored(guild, member_id, role_ids) else None


def is_ignored(guild: Guild, member_id: int, role_ids: Collection[int]) -> bool:
    by_role = any(role in role_ids for role in guild.settings.ignored_roles)
    return by_role or member_id in guild.settings.ignored_members


def against_asker(guild: Guild, member_id: int, role_ids: Collection[int]) -> Refusal | None:
    """Like `against_member`, in words for that member."""
    refusal = against_member(guild, member_id, role_ids)
    return refusal and Refusal(refusal.reason, _TO_THE_ASKER[refusal])


def against_author(guild: Guild, message: ChatMessage) -> Refusal | None:
    state, author_id = guild.state, message.author_id
    if message.sender is Sender.WEBHOOK:
        author_id = message.bridge_id or author_id
        allowed = author_id in guild.settings.bridges
    else:
        since = state.opted_in_at.get(author_id, -math.inf)
        allowed = message.sender is Sender.PERSON and message.chat_time >= since
    if allowed and not against_member(guild, author_id, roles_of_author(guild, message)):
        return None
    return _NOT_A_LISTENER


def roles_of_author(guild: Guild, message: ChatMessage) -> tuple[int, ...]:
    """A proxied message comes without roles, and so may a quoted one."""
    return message.role_ids + guild.state.ignored_by_role.get(message.author_id, ())


def note_roles(guild: Guild, member_id: int, role_ids: Collection[int]) -> bool:
    """Takes all of a member's roles, and stores the ignored ones. Returns whether they changed."""
    remembered = guild.state.ignored_by_role
    ignored = tuple(role for role in guild.settings.ignored_roles if role in role_ids)
    before = remembered.pop(member_id, ())
    if member_id in guild.state.opted_out:
        return False
    if ignored:
        remembered[member_id] = ignored
        if len(remembered) > MAX_IGNORED_BY_ROLE:
            del remembered[next(iter(remembered))]
    return ignored != before


def _against_own_line(guild: Guild, line: ChatMessage) -> Refusal | None:
    """The bot's words may repeat those that it answered, so they share their fate."""
    if line.id in guild.erased_lines or line.quote_changed:
        return _FORGOTTEN
    if line.id in guild.answered_by_line:
        return None
    # It no longer knows what went into this line, so any later opt-out may concern it.
    if line.chat_time < guild.state.last_opt_out_at:
        return _FORGOTTEN
    if line.quoted is None:
        return None
    return WITHHELD if _speaks_of_danger(guild, line.quoted) else against_author(guild, line.quoted)


def _against_version(guild: Guild, message: ChatMessage) -> Refusal | None:
    if message.chat_time < guild.state.forgotten_at:
        return _FORGOTTEN
    revision = guild.revisions.get(message.id)
    if revision is None or revision.text_hash == message.text_hash:
        return None
    return DELETED if revision.text_hash is None else EDITED


def _speaks_of_danger(guild: Guild, message: ChatMessage) -> bool:
    return message.id in guild.withheld or has_danger_phrase(message.shown)
