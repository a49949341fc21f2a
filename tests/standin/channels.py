"""Text and voice channels, forums and threads."""

import time

from tests.standin.members import Member
from tests.standin.messages import Message
from tests.standin.permissions import VIEW, bits, permissions_of
from tests.standin.world import created_at, iso, locked

TEXT, VOICE, THREAD, PRIVATE_THREAD, FORUM = 0, 2, 11, 12, 15
OBFUSCATED = 1 << 17


class Channel:
    def __init__(self, guild, name, type, parent=None, id=None):
        self.world, self.guild = guild.world, guild
        self.id = id or self.world.snowflake()
        self.name, self.kind, self.parent = name, type, parent
        self.mention = f"<#{self.id}>"
        self.archived = self.locked = False
        self.overwrites = {}  # role or member -> (allowed, denied)
        self.messages = {}
        guild.channels[self.id] = self.world.channels[self.id] = self
        self._announce("CREATE", newly_created=True)

    @property
    def visible(self):
        return bool(permissions_of(self.guild.me, self) & VIEW)

    @locked
    def post(
        self, author, text="", *, reply_to=None, ping=True, age=0, sticker=False, type=None, **parts
    ):
        message = Message(
            self,
            self.world.snowflake(age),
            author,
            text,
            reply_to=reply_to,
            ping=ping,
            sticker=sticker,
            type=type,
            **parts,
        )
        if age:
            self.messages[message.id] = message
        else:
            self.deliver(message)
        return message

    @locked
    def type(self, member):
        event = {"user_id": str(member.id), "timestamp": int(time.time())}
        self.publish("TYPING_START", event | {"member": member.payload()}, "guild_typing")

    @locked
    def add_post(self, title, author, text, *, age=0):
        """A forum post, whose first message has the thread's id."""
        thread = Channel(self.guild, title, THREAD, self, self.world.snowflake(age))
        first = thread.messages[thread.id] = Message(thread, thread.id, author, text)
        if not age:
            thread.deliver(first)
        return thread

    def deliver(self, message):
        if self.archived:
            self.set_state(archived=False, locked=self.locked)
        self.messages[message.id] = message
        message.announce("MESSAGE_CREATE")

    @locked
    def bulk_delete(self, messages):
        for message in messages:
            del self.messages[message.id]
        self.publish("MESSAGE_DELETE_BULK", {"ids": [str(message.id) for message in messages]})

    @locked
    def add_thread(self, name, *, archived=False, locked=False, start=None, private=False):
        kind = PRIVATE_THREAD if private else THREAD
        thread = Channel(self.guild, name, kind, self, start and start.id)
        if archived or locked:
            thread.set_state(archived=archived, locked=locked)
        return thread

    @locked
    def set_state(self, *, archived=False, locked=False):
        self.archived, self.locked = archived, locked
        self._announce("UPDATE")

    def allow(self, *permissions, target=None):
        self._overwrite(target or self.guild.me, bits(*permissions), 0)

    def deny(self, *permissions, target=None):
        self._overwrite(target or self.guild.me, 0, bits(*permissions))

    @locked
    def clear_overwrites(self):
        self.overwrites.clear()
        self._announce("UPDATE")

    @locked
    def delete(self):
        self._announce("DELETE")
        for channel in list(self.guild.channels.values()):
            if self in (channel, channel.parent):
                del self.guild.channels[channel.id], self.world.channels[channel.id]

    @locked
    def _overwrite(self, target, allow, deny):
        assert not self.parent, "A thread takes its permissions from its parent."
        allowed, denied = self.overwrites.get(target, (0, 0))
        self.overwrites[target] = (allowed & ~deny | allow, denied & ~allow | deny)
        self._announce("UPDATE")

    def _announce(self, change, **extra):
        if not self.parent:
            self.guild.publish(f"CHANNEL_{change}", self.payload(obfuscating=True))
        elif self.visible:
            self.guild.publish(f"THREAD_{change}", self.payload() | extra)

    def publish(self, event, data, intent="guild_messages"):
        if self.visible:
            self.guild.publish(event, {"channel_id": str(self.id), **data}, intent)

    def payload(self, obfuscating=False):
        """The gateway obfuscates a channel that the bot cannot view. Interactions do not."""
        common = {
            "id": str(self.id),
            "guild_id": str(self.guild.id),
            "type": self.kind,
            "name": self.name,
            "last_message_id": str(max(self.messages)) if self.messages else None,
        }
        if self.parent:
            return common | {
                "parent_id": str(self.parent.id),
                "owner_id": str(self.guild.owner.id),
                "message_count": len(self.messages),
                "member_count": 1,
                "thread_metadata": {
                    "archived": self.archived,
                    "locked": self.locked,
                    "auto_archive_duration": 1440,
                    "archive_timestamp": iso(created_at(self.id)),
                },
            }
        if self.kind == VOICE:
            common |= {"bitrate": 64_000, "user_limit": 0}
        shown = self.overwrites
        if obfuscating and not self.visible:
            common |= {"name": "___hidden___", "flags": OBFUSCATED, "last_message_id": None}
            shown = {self.guild.everyone: (0, VIEW)}
        overwrites = [
            {
                "id": str(target.id),
                "type": int(isinstance(target, Member)),
                "allow": str(allowed),
                "deny": str(denied),
            }
            for target, (allowed, denied) in shown.items()
        ]
        return common | {"position": 0, "permission_overwrites": overwrites}
