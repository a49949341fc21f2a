"""/catchup: sums up a channel for one member, since they last wrote there."""

import itertools
from collections.abc import Sequence
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.readings import read_text
from actors.guild.tasks import SOURCE_ERASED, Task, Tasks, Work
from actors.inference.jobs import Priority
from actors.requests import Answer, Ask, CatchUp
from models.chat.consent import Purpose, against_asker, against_use
from models.chat.messages import ChatMessage, Sender
from models.moment import MINUTE, counted
from models.reading.language import looks_english
from models.reading.reading import Reading
from models.recent import Recent
from models.replies import summary
from models.replies.fitting import history_budget
from models.replies.length import Length
from models.replies.prompt import SUMMARY_OPENING
from models.why_not import Refusal, WhyNot
from models.work import Completion, Line, ReadRequest, ReplyKind, ReplyRequest

MOST_MESSAGES = 100
MAX_AT_ONCE = 2
_SECONDS = 4 * MINUTE
_TRIES = 3
_LENGTH = Length(0, 0, "", is_a_piece=True)

_NOT_HERE = Refusal(
    "channel_not_enabled", "The bot sums up only the channels where it is set to talk."
)
_TOO_OFTEN = Refusal("rate_limited", "You can ask for one catch-up a minute. Try again shortly.")
_BUSY = Refusal("busy", "The bot is already writing catch-ups for others. Try again in a minute.")


class CatchUps:
    def __init__(self, context: GuildContext, tasks: Tasks) -> None:
        self._context, self._tasks = context, tasks
        self._asked_at: Recent[int, float] = Recent(100)

    def on_request(self, request: CatchUp, ask: Ask) -> None:
        now = self._context.clock.now()
        self._asked_at.remove_where(lambda time: now - time >= MINUTE)
        if why_not := self._objection(request):
            ask.respond(Answer.refuse(why_not))
            return
        self._asked_at.put(request.member_id, now)
        task = Task(Work.CATCH_UP, now + _SECONDS, request.channel_id)
        self._tasks.start(task, self._answer(task, request, ask))

    def _objection(self, request: CatchUp) -> WhyNot | None:
        context, guild = self._context, self._context.guild
        if not guild.mode(request.channel_id, request.parent_id).talks:
            return _NOT_HERE
        if request.member_id in self._asked_at:
            return _TOO_OFTEN
        return (
            against_asker(guild, request.member_id, request.role_ids)
            or context.inactive_reason(False, request.parent_id or request.channel_id)
            or (_BUSY if len(self._tasks.of(Work.CATCH_UP)) >= MAX_AT_ONCE else None)
            or context.chat.obstacle(context.place(request.channel_id), "read")
        )

    async def _answer(self, task: Task, request: CatchUp, ask: Ask) -> None:
        """Starts again whenever one of the messages is erased."""
        text: str | WhyNot = SOURCE_ERASED
        for _ in range(_TRIES):
            if text is SOURCE_ERASED:
                text = await self._sum_up(task, request)
        ask.respond(Answer.refuse(text) if isinstance(text, WhyNot) else Answer(text))

    async def _sum_up(self, task: Task, request: CatchUp) -> str | WhyNot:
        context, task.uses, task.was_erased_from = self._context, (), False
        history: tuple[ChatMessage, ...] | WhyNot = await self._tasks.fetch(
            task, partial(context.chat.history, context.place(request.channel_id), MOST_MESSAGES)
        )
        if isinstance(history, WhyNot):
            return history
        since = list(itertools.takewhile(lambda m: m.author_id != request.member_id, history))
        task.uses = tuple(each for each in reversed(since) if self._may_use(each))
        scope = "since you last wrote here" if len(since) < len(history) else "here lately"
        if not task.uses:
            return f"There is nothing to catch up on {scope}."
        lines = summary.lines_of(task.uses)
        found = await self._points(task, request, lines)
        if isinstance(found, WhyNot) or task.was_erased_from:
            return found if isinstance(found, WhyNot) else SOURCE_ERASED
        count = counted(len(lines), "message")
        return "\n".join([f"{count} {scope}:", *(f"• {point}" for point in found)])

    def _may_use(self, message: ChatMessage) -> bool:
        """The bot's own lines are left out, as one may hold another member's note."""
        guild = self._context.guild
        return message.sender is not Sender.SELF and not against_use(
            guild, message, Purpose.CONTEXT
        )

    async def _points(self, task: Task, request: CatchUp, lines: list[Line]) -> list[str] | WhyNot:
        if len(lines) <= summary.MOST_QUOTED:
            return list(summary.quotes(lines))
        guild, found = self._context.guild, []
        note = await self._language_note(task, lines)
        # The estimate of tokens may be low, and a line that does not fit would be dropped.
        for part in summary.in_parts(lines, history_budget(guild.file.context_tokens) * 2 // 3):
            completion = await self._write(task, request, part, note)
            if isinstance(completion, WhyNot):
                return completion
            found += summary.points(completion, part, guild.settings.blocked_words)
        return found

    async def _language_note(self, task: Task, lines: Sequence[Line]) -> str:
        context, sample = self._context, " ".join(line.text for line in lines[-10:])
        if looks_english(sample) or not context.models.embedder():
            return ""
        reading = await read_text(context, self._tasks, task, ReadRequest(sample, addressed=True))
        language = reading.language if isinstance(reading, Reading) else ""
        return language and f"Write in {language}."

    async def _write(
        self, task: Task, asked: CatchUp, lines: Sequence[Line], note: str
    ) -> Completion | WhyNot:
        if task.was_erased_from:
            return SOURCE_ERASED
        context = self._context
        key = f"{context.caches.key(asked.channel_id)}/catch-up/{asked.member_id}"
        request = ReplyRequest(
            key,
            context.guild.settings.persona,
            note,
            tuple(lines),
            ReplyKind.SUMMARY,
            length=_LENGTH,
            opening=SUMMARY_OPENING,
            temperature=0.15,
        )
        terms = context.terms(Priority.DIRECT, context.clock.now(), task.deadline)
        completion: Completion | WhyNot = await self._tasks.call(
            task, partial(context.models.write, request, terms)
        )
        context.models.drop_cache(key)
        return completion
