"""Which of a model's jobs goes next, and which is not worth starting."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from actors.callbacks import TOO_LATE
from actors.inference.jobs import Job, Priority
from models.fair_queue import FairQueue
from models.job_timer import JobTimer
from models.why_not import Refusal
from models.work import AskedPicture, IdlePicture, ReadRequest, ReplyRequest

QUEUE_LIMITS = {
    (ReadRequest, Priority.COMMAND): 5000,
    (ReadRequest, Priority.DIRECT): 20_000,
    (ReadRequest, Priority.CHATTER): 500,
    (ReadRequest, Priority.BACKGROUND): 20_000,
    (ReplyRequest, Priority.COMMAND): 5000,
    (ReplyRequest, Priority.DIRECT): 500,
    (ReplyRequest, Priority.CHATTER): 500,
    (AskedPicture, Priority.DIRECT): 16,  # few, since each holds a file
    (IdlePicture, Priority.CHATTER): 8,
}
REPLY_FRESH_SECONDS = 45
# Where age matters, a job that has waited longer than this lets newer ones go first.
_FRESH_SECONDS = {
    (ReadRequest, Priority.CHATTER): 5,
    (ReplyRequest, Priority.DIRECT): REPLY_FRESH_SECONDS,
    (ReplyRequest, Priority.CHATTER): REPLY_FRESH_SECONDS,
}
# A batch full of one guild's flood would make every other guild wait for all of it.
_MOST_RUNNING_PER_OWNER = 4
_OVERLOADED = Refusal("overloaded", "The bot was too busy with other messages.")


class JobQueue:
    def __init__(self) -> None:
        self.running: dict[int, Job] = {}
        self._queued: dict[Job, None] = {}
        self._lines = {key: FairQueue[Job](limit) for key, limit in QUEUE_LIMITS.items()}
        self._timers = {kind: JobTimer() for kind, _ in QUEUE_LIMITS}
        self._ids = itertools.count()

    def jobs(self) -> list[Job]:
        return [*self._queued, *self.running.values()]

    @property
    def is_empty(self) -> bool:
        return not (self._queued or self.running)

    def waiting(self, kind: type, priority: Priority) -> int:
        return len(self._lines[kind, priority])

    def add(self, job: Job) -> None:
        self._queued[job] = None
        if shed := self._line_of(job).push(job.terms.owner, job):
            del self._queued[shed]
            shed.done(_OVERLOADED)

    def start_next(self, slots: Mapping[type, int], now: float) -> Iterator[tuple[int, Job]]:
        """Yields each job that is to start now, with its id."""
        for (kind, priority), line in self._lines.items() if self._queued else ():
            timer = self._timers[kind]
            choose = partial(_choose, now, _FRESH_SECONDS.get((kind, priority)))
            while line and timer.running < slots[kind] and timer.has_room(now):
                at_limit = self._owners_at_limit(kind, slots[kind])
                job = line.peek(lambda owner: owner not in at_limit, choose)  # noqa: B023
                if job is None:
                    break
                owner, _, since, deadline = job.terms
                self._unqueue(job)
                if timer.can_finish(deadline - now, deadline - since):
                    line.end_turn(owner)
                    job_id = next(self._ids)
                    self.running[job_id] = job
                    timer.start(job_id, deadline, now)
                    yield job_id, job
                else:
                    job.done(TOO_LATE)

    def end(self, job_id: int, finished: bool, now: float) -> Job | None:
        job = self.running.pop(job_id, None)
        if job is not None:
            self._timers[type(job.request)].end(job_id, finished, now)
        return job

    def withdraw(self, job: Job, now: float) -> int | None:
        """Returns the job's id if it had started."""
        if job in self._queued:
            self._unqueue(job)
            return None
        job_id = next((id_ for id_, each in self.running.items() if each is job), None)
        if job_id is not None:
            self.end(job_id, False, now)
        return job_id

    def _owners_at_limit(self, kind: type, slots: int) -> set[int]:
        """One slot is always left for the other guilds, if there is more than one."""
        limit = max(1, min(slots - 1, _MOST_RUNNING_PER_OWNER))
        jobs = (job for job in self.running.values() if type(job.request) is kind)
        return {
            owner for owner, n in Counter(job.terms.owner for job in jobs).items() if n >= limit
        }

    def _line_of(self, job: Job) -> FairQueue[Job]:
        return self._lines[type(job.request), job.terms.priority]

    def _unqueue(self, job: Job) -> None:
        del self._queued[job]
        self._line_of(job).remove(job.terms.owner, job)


def _choose(now: float, fresh_seconds: float | None, jobs: Sequence[Job]) -> Job:
    if fresh_seconds is None:
        return jobs[0]
    return next((job for job in jobs if now - job.terms.since <= fresh_seconds), jobs[-1])
