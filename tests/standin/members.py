"""Members, roles and webhooks."""

import time

from tests.standin.permissions import bits
from tests.standin.world import User, created_at, iso, locked


class Role:
    def __init__(self, guild, id, name, permissions, *, bot_id=None):
        self.world, self.guild = guild.world, guild
        self.id, self.name, self.permissions, self.bot_id = id, name, permissions, bot_id
        self.mention = f"<@&{id}>"
        self.position = len(guild.roles)
        guild.roles[id] = self

    @locked
    def grant(self, *permissions):
        with self.guild.changing_access():
            self.permissions |= bits(*permissions)
            self.announce("GUILD_ROLE_UPDATE")

    @locked
    def revoke(self, *permissions):
        with self.guild.changing_access():
            self.permissions &= ~bits(*permissions)
            self.announce("GUILD_ROLE_UPDATE")

    def announce(self, event):
        self.guild.publish(event, {"role": self.payload()})

    def payload(self):
        managed = {"managed": True, "tags": {"bot_id": str(self.bot_id)}} if self.bot_id else {}
        return {
            "id": str(self.id),
            "name": self.name,
            "permissions": str(self.permissions),
            "position": self.position,
            **managed,
        }


class Member:
    is_webhook = False

    def __init__(self, guild, user, nick=None, roles=()):
        self.world, self.guild, self.user = guild.world, guild, user
        self.id, self.nick, self.roles = user.id, nick, list(roles)
        self.mention = f"<@{user.id}>"
        self.timed_out_until = 0
        self.presence = None
        self._started = {}  # activity -> when, in milliseconds

    @locked
    def set_presence(self, status="online", *, playing=None, listening=None):
        now = int(time.time() * 1000)
        self._started = {name: self._started.get(name, now) for name in (playing, listening)}
        activities = [
            {"type": kind, "name": name, "created_at": self._started[name]}
            for kind, name in ((0, playing), (2, listening))
            if name
        ]
        self.presence = {
            "user": {"id": str(self.id)},
            "status": status,
            "client_status": {} if status == "offline" else {"desktop": status},
            "activities": activities,
        }
        self.guild.publish("PRESENCE_UPDATE", self.presence, intent="presences")

    @locked
    def give(self, role):
        with self.guild.changing_access():
            self.roles.append(role)
            self.announce()

    @locked
    def take(self, role):
        with self.guild.changing_access():
            self.roles.remove(role)
            self.announce()

    @locked
    def time_out(self, seconds):
        self.timed_out_until = time.time() + seconds
        self.announce()

    @locked
    def leave(self):
        del self.guild.members[self.id]
        self.guild.publish("GUILD_MEMBER_REMOVE", {"user": self.user.payload()}, intent="members")

    def announce(self):
        # A bot hears of its own changes without the members intent.
        intent = None if self is self.guild.me else "members"
        self.guild.publish("GUILD_MEMBER_UPDATE", self.payload(), intent=intent)

    def payload(self):
        return {"user": self.user.payload(), **self.partial_payload()}

    def partial_payload(self):
        until = self.timed_out_until
        return {
            "nick": self.nick,
            "roles": [str(role.id) for role in self.roles],
            "joined_at": iso(created_at(self.guild.id)),
            "communication_disabled_until": iso(until) if until else None,
            "flags": 0,
        }


class Webhook(Member):
    """Posts like a member, but is not one of the guild's."""

    is_webhook = True

    def named(self, name):
        """The same webhook, posting under another name."""
        return Webhook(self.guild, User(self.id, name, bot=True))
