"""A decision, which travels unchanged from the engine to delivery and the log."""

from enum import StrEnum
from typing import NamedTuple

from models.chat.messages import ChatMessage
from models.speaking.posts import Post


class Trigger(StrEnum):
    MESSAGE = "message"
    TIMER = "timer"
    PRESENCE = "presence"
    MANUAL = "manual"


class Action(StrEnum):
    NONE = "none"
    REACT = "react"
    REPLY = "reply"
    JOIN = "join_conversation"
    ENGAGE = "engage_user"
    GENERAL = "general"
    SHARE = "share_post"


class Decision(NamedTuple):
    trigger: Trigger
    action: Action
    reason: str  # the rule, as a short code
    detail: str  # the rule and its numbers in plain words, free of names and message text
    channel_id: int | None = None
    message: ChatMessage | None = None  # what it answers or reacts to
    member_id: int | None = None  # whom it speaks to
    subject: str = ""  # the topic to open, or what a member has just done
    post: Post | None = None
    fixed_text: str = ""  # posted in place of a model's words
    addressed: bool = False  # for a silence: the message was meant for the bot
    parent_id: int | None = None  # if the channel is a thread; filled in when it is published

    @property
    def unprompted(self) -> bool:
        return self.action is not Action.REPLY and self.trigger is not Trigger.MANUAL
