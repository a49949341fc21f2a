"""Whom a message is meant for."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache

from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Sender
from models.chat.names import is_named
from models.guild.guild import Guild

_MAX_INTERRUPTIONS = 2
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_CALLS = frozenset(("hey", "hi", "hello", "yo", "oi", "oh", "ok", "okay", "lol", "thanks", "btw"))
# Someone may be called Will or The Baker, and "will you sing?" is still not said to them.
_ORDINARY_WORDS = frozenset(
    re.findall(
        r"\w+",
        "will may can do is are so the an my no not yes you it we what why how who that this and "
        "just one good big little tell please el la le der die",
    )
)
_SET_APART = re.compile(r"\W*\w+[:,] ")
_HONORIFIC = re.compile("さん|ちゃん|くん|君")
_LAST_QUESTION = re.compile(r"([^.!?。！？؟]*[?？؟])[^?？؟]{0,40}$")


class Addressed(StrEnum):
    MENTION = "mention"
    REPLY = "reply_to_bot"
    NAME = "name"
    FOLLOW_UP = "follow_up"


def how_addressed(guild: Guild, message: ChatMessage, now: float) -> Addressed | None:
    talks = guild.mode(message.channel_id, message.parent_id).talks
    if talks and not message.text:
        return None
    if message.mentions_me:
        return Addressed.MENTION
    if not talks:
        return None
    conversation = guild.conversation_of(message)
    if message.quoted and message.quoted.sender is Sender.SELF:
        return Addressed.REPLY
    if is_named(guild, message):
        return Addressed.NAME
    exchange = conversation.exchange
    if (
        exchange is not None
        and now <= exchange.until
        and exchange.partner_id in (None, message.author_id)
        and exchange.follow_ups_left > 0
        and exchange.interruptions <= _MAX_INTERRUPTIONS
        and not aimed_at_someone_else(guild, conversation, message)
        and not _answers_someone_else(conversation, message)
    ):
        return Addressed.FOLLOW_UP
    return None


def aimed_at_someone_else(guild: Guild, conversation: Conversation, message: ChatMessage) -> bool:
    if message.mentions_me:
        return False
    if message.mentions_others:
        return True
    if message.quoted is not None:
        quoted = message.quoted
        return quoted.sender is not Sender.SELF and quoted.author_id != message.author_id
    words = _first_words(message.text)
    if len(words) == 1 and open_question(conversation, message):
        return False  # a name may be the answer
    starts = {*words[:1], *(words[1:2] if words and words[0] in _CALLS else ())}
    if not _SET_APART.match(message.text):
        starts -= _ORDINARY_WORDS
    names = {each.author for each in conversation.messages if each.sender is not Sender.SELF}
    names.update(member.name for member in guild.members.values())
    return any(not starts.isdisjoint(_short_names(name)) for name in names - {message.author})


def open_question(conversation: Conversation, message: ChatMessage) -> str:
    """The question, if any, that ends the bot's line which this message follows or Replies to."""
    lines = (*filter(None, [message.quoted]), *reversed(conversation.messages))
    own = next((each.text for each in lines if each.sender is Sender.SELF), "")
    found = _LAST_QUESTION.search(own[-200:])
    return found[1] if found else ""


def _answers_someone_else(conversation: Conversation, message: ChatMessage) -> bool:
    """Whether another member has turned to its author since the bot last spoke."""
    names = _short_names(message.author)
    for line in reversed(conversation.messages):
        if line.sender is Sender.SELF:
            break
        if line.author_id != message.author_id and (
            (line.quoted and line.quoted.author_id == message.author_id)
            or message.author_id in dict(line.mentioned)
            or not (names - _ORDINARY_WORDS).isdisjoint(_first_words(line.text)[:2])
        ):
            return True
    return False


def _first_words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text[:80]).casefold()
    return _WORD.findall(_HONORIFIC.sub(" ", plain))


@lru_cache(maxsize=4096)
def _short_names(name: str) -> frozenset[str]:
    """What people type for "Ben K. 🎸" or "ben_92"."""
    first = "".join(_first_words(name)[:1])
    return frozenset(each for each in (first, first.rstrip("0123456789")) if len(each) >= 2)
