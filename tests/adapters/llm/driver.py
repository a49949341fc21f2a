"""Drives a model through its port and waits for its events. The benchmarks use it too."""

import itertools
import queue

from actors.inference.port import JobDone, JobFailed, ModelBusy, ModelReady
from models.emoji.ranking import rank
from models.settings.persona import MIKU
from models.work import Line, ReadRequest, ReplyRequest


class Driver:
    def __init__(self, model):
        self.model = model
        self.events = queue.SimpleQueue()
        self._ids = itertools.count(1)

    def __enter__(self):
        self.model.start(self.events.put)
        self.ready = self.next_event()
        assert isinstance(self.ready, ModelReady), self.ready
        return self

    def __exit__(self, *_):
        self.model.stop()

    def next_event(self):
        while isinstance(event := self.events.get(timeout=240), ModelBusy):
            pass
        return event

    def submit(self, request):
        job_id = next(self._ids)
        self.model.submit(job_id, request)
        return job_id

    def run(self, *requests):
        """Submits all at once. A failed job gives its JobFailed in place of a result."""
        job_ids = [self.submit(request) for request in requests]
        results = {}
        for _ in job_ids:
            event = self.next_event()
            assert isinstance(event, JobDone | JobFailed), event
            results[event.job_id] = event.result if isinstance(event, JobDone) else event
        return [results[job_id] for job_id in job_ids]

    def read(self, *texts, **options):
        return self.run(*(ReadRequest(text, **options) for text in texts))

    def best_emoji(self, texts):
        return [rank(reading).candidates[0].emoji for reading in self.read(*texts)]


def chat(*texts, conversation="general", persona=MIKU, **fields):
    """A request to answer the last of some "Name: text" lines."""
    lines = []
    for message_id, spoken in enumerate(texts, 1):
        speaker, _, text = spoken.partition(": ")
        lines.append(Line(message_id, speaker, text, own=speaker == persona.name))
    return ReplyRequest(conversation, persona, "Answer them.", tuple(lines), **fields)
