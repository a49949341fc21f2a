"""The gateway's protocol: HELLO, IDENTIFY, RESUME, heartbeats and close codes."""

import asyncio
import time

import orjson
from aiohttp import WSMsgType, web
from discord import Intents

from tests.standin.records import TIMEOUT, Heartbeat, Identify, Presence, Resume
from tests.standin.sessions import Connection, Session

HEARTBEAT, IDENTIFY, PRESENCE, RESUME, REQUEST_MEMBERS = 1, 2, 3, 6, 8
INVALID_SESSION, HELLO, HEARTBEAT_ACK = 9, 10, 11
SHARDING_FROM_GUILDS = 2500
DAILY_IDENTIFIES = 1000
PRIVILEGED = ("presences", "members", "message_content")


def _admit(recent, seconds):
    """Counts one more use, unless the deque has filled within that many seconds."""
    now = time.monotonic()
    if len(recent) == recent.maxlen and now - recent[0] < seconds:
        return False
    recent.append(now)
    return True


class Gateway:
    def __init__(self, world, compress, heartbeat_seconds):
        self.world = world
        self.sessions = {}
        self.connections = set()
        self.refusing = False
        self._compress = compress
        self._heartbeat_seconds = heartbeat_seconds
        self._handshakes_to_fail = 0

    def fail_handshakes(self, count):
        self._handshakes_to_fail = count

    def wait_connected(self, shards=1, timeout=TIMEOUT):
        self.world.wait_until(
            lambda: sum(bool(each.connection) for each in self.sessions.values()) >= shards,
            f"{shards} connected shard(s)",
            timeout,
        )

    def catch_up(self, timeout=TIMEOUT):
        self.wait_read(self.mark(), timeout)

    def mark(self):
        with self.world.changed:
            return {connection: connection.ping() for connection in self.connections}

    def wait_read(self, mark, timeout=TIMEOUT):
        self.world.wait_until(
            lambda: all(each.closed or each.pongs >= ping for each, ping in mark.items()),
            "the client to read what the gateway sent",
            timeout,
        )

    def drop(self, *, resumable=True, shard=None):
        """Events from now on are kept for a RESUME or, without one, lost."""
        self.close(4000, shard=shard, resumable=resumable)

    def close(self, code, *, shard=None, resumable=False):
        with self.world.changed:
            for session in list(self.sessions.values()):
                if shard in (None, session.shard):
                    if session.connection:
                        session.connection.close(code)
                    if not resumable:
                        del self.sessions[session.id]

    async def serve(self, request):
        if self.refusing or self._handshakes_to_fail:
            self._handshakes_to_fail = max(0, self._handshakes_to_fail - 1)
            return web.Response(status=503)
        socket = web.WebSocketResponse(autoping=False, compress=False, timeout=1)
        await socket.prepare(request)
        compress = self._compress and request.query.get("compress") == "zlib-stream"
        connection = Connection(socket, compress)
        writer = asyncio.create_task(connection.write())
        with self.world.changed:
            self.connections.add(connection)
            connection.send(HELLO, {"heartbeat_interval": int(self._heartbeat_seconds * 1000)})
        try:
            async for frame in socket:
                with self.world.changed:
                    if frame.type is WSMsgType.PONG:
                        connection.pongs = int(frame.data)
                    elif frame.type is WSMsgType.TEXT and not connection.closed:
                        self._receive(connection, orjson.loads(frame.data))
                    self.world.changed.notify_all()
        finally:
            with self.world.changed:
                closed_here = connection.closed
                if connection.session and not closed_here and socket.close_code in (1000, 1001):
                    self.sessions.pop(connection.session.id, None)
                connection.detach()
                self.connections.discard(connection)
                self.world.changed.notify_all()
            if closed_here:
                await asyncio.wait([writer], timeout=0.05)  # lets the close frame out
            writer.cancel()
        return socket

    def _receive(self, connection, command):
        op, data, session = command["op"], command.get("d"), connection.session
        if not _admit(connection.commands, 60):
            connection.close(4008)
        elif op == HEARTBEAT:
            self.world.heartbeats.add(Heartbeat(session and session.shard, data))
            connection.send(HEARTBEAT_ACK)
        elif op in (IDENTIFY, RESUME) and session:
            connection.close(4005)
        elif op == IDENTIFY:
            self._identify(connection, data)
        elif op == RESUME:
            self._resume(connection, data)
        elif not session:
            connection.close(4003)
        elif op == PRESENCE:
            if _admit(session.presence_changes, 20):
                presence = Presence(session.shard, data["status"], data["activities"])
                self.world.presences.add(presence)
        elif op == REQUEST_MEMBERS:
            guild = self.world.guilds[int(data["guild_id"])]
            ids = set(map(int, data.get("user_ids", ())))
            asked = [each for each in guild.members.values() if not ids or each.id in ids]
            members = [member.payload() for member in asked]
            chunk = {"members": members, "chunk_index": 0, "chunk_count": 1}
            intent = "guilds" if ids else "members"  # only the whole list is privileged
            guild.publish("GUILD_MEMBERS_CHUNK", chunk | {"nonce": data.get("nonce")}, intent)
        else:
            connection.close(4001)

    def _identify(self, connection, data):
        world = self.world
        shard, count = data.get("shard", (0, 1))
        world.identifies.add(Identify(shard, count, data["intents"]))
        if len(world.identifies) == DAILY_IDENTIFIES:
            world.token += "-reset"
        if data["token"] != world.token:
            return connection.close(4004)
        if not 0 <= shard < count:
            return connection.close(4010)
        guilds = [g for g in world.guilds.values() if g.joined and g.shard(count) == shard]
        if len(guilds) >= SHARDING_FROM_GUILDS:
            return connection.close(4011)
        if data["intents"] & ~Intents.all().value:
            return connection.close(4013)
        session = Session(connection, shard, count, data["intents"])
        if any(session.wants(name) and name not in world.privileged for name in PRIVILEGED):
            return connection.close(4014)
        self.sessions = {
            id: other
            for id, other in self.sessions.items()
            if other.connection or other.shard != shard
        }
        self.sessions[session.id] = connection.session = session
        return self._send_ready(session, guilds)

    def _send_ready(self, session, guilds):
        world = self.world
        ready = {
            "v": 10,
            "user": world.user.payload(),
            "session_id": session.id,
            "resume_gateway_url": world.gateway_url,
            "shard": [session.shard, session.shard_count],
            "application": {"id": str(world.user.id), "flags": world.application_flags},
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
        }
        session.dispatch("READY", ready)
        for guild in guilds:
            if guild.available and session.wants("guilds"):
                payload = guild.create_payload(session) | {"unavailable": False}
                session.dispatch("GUILD_CREATE", payload)

    def _resume(self, connection, data):
        if data["token"] != self.world.token:
            connection.close(4004)
            return
        session = self.sessions.get(data["session_id"])
        missed = session and session.frames_after(data["seq"] or 0)
        accepted = missed is not None
        self.world.resumes.add(Resume(session and session.shard, accepted, len(missed or ())))
        if not accepted:
            connection.send(INVALID_SESSION, False)
            return
        if session.connection:
            session.connection.close(4000)
        session.connection, connection.session = connection, session
        for frame in missed:
            connection.queue(frame)
        session.dispatch("RESUMED", {})
