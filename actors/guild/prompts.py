"""Makes the requests for the chat model from a guild's state."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from actors.guild.context import GuildContext
from models.chat.conversation import Conversation, as_line
from models.chat.messages import ChatMessage
from models.moment import HOUR
from models.replies.context import lines_to_read_ahead
from models.replies.length import LENGTHS
from models.replies.markup import mask_spoilers
from models.settings.macros import resolved
from models.work import Line, ReplyRequest

_PERSONA_STAYS_CACHED = HOUR


def local_time(context: GuildContext) -> datetime:
    zone = ZoneInfo(context.guild.settings.time_zone)
    return datetime.fromtimestamp(context.clock.moment().wall, zone)


def base_request(
    context: GuildContext, conversation: Conversation, earlier: Sequence[ChatMessage]
) -> ReplyRequest:
    """All that comes before the line to answer."""
    settings = context.guild.settings_in(conversation.channel_id, conversation.parent_id)
    return ReplyRequest(
        conversation=context.caches.key(conversation.channel_id),
        persona=resolved(settings.persona, local_time(context), context.guild.info.id),
        note="",
        history=tuple(map(_without_spoilers, earlier)),
        length=LENGTHS[settings.reply_length],
    )


def read_ahead(context: GuildContext, conversation: Conversation) -> None:
    """In idle time, the model reads the lines of an exchange, or else just the persona."""
    channel_id, exchange = conversation.channel_id, conversation.exchange
    if context.inactive_reason(False, channel_id) or not context.guild.talks_in(conversation):
        return
    lines = []
    if exchange and context.clock.now() <= exchange.until:
        cached = context.caches.cached_ids(channel_id)
        lines = lines_to_read_ahead(conversation.messages, cached)
        if {line.id for line in lines} == cached:
            return
        context.caches.note_shown(channel_id, lines)
    elif context.clock.now() < context.persona_read_until:
        return
    context.persona_read_until = context.clock.now() + _PERSONA_STAYS_CACHED
    context.models.read_ahead(base_request(context, conversation, lines))


def _without_spoilers(message: ChatMessage) -> Line:
    """What the model is not shown, it cannot give away."""
    line = as_line(message)
    return replace(line, text=mask_spoilers(line.text))
