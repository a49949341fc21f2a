"""REST routes of a channel: history, messages, reactions and typing."""

from emoji import EMOJI_DATA, STATUS

from tests.standin.channels import FORUM, VOICE
from tests.standin.errors import ApiError, check_form
from tests.standin.flood import recall
from tests.standin.messages import (
    DEFAULT,
    EVERYONE_MENTION,
    REPLY,
    ROLE_MENTION,
    USER_MENTION,
    Message,
)
from tests.standin.permissions import bot_may, require
from tests.standin.records import Deleted, Reaction, Sent, Typing

# Discord publishes no list, so only what is old and spelled as its own clients spell it passes.
NEWEST_EMOJI_VERSION = 15
MAX_DISTINCT_REACTIONS = 20
PING_EVERYTHING = {"parse": ["users", "roles", "everyone"], "replied_user": True}


def is_accepted_emoji(text):
    data = EMOJI_DATA.get(text, {})
    return data.get("status") == STATUS["fully_qualified"] and data["E"] <= NEWEST_EMOJI_VERSION


def check_content(body):
    content = body.get("content") or ""
    check_form(len(content) <= 2000, "content must be 2000 or fewer in length")
    if not (content.strip() or body.get("embeds")):
        raise ApiError(50006)
    return content


def who_is_notified(message, allowed):
    notified = set()
    for kind, pattern in (("users", USER_MENTION), ("roles", ROLE_MENTION)):
        listed = {int(id) for id in allowed.get(kind, ())}
        named = {int(id) for id in pattern.findall(message.content)}
        notified |= named if kind in allowed.get("parse", ()) else named & listed
    if (
        EVERYONE_MENTION.search(message.content)
        and "everyone" in allowed.get("parse", ())
        and bot_may(message.channel, "mention_everyone")
    ):
        notified.add("everyone")
    if message.reply_to and message.ping:
        notified.add(message.reply_to.author.id)
    return notified


class ChannelRoutes:
    def __init__(self, world):
        self.world = world
        self._by_nonce = {}
        messages = "/channels/{channel}/messages"
        self.routes = {
            "channel": ("GET /channels/{channel}", lambda call: self._channel(call).payload()),
            "history": (f"GET {messages}", self._history),
            "message": (f"GET {messages}/{{message}}", self._one_message),
            "send": (f"POST {messages}", self._send),
            "delete": (f"DELETE {messages}/{{message}}", self._delete),
            "react": (f"PUT {messages}/{{message}}/reactions/{{emoji}}/@me", self._react),
            "typing": ("POST /channels/{channel}/typing", self._typing),
        }

    def _channel(self, call):
        channel = self.world.channels.get(int(call.path["channel"]))
        if not channel:
            raise ApiError(10003)
        if not (channel.guild.joined and channel.visible):
            raise ApiError(50001)
        if not channel.guild.available:
            raise ApiError(0, "Service Unavailable", status=503)
        return channel

    def _writable_channel(self, call):
        channel = self._channel(call)
        require(channel, "send_messages_in_threads" if channel.parent else "send_messages")
        if channel.kind == FORUM:
            raise ApiError(40058)
        if channel.locked:
            require(channel, "manage_threads", 160005)
        return channel

    def _readable_channel(self, call):
        channel = self._channel(call)
        if channel.kind == VOICE:
            require(channel, "connect", 50001)
        return channel

    def _payload(self, message):
        # REST goes by what the application was granted, not by what a session asked for.
        return message.payload("message_content" in self.world.privileged)

    def _history(self, call):
        channel, limit = self._readable_channel(call), int(call.query.get("limit", 50))
        check_form(1 <= limit <= 100, "limit must be between 1 and 100")
        if not bot_may(channel, "read_message_history"):
            return []
        ids = sorted(channel.messages)
        if "after" in call.query:
            page = [id for id in ids if id > int(call.query["after"])][:limit]
        elif "around" in call.query:
            page = sorted(sorted(ids, key=lambda id: abs(id - int(call.query["around"])))[:limit])
        else:
            page = [id for id in ids if id < int(call.query.get("before", 1 << 64))][-limit:]
        return [self._payload(channel.messages[id]) for id in reversed(page)]

    def _message(self, call, code_without_history):
        channel = self._readable_channel(call)
        require(channel, "read_message_history", code_without_history)
        if message := _find(channel, call.path["message"]):
            return message
        raise ApiError(10008)

    def _one_message(self, call):
        return self._payload(self._message(call, 50001))

    def _send(self, call):
        channel, body = self._writable_channel(call), call.body
        content, nonce = check_content(body), body.get("nonce")
        check_form(len(str(nonce)) <= 25, "nonce must be 25 or fewer characters long")
        if body.get("enforce_nonce") and nonce in self._by_nonce:
            return self._payload(self._by_nonce[nonce])
        allowed = body.get("allowed_mentions", PING_EVERYTHING)
        target = _reply_target(channel, body.get("message_reference"))
        message = Message(
            channel,
            self.world.snowflake(),
            channel.guild.me,
            content,
            reply_to=target,
            ping=allowed.get("replied_user", False),
        )
        if nonce is not None:
            self._by_nonce[nonce] = message
        channel.deliver(message)
        notified = who_is_notified(message, allowed)
        where = (channel.guild.id, channel.id, message.id)
        self.world.sent.add(Sent(*where, content, target and target.id, notified, nonce, message))
        return self._payload(message)

    def _delete(self, call):
        channel = self._channel(call)
        if not (message := channel.messages.get(int(call.path["message"]))):
            raise ApiError(10008)
        if message.author is not channel.guild.me:
            require(channel, "manage_messages")
        message.delete()
        self.world.deleted.add(Deleted(channel.guild.id, channel.id, message.id))

    def _react(self, call):
        message = self._message(call, 50013)
        emoji = ":".join(call.path["emoji"].split(":")[-2:])  # clients also send a:name:id
        channel, guild = message.channel, message.guild
        custom = self.world.emoji.get(emoji)
        if not (custom.guild.joined if custom else is_accepted_emoji(emoji)):
            raise ApiError(10014)
        if channel.archived:
            raise ApiError(50083)
        if custom and custom.guild is not guild:
            require(channel, "use_external_emojis")
        if emoji not in message.reactions:
            require(channel, "add_reactions")
            if len(message.reactions) >= MAX_DISTINCT_REACTIONS:
                raise ApiError(30010)
        if guild.me.id not in message.reactions.get(emoji, ()):
            message.react(guild.me, emoji)
            self.world.reactions.add(Reaction(guild.id, channel.id, message.id, emoji))

    def _typing(self, call):
        channel = self._writable_channel(call)
        self.world.typing.add(Typing(channel.guild.id, channel.id))


def _find(channel, message_id):
    return channel.messages.get(int(message_id)) or recall(channel, int(message_id))


def _reply_target(channel, reference):
    if not reference:
        return None
    require(channel, "read_message_history", 160002)
    target = _find(channel, reference["message_id"])
    check_form(target or not reference.get("fail_if_not_exists", True), "Unknown message")
    check_form(not target or target.type in (DEFAULT, REPLY), "Cannot reply to a system message")
    return target
