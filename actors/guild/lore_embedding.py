"""Has the reader embed a server's lore, in the background."""

import math
from collections.abc import Callable
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from models.memory.lore import Embeddings, Passage, StoredPassage
from models.memory.lore_index import texts_to_embed
from models.moment import HOUR
from models.reading.reading import Reading
from models.why_not import Refusal, WhyNot
from models.work import ReadRequest

_STORED_AT_ONCE = 25
_LORE_CHANGED = Refusal("lore_changed", "An admin changed the lore.")


class LoreEmbedding:
    """One job at a time, so that it never holds more than one of the reader's places."""

    def __init__(
        self, context: GuildContext, tasks: Tasks, on_embedded: Callable[[int, Embeddings], object]
    ) -> None:
        self._context, self._tasks, self._on_embedded = context, tasks, on_embedded
        self._task: Task | None = None
        self._finished_by = ""

    def keep_up(self) -> None:
        """Starts it, unless it is under way or this reader has embedded everything."""
        embedder = self._context.models.embedder()
        if embedder not in ("", self._finished_by) and self._task not in self._tasks.of(Work.LORE):
            self._task = Task(Work.LORE, math.inf)
            self._tasks.start(self._task, self._embed_all(self._task, embedder))

    def stop(self) -> None:
        """For a change of the lore, after which a number may stand for another passage."""
        if self._task:
            self._tasks.stop(self._task, _LORE_CHANGED)
        self._task, self._finished_by = None, ""

    async def _embed_all(self, task: Task, embedder: str) -> None:
        """After a failure it waits for the next `keep_up`."""
        store, guild_id, last = self._context.ports.store.lore, self._context.guild.info.id, 0
        while True:
            task.deadline = self._context.clock.now() + HOUR
            page: tuple[StoredPassage, ...] | WhyNot = await self._tasks.call(
                task, partial(store.to_embed, guild_id, embedder, last, _STORED_AT_ONCE)
            )
            if isinstance(page, WhyNot):
                return
            if not page:
                self._finished_by = embedder
                return
            made = {}
            for number, passage, _ in page:
                if (embeddings := await self._embed(task, passage, embedder)) is None:
                    return
                made[number], last = embeddings, number
            if await self._tasks.call(task, partial(store.set_embeddings, guild_id, made)):
                return
            for number, embeddings in made.items():
                self._on_embedded(number, embeddings)

    async def _embed(self, task: Task, passage: Passage, embedder: str) -> Embeddings | None:
        context, vectors = self._context, []
        for text in texts_to_embed(passage):
            terms = context.terms(Priority.BACKGROUND, context.clock.now(), task.deadline)
            reading: Reading | WhyNot = await self._tasks.call(
                task, partial(context.models.read, ReadRequest(text), terms)
            )
            if isinstance(reading, WhyNot) or context.models.embedder() != embedder:
                return None
            vectors.append(reading.embedding)
        return Embeddings(embedder, vectors[0], b"".join(vectors[1:]))
