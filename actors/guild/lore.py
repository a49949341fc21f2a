"""A server's lore: what admins add and remove, and the passages that a reply is shown."""

from functools import partial
from typing import assert_never

from actors.callbacks import TOO_LATE
from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.lore_recall import IDLE_AFTER, LoreRecall
from actors.guild.tasks import Task, Tasks, Work
from actors.lore_requests import (
    ListLore,
    LoreListing,
    LoreRequest,
    PutLore,
    RemoveLore,
    ShowLore,
    TryLore,
)
from actors.requests import Answer, Ask
from models.chat.messages import ChatMessage
from models.memory import lore_changes
from models.memory.lore import SourceSummary, SourceText, source_key
from models.moment import MINUTE
from models.reading.reading import Reading
from models.why_not import Failure, WhyNot

_SLOW_DATABASE = Failure(
    "timeout", "The bot's database did not answer in time. List the lore to see what is there."
)


class Lore:
    __slots__ = ("_context", "_eraser", "_last_request", "_recall", "_tasks")

    def __init__(self, context: GuildContext, tasks: Tasks, eraser: Eraser) -> None:
        self._context, self._tasks, self._eraser = context, tasks, eraser
        self._recall: LoreRecall | None = None
        self._last_request: Task | None = None

    def on_request(self, request: LoreRequest, ask: Ask) -> None:
        task = Task(Work.LORE, self._context.clock.now() + MINUTE)
        earlier, self._last_request = self._last_request, task
        self._tasks.start(task, self._answer(task, earlier, request, ask))

    async def recall(self, task: Task, message: ChatMessage, reading: Reading) -> tuple[str, ...]:
        """Passages in the order to show them in, within the token budget."""
        if not self._may_have_lore():
            return ()
        return await self._in_use().passages(task, message.text, reading)

    def drop_if_idle(self) -> None:
        """Called hourly."""
        if self._recall and self._context.clock.now() - self._recall.used_at >= IDLE_AFTER:
            self._recall.drop()
        self.keep_up()

    def keep_up(self) -> None:
        """Takes up any embedding that is new, or that a restart or a failure cut short."""
        if self._may_have_lore():
            self._in_use().embedding.keep_up()
        else:
            self.release()

    def release(self) -> None:
        if self._recall:
            self._recall.embedding.release()

    def _may_have_lore(self) -> bool:
        return self._context.ports.store.lore.may_hold(self._context.guild.info.id)

    def _in_use(self) -> LoreRecall:
        self._recall = self._recall or LoreRecall(self._context, self._tasks)
        return self._recall

    async def _answer(
        self, task: Task, earlier: Task | None, request: LoreRequest, ask: Ask
    ) -> None:
        """One at a time, so that two uploads cannot pass a limit together."""
        if earlier:
            await self._tasks.pause(task, earlier)
        answer = await self._carry_out(task, request)
        if isinstance(answer, WhyNot):
            answer = Answer.refuse(_SLOW_DATABASE if answer is TOO_LATE else answer)
        ask.respond(answer)
        if not task.stopped:
            self.keep_up()

    async def _carry_out(self, task: Task, request: LoreRequest) -> Answer | WhyNot:
        store, guild_id = self._context.ports.store.lore, self._context.guild.info.id
        sources: tuple[SourceSummary, ...] | WhyNot = await self._tasks.call(
            task, partial(store.summaries, guild_id)
        )
        if isinstance(sources, WhyNot):
            return sources
        match request:
            case ListLore():
                return await self._list(task, sources)
            case ShowLore(name):
                return await self._show(task, name)
            case TryLore(text):
                recalled = await self._in_use().passages(task, text, None) if sources else ()
                return Answer(lore_changes.tried(recalled), lore=LoreListing(recalled=recalled))
            case PutLore(source, replace):
                if refusal := lore_changes.against(source, sources, replace):
                    return refusal
                earlier = lore_changes.named(source.name, sources)
                self._before_change(loses_text=earlier is not None)
                failure = await self._tasks.call(task, partial(store.put, guild_id, source))
                return failure or Answer(lore_changes.stored(source, earlier))
            case RemoveLore(name):
                if (earlier := lore_changes.named(name, sources)) is None:
                    return lore_changes.unknown(name)
                self._before_change(loses_text=True)
                failure = await self._tasks.call(task, partial(store.remove, guild_id, name))
                return failure or Answer(lore_changes.removed(earlier))
            case _:
                assert_never(request)

    async def _list(self, task: Task, sources: tuple[SourceSummary, ...]) -> Answer | WhyNot:
        store, guild_id = self._context.ports.store.lore, self._context.guild.info.id
        to_embed: int | WhyNot | None = None
        if embedder := self._context.models.lore_embedder():
            count = partial(store.count_to_embed, guild_id, embedder)
            to_embed = await self._tasks.call(task, count)
        if isinstance(to_embed, WhyNot):
            return to_embed
        by_name = tuple(sorted(sources, key=lambda source: source_key(source.name)))
        return Answer(lore_changes.overview(sources, to_embed), lore=LoreListing(by_name, to_embed))

    async def _show(self, task: Task, name: str) -> Answer | WhyNot:
        store, guild_id = self._context.ports.store.lore, self._context.guild.info.id
        shown: SourceText | WhyNot | None = await self._tasks.call(
            task, partial(store.text, guild_id, name)
        )
        if isinstance(shown, SourceText):
            return Answer(shown.name, lore=LoreListing(shown=shown))
        return shown or lore_changes.unknown(name)

    def _before_change(self, loses_text: bool) -> None:
        """The store keeps its calls in order, so whatever is loaded after this has the change."""
        if self._recall:
            self._recall.drop()
            self._recall.embedding.stop()
        if loses_text:
            self._eraser.stored_text()
