"""Everything that a guild's actor has under way, with its deadline and the text that it uses.

A task's body is a coroutine that runs on the actor's own thread, with no event loop. It awaits one
step at a time, whose result comes back through the mailbox. A step gives its result or a `WhyNot`;
once a task is stopped, every further step gives the reason at once.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Coroutine, Generator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Generic

from actors.callbacks import TOO_LATE, Cancel, Done, Result
from actors.ports import CALLED_BACK, NO_ANSWER
from actors.runtime.actor import Clock
from models.chat.addressing import Addressed
from models.chat.erasure import Erasure
from models.chat.messages import ChatMessage
from models.memory.notes import WhichNotes
from models.speaking.decision import Decision
from models.why_not import Refusal, WhyNot

SECONDS_TO_FETCH = 10
SECONDS_TO_POST = 60

SOURCE_ERASED = Refusal("message_edited", "The messages around it kept being deleted or edited.")


class Work(Enum):
    READING = auto()
    PIECE = auto()  # of a thought, waiting for the rest
    WAITING = auto()  # a mention, for its channel to be free
    MESSAGE = auto()
    SEARCH = auto()  # for an earlier message to react to
    REACTION = auto()
    ALERT = auto()
    EMOJI_LABEL = auto()
    PICTURE = auto()  # being described, for a reaction
    CATCH_UP = auto()
    NOTES = auto()
    LORE = auto()
    FEEDBACK = auto()
    RENAME = auto()


@dataclass(slots=True, eq=False)
class Step(Generic[Result]):
    task: "Task"
    deadline: float
    on_timeout: WhyNot
    posts: bool  # what has left for the chat cannot be called back, so its result is awaited
    cancel: Cancel | None = None
    interrupted: WhyNot | None = None

    def __await__(self) -> Generator[None, Result | WhyNot, Result | WhyNot]:
        return (yield)


@dataclass(frozen=True, slots=True)
class StepDone:
    step: Step[Any]
    result: object


@dataclass(slots=True, eq=False)
class Task:
    work: Work
    deadline: float
    channel_id: int | None = None  # None if it has nothing to do with people's text
    message: ChatMessage | None = None  # what it is about: erasing that stops it
    decision: Decision | None = None
    addressed: Addressed | None = None
    uses: tuple[ChatMessage, ...] = ()  # what else it shows the model: erasing that fails the step
    recalls: bool = False  # it may show the model notes or lore
    erased_notes: list[WhichNotes] = field(default_factory=list)  # since it loaded any
    stopped: WhyNot | None = None
    was_erased_from: bool = False  # what it has written may hold erased text
    has_posted: bool = False  # or has begun to
    step: Step[Any] | None = None
    followers: list[StepDone] = field(default_factory=list)  # for those that wait for its end

    @property
    def is_posting(self) -> bool:
        return self.step is not None and self.step.posts


Body = Coroutine[None, Any, None]


class Tasks:
    def __init__(self, clock: Clock, tell_self: Callable[[StepDone], object]) -> None:
        self.next_check = math.inf  # no deadline is earlier
        self._clock, self._tell_self = clock, tell_self
        self._bodies: defaultdict[Work, dict[Task, Body]] = defaultdict(dict)
        self._resumable: list[tuple[Task, object]] = []

    def of(self, work: Work) -> Collection[Task]:
        """Oldest first."""
        return self._bodies[work].keys()

    def all(self) -> list[Task]:
        return [task for work in Work for task in self._bodies.get(work, ())]

    def start(self, task: Task, body: Body) -> None:
        self._bodies[task.work][task] = body
        self._run(task, None)

    async def call(
        self, task: Task, begin: Callable[[Done[Result]], Cancel | None]
    ) -> Result | WhyNot:
        """A step that may take all the time that the task has left."""
        return await self._step(Step(task, task.deadline, TOO_LATE, posts=False), begin)

    async def fetch(self, task: Task, begin: Callable[[Done[Result]], None]) -> Result | WhyNot:
        deadline = self._clock.now() + SECONDS_TO_FETCH
        return await self._step(Step(task, deadline, NO_ANSWER, posts=False), begin)

    async def post(
        self, task: Task, begin: Callable[[Done[Result]], Cancel | None]
    ) -> Result | WhyNot:
        deadline, task.has_posted = self._clock.now() + SECONDS_TO_POST, True
        return await self._step(Step(task, deadline, NO_ANSWER, posts=True), begin)

    async def pause(
        self, task: Task, until_end_of: Task | None = None, seconds: float = math.inf
    ) -> WhyNot | None:
        """Waits for `wake`, or for the other task to end."""
        deadline = min(task.deadline, self._clock.now() + seconds)
        step: Step[None] = Step(task, deadline, TOO_LATE, posts=False)
        if until_end_of is not None:
            if until_end_of not in self.of(until_end_of.work):
                return task.stopped
            until_end_of.followers.append(StepDone(step, None))
        return await self._step(step, lambda done: None)

    def wake(self, task: Task) -> None:
        self._resume(task, None)

    def interrupt(self, task: Task, why: WhyNot) -> None:
        """Fails the task's present step, and lets it go on."""
        if (step := task.step) and step.interrupted is None:
            step.interrupted = why
            if step.cancel:
                step.cancel()
            if not step.posts:
                self._resume(task, why)

    def stop(self, task: Task, why: WhyNot) -> None:
        task.stopped = task.stopped or why
        self.interrupt(task, why)

    def erase(self, erasure: Erasure) -> None:
        for task in self.all():
            if task.message is not None:
                task.message = erasure.apply_to_quote(task.message)
            if not erasure.context_only and _is_about(task, erasure):
                task.was_erased_from = True
                self.stop(task, erasure.why)
            elif any(map(erasure.covers, task.uses)):
                task.was_erased_from = True
                self.interrupt(task, SOURCE_ERASED)

    def erase_recalled(self, answering: Container[int] | None = None) -> None:
        """Fails the step of each reply that shows notes or lore, or of those to these messages."""
        for task in self.of(Work.MESSAGE):
            if (
                task.recalls
                and task.message
                and (answering is None or task.message.id in answering)
            ):
                task.was_erased_from = True
                self.interrupt(task, SOURCE_ERASED)

    def erase_notes(self, which: WhichNotes, used_for: Container[int]) -> None:
        for task in (*self.of(Work.MESSAGE), *self.of(Work.NOTES)):
            task.erased_notes.append(which)
        self.erase_recalled(used_for)

    def on_step_done(self, done: StepDone) -> None:
        step, task = done.step, done.step.task
        if task.step is step and task in self.of(task.work):
            self._resume(task, step.interrupted if done.result is CALLED_BACK else done.result)

    def check_deadlines(self) -> None:
        now, steps = self._clock.now(), [task.step for task in self.all() if task.step]
        for step in steps:
            if now >= step.deadline:
                self._time_out(step)
        self.next_check = min((s.deadline for s in steps if s.deadline > now), default=math.inf)

    def run_resumable(self) -> None:
        """Called last for each piece of mail, so that no task sees a change half made."""
        while self._resumable:
            self._run(*self._resumable.pop(0))

    def stop_all(self, why: WhyNot) -> None:
        """Leaves nothing under way, since no result will be heard any more."""
        while tasks := self.all():
            for task in tasks:
                self.stop(task, why)
                if task.step:
                    self._time_out(task.step)
            self.run_resumable()

    async def _step(
        self, step: Step[Result], begin: Callable[[Done[Result]], Cancel | None]
    ) -> Result | WhyNot:
        task = step.task
        if why_not := task.stopped or (TOO_LATE if self._clock.now() > task.deadline else None):
            return why_not
        task.step, self.next_check = step, min(self.next_check, step.deadline)
        step.cancel = begin(lambda result: self._tell_self(StepDone(step, result)))
        result = await step
        return result if step.posts else task.stopped or result

    def _time_out(self, step: Step[Any]) -> None:
        self.interrupt(step.task, step.on_timeout)
        self._resume(step.task, step.on_timeout)

    def _resume(self, task: Task, result: object) -> None:
        if task.step is not None:
            task.step = None
            self._resumable.append((task, result))

    def _run(self, task: Task, result: object) -> None:
        try:
            self._bodies[task.work][task].send(result)
        except BaseException as ending:
            del self._bodies[task.work][task]
            for follower in task.followers:
                self.on_step_done(follower)
            if not isinstance(ending, StopIteration):
                raise


def _is_about(task: Task, erasure: Erasure) -> bool:
    if task.message is not None:
        return erasure.covers(task.message)
    if task.decision and erasure.author_id and task.decision.member_id == erasure.author_id:
        return True
    return task.channel_id is not None and erasure.covers_channel(task.channel_id, None)
