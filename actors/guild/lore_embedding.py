"""Has the reader and the lore model embed a server's lore, in the background."""

from collections.abc import Callable
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.readings import read_text
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority, Terms
from models.memory.lore import Embeddings, Passage, SourceSummary, StoredPassage
from models.memory.lore_index import texts_to_embed
from models.moment import HOUR
from models.why_not import Refusal, WhyNot
from models.work import ReadRequest

_STORED_AT_ONCE = 25
_SECONDS_BETWEEN_LOOKS = 2  # at a model that is loading
_LORE_CHANGED = Refusal("lore_changed", "An admin changed the lore.")


class LoreEmbedding:
    """One job at a time, so that it never holds more than one of a model's places."""

    def __init__(
        self, context: GuildContext, tasks: Tasks, on_embedded: Callable[[int, Embeddings], object]
    ) -> None:
        self._context, self._tasks, self._on_embedded = context, tasks, on_embedded
        self._task: Task | None = None
        self._finished_by: str | None = None

    def keep_up(self) -> None:
        """Starts it, unless it is under way or these models have embedded everything."""
        is_finished = self._finished_by == self._context.models.lore_embedder()
        if not is_finished and self._task not in self._tasks.of(Work.LORE):
            self._task = Task(Work.LORE, self._context.clock.now() + HOUR)
            self._tasks.start(self._task, self._follow_models(self._task))

    def stop(self) -> None:
        """For a change of the lore, after which a number may stand for another passage."""
        if self._task:
            self._tasks.stop(self._task, _LORE_CHANGED)
        self._task = self._finished_by = None

    def release(self) -> None:
        self.stop()
        self._context.models.want_lore_model(self, False)

    async def _follow_models(self, task: Task) -> None:
        """The reader does not wait for the lore model. A failure waits for the next `keep_up`."""
        context, models = self._context, self._context.models
        sources: tuple[SourceSummary, ...] | WhyNot = await self._tasks.call(
            task, partial(context.ports.store.lore.summaries, context.guild.info.id)
        )
        if isinstance(sources, WhyNot):
            return
        models.want_lore_model(self, bool(sources))  # only now is it certain that there is lore
        while sources and not task.stopped:
            task.deadline = context.clock.now() + HOUR
            is_loading, embedder = models.is_loading_for_lore(), models.lore_embedder()
            if embedder != self._finished_by:
                if not embedder or await self._embed_all(task, embedder):
                    self._finished_by = embedder
                elif embedder == models.lore_embedder():
                    return
            elif is_loading:
                await self._tasks.pause(task, seconds=_SECONDS_BETWEEN_LOOKS)
            else:
                return

    async def _embed_all(self, task: Task, embedder: str) -> bool:
        """Whether it got to the end."""
        store, guild_id, last = self._context.ports.store.lore, self._context.guild.info.id, 0
        while True:
            task.deadline = self._context.clock.now() + HOUR
            page: tuple[StoredPassage, ...] | WhyNot = await self._tasks.call(
                task, partial(store.to_embed, guild_id, embedder, last, _STORED_AT_ONCE)
            )
            if isinstance(page, WhyNot):
                return False
            if not page:
                return True
            made = {}
            for number, passage, _ in page:
                if (embeddings := await self._embed(task, passage, embedder)) is None:
                    return False
                made[number], last = embeddings, number
            if await self._tasks.call(task, partial(store.set_embeddings, guild_id, made)):
                return False
            for number, embeddings in made.items():
                self._on_embedded(number, embeddings)

    async def _embed(self, task: Task, passage: Passage, embedder: str) -> Embeddings | None:
        models, by_reader, in_english = self._context.models, [], []
        for text in texts_to_embed(passage):
            reading = await read_text(
                self._context, self._tasks, task, ReadRequest(text), Priority.BACKGROUND
            )
            if isinstance(reading, WhyNot):
                return None
            by_reader.append(reading.embedding)
            if embedder != models.embedder():
                embedding: bytes | WhyNot = await self._tasks.call(
                    task, partial(models.embed_lore, text, self._terms(task))
                )
                if isinstance(embedding, WhyNot):
                    return None
                in_english.append(embedding)
        if models.lore_embedder() != embedder:
            return None
        return Embeddings.of(embedder, by_reader, in_english)

    def _terms(self, task: Task) -> Terms:
        return self._context.terms(Priority.BACKGROUND, self._context.clock.now(), task.deadline)
