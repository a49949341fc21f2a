"""A server, with what is in it and the bot's coming and going."""

from contextlib import contextmanager
from dataclasses import dataclass

from tests.standin.channels import FORUM, TEXT, VOICE, Channel
from tests.standin.members import Member, Role, Webhook
from tests.standin.permissions import EVERYONE, bits
from tests.standin.world import User, locked


@dataclass(frozen=True)
class Emoji:
    guild: "Guild"
    id: int
    name: str

    def __str__(self):
        return f"<:{self.name}:{self.id}>"

    def payload(self):
        return {"id": str(self.id), "name": self.name, "require_colons": True}


class Guild:
    def __init__(self, world, id, name):
        self.world, self.id, self.name = world, id, name
        self.joined = False
        self.available = True
        self.system_channel = None
        self.roles, self.members, self.channels, self.emoji = {}, {}, {}, []
        self.everyone = Role(self, id, "@everyone", EVERYONE)
        self.bot_role = Role(self, world.snowflake(), world.user.name, 0, bot_id=world.user.id)
        self._managers = self.add_role("Managers", "manage_guild")
        self.me = self.members[world.user.id] = Member(self, world.user, roles=[self.bot_role])
        self.owner = self.add_member("owner")
        self.general = self.add_channel("general")

    def shard(self, count):
        return (self.id >> 22) % count

    @locked
    def add_channel(self, name):
        return Channel(self, name, TEXT)

    @locked
    def add_forum(self, name):
        return Channel(self, name, FORUM)

    @locked
    def add_voice_channel(self, name):
        return Channel(self, name, VOICE)

    @locked
    def add_member(self, name, *, nick=None, admin=False, bot=False, like=None):
        user = like.user if like else User(self.world.snowflake(), name, bot)
        member = self.members[user.id] = Member(self, user, nick, [self._managers] * admin)
        self.publish("GUILD_MEMBER_ADD", member.payload(), intent="members")
        return member

    @locked
    def add_webhook(self, name):
        return Webhook(self, User(self.world.snowflake(), name, bot=True))

    @locked
    def add_role(self, name, *permissions):
        role = Role(self, self.world.snowflake(), name, bits(*permissions))
        role.announce("GUILD_ROLE_CREATE")
        return role

    @locked
    def add_emoji(self, name):
        emoji = Emoji(self, self.world.snowflake(), name)
        self.emoji.append(emoji)
        self.world.emoji[f"{name}:{emoji.id}"] = emoji
        update = {"emojis": [each.payload() for each in self.emoji]}
        self.publish("GUILD_EMOJIS_UPDATE", update, intent="expressions")
        return emoji

    @locked
    def leave(self):
        self.publish("GUILD_DELETE", {"id": str(self.id)})
        self.joined = False

    @locked
    def rejoin(self):
        self.joined = True
        for session in self.listeners("guilds"):
            session.dispatch("GUILD_CREATE", self.create_payload(session))

    @locked
    def begin_outage(self):
        self.publish("GUILD_DELETE", {"id": str(self.id), "unavailable": True})
        self.available = False

    @locked
    def end_outage(self):
        self.available = True
        for session in self.listeners("guilds"):
            session.dispatch("GUILD_CREATE", self.create_payload(session) | {"unavailable": False})

    @contextmanager
    def changing_access(self):
        """Discord sends a channel again when a role hides it from the bot, or reveals it."""
        before = {each: each.visible for each in self.channels.values() if not each.parent}
        yield
        for channel in (each for each, was in before.items() if each.visible != was):
            self.publish("CHANNEL_UPDATE", channel.payload(obfuscating=True))

    def listeners(self, intent):
        if not (self.joined and self.available):
            return []
        return [
            session
            for session in self.world.gateway.sessions.values()
            if self.shard(session.shard_count) == session.shard and session.wants(intent)
        ]

    def publish(self, event, data, intent="guilds"):
        for session in self.listeners(intent):
            session.dispatch(event, {"guild_id": str(self.id), **data})

    def payload(self):
        return {
            "id": str(self.id),
            "name": self.name,
            "icon": None,
            "owner_id": str(self.owner.id),
            "system_channel_id": self.system_channel and str(self.system_channel.id),
            "preferred_locale": "en-US",
            "roles": [role.payload() for role in self.roles.values()],
            "emojis": [emoji.payload() for emoji in self.emoji],
        }

    def create_payload(self, session):
        # Without the presences intent, the only member that Discord lists is the bot.
        members = self.members.values() if session.wants("presences") else [self.me]
        channels = self.channels.values()
        return {
            **self.payload(),
            "member_count": len(self.members),
            "members": [member.payload() for member in members],
            "presences": [member.presence for member in members if member.presence],
            "channels": [each.payload(obfuscating=True) for each in channels if not each.parent],
            "threads": [
                each.payload()
                for each in channels
                if each.parent and each.visible and not each.archived
            ],
        }
