"""One gateway socket, and the session that can outlive it."""

import asyncio
import contextlib
import secrets
import zlib
from collections import deque
from dataclasses import dataclass

import orjson
from aiohttp import WSMsgType
from discord import Intents

REPLAYABLE_EVENTS = 10_000


@dataclass(frozen=True)
class Ping:
    number: int


@dataclass(frozen=True)
class Close:
    code: int


class Connection:
    """Any thread that holds the world's lock may queue frames; the loop writes them in order."""

    def __init__(self, socket, compress):
        self.session = None
        self.closed = False
        self.pings = self.pongs = 0
        self.commands = deque(maxlen=120)
        self._socket = socket
        self._deflate = zlib.compressobj(1) if compress else None
        self._loop = asyncio.get_running_loop()
        self._outbox = deque()
        self._filled = asyncio.Event()

    def queue(self, frame):
        self._outbox.append(frame)
        if len(self._outbox) == 1:
            self._loop.call_soon_threadsafe(self._filled.set)

    def send(self, op, data=None):
        self.queue(orjson.dumps({"op": op, "d": data}))

    def ping(self):
        """A client answers a WebSocket ping only after it has read every earlier frame."""
        self.pings += 1
        self.queue(Ping(self.pings))
        return self.pings

    def close(self, code):
        self.detach()
        self.queue(Close(code))

    def detach(self):
        self.closed = True
        if self.session and self.session.connection is self:
            self.session.connection = None

    async def write(self):
        with contextlib.suppress(ConnectionError):
            while await self._filled.wait():
                self._filled.clear()
                while self._outbox:
                    await self._write(self._outbox.popleft())

    async def _write(self, frame):
        if isinstance(frame, Ping):
            await self._socket.ping(b"%d" % frame.number)
        elif isinstance(frame, Close):
            await self._socket.close(code=frame.code)
        elif deflate := self._deflate:
            await self._socket.send_bytes(
                deflate.compress(frame) + deflate.flush(zlib.Z_SYNC_FLUSH)
            )
        else:
            await self._socket.send_frame(frame, WSMsgType.TEXT)


class Session:
    def __init__(self, connection, shard, shard_count, intents):
        self.id = secrets.token_hex(16)
        self.shard, self.shard_count, self.intents = shard, shard_count, intents
        self.connection = connection
        self.sequence = 0
        self.presence_changes = deque(maxlen=5)
        self._recent = deque(maxlen=REPLAYABLE_EVENTS)

    def wants(self, intent):
        return intent is None or bool(self.intents & Intents.VALID_FLAGS[intent])

    def dispatch(self, event, data):
        self.sequence += 1
        frame = orjson.dumps({"op": 0, "t": event, "s": self.sequence, "d": data})
        self._recent.append(frame)
        if self.connection:
            self.connection.queue(frame)

    def frames_after(self, sequence):
        """None if they are no longer all here."""
        missed = self.sequence - sequence
        if not 0 <= missed <= len(self._recent):
            return None
        return list(self._recent)[len(self._recent) - missed :]
