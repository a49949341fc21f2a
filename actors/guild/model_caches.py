"""Keeps track of whose text the chat model may hold in its cache, channel by channel."""

from collections.abc import Iterable, Sequence

from actors.inference.jobs import ModelQueue
from models.chat.erasure import Erasure
from models.chat.messages import ChatMessage, Source


class ModelCaches:
    def __init__(self, guild_id: int, models: ModelQueue) -> None:
        self._guild_id, self._models = guild_id, models
        self._sources: dict[int, set[Source]] = {}
        self._newest_ids: dict[int, set[int]] = {}  # of the last prompt alone

    def key(self, channel_id: int) -> str:
        return f"{self._guild_id}/{channel_id}"

    def cached_ids(self, channel_id: int) -> set[int]:
        return self._newest_ids.get(channel_id, set())

    def note_shown(self, channel_id: int, messages: Sequence[ChatMessage]) -> None:
        self._newest_ids[channel_id] = {each.id for each in messages}
        self._sources.setdefault(channel_id, set()).update(each.source for each in messages)

    def note_answered(self, channel_id: int, messages: Iterable[ChatMessage]) -> None:
        """The cache now holds this prompt, and no earlier one."""
        self._sources[channel_id] = {each.source for each in messages}

    def erase(self, erasure: Erasure) -> None:
        for channel_id in [erasure.only_in] if erasure.only_in else list(self._sources):
            if any(map(erasure.covers, self._sources.get(channel_id, ()))):
                self.drop(channel_id)

    def keep_only(self, channel_ids: Iterable[int]) -> None:
        for channel_id in self._sources.keys() - channel_ids:
            self.drop(channel_id)

    def drop(self, channel_id: int) -> None:
        self._newest_ids.pop(channel_id, None)
        if self._sources.pop(channel_id, None):
            self._models.drop_cache(self.key(channel_id))
