"""Keeps a server's lore in memory while it is in use, and finds the passages for a message."""

from dataclasses import replace
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.lore_embedding import LoreEmbedding
from actors.guild.readings import read_text
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from models.chat.names import own_names
from models.memory.lore import Embeddings, StoredPassage
from models.memory.lore_index import LoreIndex, without_address
from models.moment import HOUR, MINUTE
from models.reading.reading import Reading
from models.settings.macros import with_names
from models.why_not import Refusal, WhyNot
from models.work import ReadRequest

IDLE_AFTER = HOUR / 2
_SECONDS_TO_WAIT = 5  # after that, a reply is written with what has been loaded so far
_SECONDS_TO_EMBED = 1
_LOADED_AT_ONCE = 200  # the actor reads its other mail in between
_DROPPED = Refusal("lore_changed", "The lore was changed, or is no longer in use.")


class LoreRecall:
    def __init__(self, context: GuildContext, tasks: Tasks) -> None:
        self._context, self._tasks = context, tasks
        self.embedding = LoreEmbedding(context, tasks, self._on_embedded)
        self._index: LoreIndex | None = None
        self._loading: Task | None = None
        self.used_at = context.clock.now()

    async def passages(self, task: Task, said: str, reading: Reading | None) -> tuple[str, ...]:
        """`reading` is that of `said`, if it has been read."""
        context, guild = self._context, self._context.guild
        self.used_at = context.clock.now()
        self._load_if_needed()
        self.embedding.keep_up()
        names = own_names(guild, task.message)
        text = without_address(said, names)
        if not text:
            reading = Reading()
        elif context.models.embedder() and (reading is None or text != said.strip()):
            reading = await self._read(task, text, reading)
        in_english = await self._embed_in_english(task, text)
        self._load_if_needed()
        if self._loading:
            await self._tasks.pause(task, self._loading, _SECONDS_TO_WAIT)
        recalled = self._index.recall(text, reading or Reading(), in_english) if self._index else ()
        return tuple(with_names(passage, names[0]) for passage in recalled)

    def drop(self) -> None:
        if self._loading:
            self._tasks.stop(self._loading, _DROPPED)
        self._index = self._loading = None

    async def _read(self, task: Task, text: str, before: Reading | None) -> Reading | None:
        request = ReadRequest(text)
        reading = await read_text(
            self._context, self._tasks, task, request, seconds=_SECONDS_TO_WAIT
        )
        if isinstance(reading, WhyNot):
            return before
        return replace(before, embedding=reading.embedding) if before else reading

    async def _embed_in_english(self, task: Task, text: str) -> bytes:
        """Empty if the lore model cannot help, and the reader has to do alone."""
        context, now = self._context, self._context.clock.now()
        if not text or context.models.lore_embedder() == context.models.embedder():
            return b""
        terms = context.terms(Priority.DIRECT, now, min(task.deadline, now + _SECONDS_TO_EMBED))
        embedding: bytes | WhyNot = await self._tasks.call(
            task, partial(context.models.embed_lore, text, terms)
        )
        return b"" if isinstance(embedding, WhyNot) else embedding

    def _load_if_needed(self) -> None:
        embedder = self._context.models.lore_embedder()
        if self._index is None or not self._index.embedder.startswith(embedder):
            self.drop()
            self._index = LoreIndex(embedder)
            self._loading = Task(Work.LORE, self._context.clock.now() + 5 * MINUTE)
            self._tasks.start(self._loading, self._load(self._loading, self._index))

    async def _load(self, task: Task, index: LoreIndex) -> None:
        store, guild_id, last = self._context.ports.store.lore, self._context.guild.info.id, 0
        while True:
            page: tuple[StoredPassage, ...] | WhyNot = await self._tasks.call(
                task, partial(store.passages, guild_id, last, _LOADED_AT_ONCE)
            )
            if isinstance(page, WhyNot):
                if self._index is index:
                    self._index = self._loading = None  # the next message tries again
                return
            index.add(page)
            if len(page) < _LOADED_AT_ONCE:
                self._loading = None
                return
            last = page[-1].number

    def _on_embedded(self, number: int, embeddings: Embeddings) -> None:
        if self._index:
            self._index.set_embeddings(number, embeddings)
