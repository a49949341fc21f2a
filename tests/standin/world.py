"""The state that the test's thread and the server's loop share, under one lock."""

import functools
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.standin.gateway import Gateway
from tests.standin.records import TIMEOUT, Record

DISCORD_EPOCH_MS = 1_420_070_400_000


def locked(method):
    @functools.wraps(method)
    def wrapper(self, /, *args, **kwargs):
        with self.world.changed:
            return method(self, *args, **kwargs)

    return wrapper


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def created_at(snowflake):
    return ((snowflake >> 22) + DISCORD_EPOCH_MS) / 1000


@dataclass(frozen=True)
class User:
    id: int
    name: str
    bot: bool = False

    def payload(self):
        return {
            "id": str(self.id),
            "username": self.name,
            "global_name": None,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }


class World:
    def __init__(self, *, privileged, shards, compress, heartbeat_seconds):
        self.changed = threading.Condition()
        self.token = "c3RhbmQtaW4.not-a-real.token-for-the-stand-in"
        self.user = User(900_000_000_000_000_000, "Miku", bot=True)
        self.privileged = privileged
        self.shards = shards
        self.privacy_policy_url = None
        self.origin = None  # host:port, once listening
        self.guilds = {}
        self.channels = {}
        self.emoji = {}
        self.gateway = Gateway(self, compress, heartbeat_seconds)
        self.reactions = Record("reactions", self.changed)
        self.sent = Record("sent messages", self.changed)
        self.deleted = Record("deleted messages", self.changed)
        self.typing = Record("typing indicators", self.changed)
        self.nicknames = Record("nickname changes", self.changed)
        self.requests = Record("requests", self.changed)
        self.identifies = Record("IDENTIFYs", self.changed)
        self.resumes = Record("RESUMEs", self.changed)
        self.heartbeats = Record("heartbeats", self.changed)
        self.presences = Record("presence changes", self.changed)
        self._last_id = 0

    @property
    def api_url(self):
        return f"http://{self.origin}/api/v10"

    @property
    def gateway_url(self):
        return f"ws://{self.origin}/gateway"

    @property
    def application_flags(self):
        limited = {"presences": 1 << 13, "members": 1 << 15, "message_content": 1 << 19}
        return sum(limited[name] for name in self.privileged)

    def snowflake(self, age=0):
        """A new id, `age` seconds old. Always even: odd ids mark the messages of a flood."""
        now = int(time.time() * 1000 - DISCORD_EPOCH_MS) << 22
        self._last_id = max(self._last_id + 2, now)
        return self._last_id - (int(age * 1000) << 22)

    def wait_until(self, predicate, what, timeout=TIMEOUT):
        """Returns the predicate's first true value. It is tried whenever the bot does something."""
        with self.changed:
            if result := self.changed.wait_for(predicate, timeout):
                return result
            raise AssertionError(f"Waited {timeout} s for {what}. There are {self.requests!r}")
