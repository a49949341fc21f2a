"""Whom a message is meant for."""

import re
from enum import StrEnum

from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Sender
from models.chat.names import is_named
from models.guild.guild import Guild, Mode

_MAX_INTERRUPTIONS = 2
_LEADING_NAME = re.compile(r"([^\s:,]{2,32})[:,] ")


class Addressed(StrEnum):
    MENTION = "mention"
    REPLY = "reply_to_bot"
    NAME = "name"
    FOLLOW_UP = "follow_up"


def how_addressed(guild: Guild, message: ChatMessage, now: float) -> Addressed | None:
    talks = guild.mode(message.channel_id, message.parent_id) is Mode.FULL
    if talks and not message.text:
        return None
    if message.mentions_me:
        return Addressed.MENTION
    if not talks:
        return None
    conversation = guild.conversation_of(message)
    if message.quoted and message.quoted.sender is Sender.SELF:
        return Addressed.REPLY
    if is_named(guild, message.text):
        return Addressed.NAME
    exchange = conversation.exchange
    if (
        exchange is not None
        and now <= exchange.until
        and exchange.partner_id in (None, message.author_id)
        and exchange.follow_ups_left > 0
        and exchange.interruptions <= _MAX_INTERRUPTIONS
        and not aimed_at_someone_else(conversation, message)
    ):
        return Addressed.FOLLOW_UP
    return None


def aimed_at_someone_else(conversation: Conversation, message: ChatMessage) -> bool:
    if message.mentions_others:
        return True
    if message.quoted is not None:
        return message.quoted.author_id != message.author_id
    leading = _LEADING_NAME.match(message.text)
    if leading is None:
        return False
    name = leading[1].casefold()
    return any(earlier.author.casefold() == name for earlier in conversation.messages)
