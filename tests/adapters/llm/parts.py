"""The worker's parts, run inside the test's own process so that their logits can be seen."""

from adapters.llm.llama.cache import KvCache
from adapters.llm.llama.chat_format import Defuser
from adapters.llm.llama.generator import Writer
from adapters.llm.llama.native import Weights
from models.work import Completion

THREADS = 1


class Loaded:
    def __init__(self, path):
        self.weights = Weights(path, gpu_layers=-1, on_progress=lambda: None)
        self.defuse = Defuser(self.weights.special_tokens.values())

    def text(self, tokens):
        return b"".join(map(self.weights.piece, tokens)).decode(errors="ignore")


class WatchedWriter(Writer):
    """Notes how much of a cache was reused, and the logits that some tokens were drawn from."""

    def __init__(self, model, cells=2048, cache_bytes=2**26):
        self.cache = KvCache(cache_bytes)
        super().__init__(model.weights, model.defuse, cells, self.cache)
        self.context.set_threads(THREADS)
        self.draws = {}

    def run(self, *requests):
        self.draws = {}
        for job_id, request in enumerate(requests):
            self.add(job_id, request)
        return self.finish()

    def finish(self, idle=False):
        completions = {}
        while self.has_work if idle else self.has_replies:
            completions |= {done.job_id: done.result for done in self.step(32)}
        return completions

    def _begin(self, draft):
        super()._begin(draft)
        self.reused = draft.read

    def _write(self, draft, row):
        if len(draft.written) in (0, 5):
            draw = (list(draft.tokens), self.context.logits(row).copy())
            self.draws.setdefault(draft.job_id, []).append(draw)
        # Random weights never finish a sentence.
        return Completion("") if len(draft.written) > 5 else super()._write(draft, row)
