"""REST routes about the bot, its application and its guilds."""

from tests.standin.errors import ApiError, check_form
from tests.standin.gateway import DAILY_IDENTIFIES, SHARDING_FROM_GUILDS
from tests.standin.permissions import bits, permissions_of
from tests.standin.records import Nickname
from tests.standin.world import User


class AccountRoutes:
    def __init__(self, world):
        self.world = world
        self.routes = {
            "me": ("GET /users/@me", lambda call: world.user.payload()),
            "application": ("GET /oauth2/applications/@me", self._application),
            "gateway": ("GET /gateway/bot", self._gateway),
            "guilds": ("GET /users/@me/guilds", self._guilds),
            "guild": ("GET /guilds/{guild}", lambda call: self._guild(call).payload()),
            "channels": ("GET /guilds/{guild}/channels", self._channels),
            "member": ("GET /guilds/{guild}/members/{user}", self._member),
            "nickname": ("PATCH /guilds/{guild}/members/@me", self._nickname),
        }

    def _application(self, call):
        return {
            "id": str(self.world.user.id),
            "name": self.world.user.name,
            "description": "",
            "icon": None,
            "bot_public": True,
            "bot_require_code_grant": False,
            "owner": User(1 << 22, "operator").payload(),
            "verify_key": "0" * 64,
            "flags": self.world.application_flags,
            "privacy_policy_url": self.world.privacy_policy_url,
        }

    def _gateway(self, call):
        world = self.world
        return {
            "url": world.gateway_url,
            "shards": world.shards or len(world.guilds) // SHARDING_FROM_GUILDS + 1,
            "session_start_limit": {
                "total": DAILY_IDENTIFIES,
                "remaining": max(0, DAILY_IDENTIFIES - len(world.identifies)),
                "reset_after": 86_400_000,
                "max_concurrency": 1,
            },
        }

    def _guilds(self, call):
        after, limit = int(call.query.get("after", 0)), int(call.query.get("limit", 200))
        ids = sorted(id for id, guild in self.world.guilds.items() if guild.joined and id > after)
        return [
            {"id": str(id), "name": self.world.guilds[id].name, "icon": None} for id in ids[:limit]
        ]

    def _guild(self, call):
        guild = self.world.guilds.get(int(call.path["guild"]))
        if not (guild and guild.joined):
            raise ApiError(10004)
        return guild

    def _channels(self, call):
        channels = self._guild(call).channels.values()
        return [each.payload() for each in channels if each.visible and not each.parent]

    def _member(self, call):
        if member := self._guild(call).members.get(int(call.path["user"])):
            return member.payload()
        raise ApiError(10007)

    def _nickname(self, call):
        me = self._guild(call).me
        if not permissions_of(me) & bits("change_nickname"):
            raise ApiError(50013)
        nick = call.body.get("nick") or None
        check_form(len(nick or "") <= 32, "nick must be 32 or fewer in length")
        me.nick = nick
        me.announce()
        self.world.nicknames.add(Nickname(me.guild.id, nick))
        return me.payload()
