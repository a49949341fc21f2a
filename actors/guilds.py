"""The guilds that the bot is in, as adapters see them. Any thread may call it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import structlog

from actors.events import (
    GuildMessage,
    GuildUpdated,
    MemberTyping,
    MessagePosted,
    PresenceChanged,
    ReactionChanged,
)
from actors.outcomes import GuildKind
from actors.ports import GuildPorts
from actors.requests import Answer, Ask
from actors.runtime.actor import Alarm
from actors.runtime.mailbox import Mailbox
from models.chat.messages import GuildInfo

# Past this a guild's chatter is shed, and past twice this its mentions too. Commands never are.
MAILBOX_LIMIT = 2500

UNKNOWN_GUILD = Answer("The bot is not in that server.", "unknown_guild")

ActorHealth = Literal["running", "restarting", "parked"]


class GuildSummary(NamedTuple):
    info: GuildInfo
    kind: GuildKind
    feed_names: tuple[str, ...]
    health: ActorHealth
    restarts: int
    backlog: int
    shed: int


@dataclass(slots=True, eq=False)
class Child:
    """A guild, and what outlives any one actor of it."""

    info: GuildInfo
    ports: GuildPorts
    mailbox: Mailbox[GuildMessage | Alarm] = field(default_factory=Mailbox)
    health: ActorHealth = "running"
    restarts: int = 0
    shed: int = 0

    def summary(self) -> GuildSummary:
        ports, backlog = self.ports, self.mailbox.backlog
        feed_names = tuple(ports.file.feed_names)
        return GuildSummary(
            self.info, ports.kind, feed_names, self.health, self.restarts, backlog, self.shed
        )


@dataclass(frozen=True, slots=True)
class Admitted:
    child: Child


@dataclass(frozen=True, slots=True)
class Dismissed:
    child: Child


class Guilds:
    def __init__(self, tell_supervisor: Callable[[Admitted | Dismissed], object]) -> None:
        self._tell_supervisor = tell_supervisor
        self._children: dict[int, Child] = {}
        self.changes = 0  # grows whenever a guild comes, goes or is described anew

    def admit(self, info: GuildInfo, ports: GuildPorts) -> None:
        """Mail may follow at once. Safe to repeat: a guild that has an actor keeps it."""
        self.changes += 1
        if child := self._children.get(info.id):
            child.info = info
            child.mailbox.put(GuildUpdated(info))
        else:
            child = self._children[info.id] = Child(info, ports)
            self._tell_supervisor(Admitted(child))

    def dismiss(self, guild_id: int) -> None:
        if child := self._children.pop(guild_id, None):
            self.changes += 1
            self._tell_supervisor(Dismissed(child))

    def route(self, guild_id: int, message: GuildMessage) -> None:
        child = self._children.get(guild_id)
        if child is None:
            if isinstance(message, Ask):
                message.respond(UNKNOWN_GUILD)
        elif _may_shed(message, child.mailbox.backlog):
            child.shed += 1
            if child.shed % 1000 == 1:
                log = structlog.get_logger()
                log.warning("mailbox.full", guild_id=str(guild_id), count=child.shed)
        else:
            child.mailbox.put(message)

    def summary(self, guild_id: int) -> GuildSummary | None:
        child = self._children.get(guild_id)
        return child.summary() if child else None

    def healths(self, *kinds: GuildKind) -> dict[int, ActorHealth]:
        children = list(self._children.values())
        return {child.info.id: child.health for child in children if child.ports.kind in kinds}

    def summaries(self, *kinds: GuildKind) -> list[GuildSummary]:
        children = list(self._children.values())
        return [child.summary() for child in children if child.ports.kind in kinds]


def _may_shed(message: GuildMessage, backlog: int) -> bool:
    if backlog < MAILBOX_LIMIT:
        return False
    if isinstance(message, MessagePosted):
        return not message.message.mentions_me or backlog >= 2 * MAILBOX_LIMIT
    if isinstance(message, ReactionChanged):  # one on its own message may ask it to remove that
        return not message.on_own_message or backlog >= 2 * MAILBOX_LIMIT
    return isinstance(message, PresenceChanged | MemberTyping)
