"""A guild's state and ports, as the parts of its actor share them. For that actor's thread only."""

import math
import random

from actors.callbacks import Done
from actors.guild.model_caches import ModelCaches
from actors.guild.shadow import ShadowChat
from actors.inference.jobs import ModelQueue, Priority, Terms
from actors.ports import Chat, GuildPorts, Place
from actors.runtime.actor import Clock
from models.chat.messages import GuildInfo
from models.guild.guild import Guild
from models.guild.state import GuildState
from models.moment import DAY, MINUTE
from models.why_not import Refusal

SECONDS_UNTIL_SAVE = 5 * MINUTE
_UNSEEDED = random.Random()  # shared, as each takes 2.5 KB and a host may have thousands of guilds


class GuildContext:
    def __init__(
        self, info: GuildInfo, ports: GuildPorts, clock: Clock, models: ModelQueue
    ) -> None:
        self.ports, self.clock, self.models = ports, clock, models
        self._saved = ports.store.load(info.id)
        self.guild = Guild(info, GuildState.from_stored(self._saved), ports.file, clock.now())
        self.caches = ModelCaches(info.id, models)
        self.rng = _random_source(ports.seed)
        # Apart from `rng`, so that what the model says never shifts a later decision.
        self.variety = _random_source(ports.seed)
        self.persona_read_until = 0.0
        self.save_due = math.inf
        self._shadow = ShadowChat(ports.chat)

    @property
    def chat(self) -> Chat:
        return self._shadow if self.guild.settings.shadow else self.ports.chat

    def place(self, channel_id: int) -> Place:
        return Place(self.guild.info.id, channel_id)

    def terms(self, priority: Priority, since: float, deadline: float) -> Terms:
        return Terms(self.guild.info.id, priority, since, deadline)

    def inactive_reason(
        self, urgent: bool = False, channel_id: int | None = None
    ) -> Refusal | None:
        return self.guild.inactive_reason(self.clock.moment(), urgent, channel_id)

    def save_soon(self) -> None:
        """For counts, which change too often to be written each time."""
        self.save_due = min(self.save_due, self.clock.now() + SECONDS_UNTIL_SAVE)

    def save(self, done: Done[None] | None = None) -> None:
        self.save_due = math.inf
        self.guild.state.forget_greeted_before(self.clock.now() - DAY)
        state = self.guild.state.to_stored()
        if done or state != (self._saved or "{}"):
            self._saved = state
            self.ports.store.save(self.guild.info.id, state, done)


def _random_source(seed: int | None) -> random.Random:
    return _UNSEEDED if seed is None else random.Random(seed)
