"""Writes several replies at once, a short step at a time, reusing each conversation's cache."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from actors.inference.port import JobDone
from adapters.llm.llama.cache import CachedConversation, KvCache
from adapters.llm.llama.chat_format import ChatFormat, Defuser
from adapters.llm.llama.native import Context, Entry, Weights
from adapters.llm.llama.sampler import Sampler
from models.replies.prompt import (
    MAX_REPLY_TOKENS,
    cap_lines,
    fit_request,
    has_said_enough,
    history_budget,
    reply_turns,
)
from models.work import Completion, ReplyKind, ReplyRequest

MAX_REPLIES = 4

# A conversation is first read from this many lines back. Once it has grown long, its later part
# is read again in idle time, so that no reply has to wait for the old lines to be evicted.
_FIRST_LINES = 24
_LONG_LINES = 32
_KEPT_SHARE = 0.55


@dataclass(eq=False)
class Draft:
    job_id: int | None  # None if it is only read, for the cache
    request: ReplyRequest  # cut to fit
    tokens: list[int]  # the prompt, then the reply
    keep: bool  # whether to cache it
    sequence: int = -1
    cells: int = 0
    read: int = 0  # how many of the tokens are in the cache
    sampler: Sampler | None = None
    written: list[bytes] = field(default_factory=list)


class Writer:
    def __init__(self, weights: Weights, defuse: Defuser, cells: int, cache: KvCache) -> None:
        self._weights = weights
        self._defuse = defuse
        self._cells = cells
        self._room = min(cells, weights.trained_context or cells)
        self._cache = cache
        self._format = ChatFormat(weights.chat_template, weights.bos, weights.eos, defuse)
        self._markup = [
            token
            for token, text in weights.special_tokens.items()
            if text in defuse.markup and not weights.ends_turn(token)
        ]
        self.context = Context(weights, cells, MAX_REPLIES)
        self._waiting: deque[Draft] = deque()
        self._active: list[Draft] = []
        self._rereads: deque[Draft] = deque(maxlen=16)

    @property
    def has_replies(self) -> bool:
        return any(draft.job_id is not None for draft in (*self._waiting, *self._active))

    @property
    def has_work(self) -> bool:
        return bool(self._waiting or self._active or self._rereads)

    def prompt(self, request: ReplyRequest) -> list[int]:
        return self._weights.tokenize_prompt(self._format.render(reply_turns(request)))

    def add(self, job_id: int, request: ReplyRequest) -> None:
        keep = request.kind is ReplyKind.ANSWER and bool(request.history)
        if keep:
            request = replace(request, history=request.history[self._first_line(request) :])
        request = cap_lines(request, lambda text: len(self._weights.tokenize(text, special=False)))
        request = fit_request(request, lambda shorter: len(self.prompt(shorter)), self._room)
        self._waiting.append(Draft(job_id, request, self.prompt(request), keep))
        self._drop_rereads(request.conversation)

    def cancel(self, job_id: int) -> None:
        self._waiting = deque(draft for draft in self._waiting if draft.job_id != job_id)
        for draft in [draft for draft in self._active if draft.job_id == job_id]:
            self._release(draft)

    def forget(self, conversation: str) -> None:
        self._drop_rereads(conversation)
        self._cache.discard(conversation)
        for draft in (*self._waiting, *self._active):
            draft.keep &= draft.request.conversation != conversation

    def step(self, read_tokens: int) -> Iterator[JobDone]:
        """Adds a token to each reply being written, and reads a little of one prompt."""
        self._admit()
        drafts = [draft for draft in self._active if draft.job_id is not None] or self._active
        reading = [draft for draft in drafts if not draft.written]
        batch = [draft for draft in drafts if draft.written]
        if reading:
            batch.append(min(reading, key=lambda draft: len(draft.tokens) - draft.read))
        entries = [self._next_entry(draft, read_tokens) for draft in batch]
        finished = []
        for draft, entry, row in zip(batch, entries, self.context.decode(entries), strict=True):
            draft.read += len(entry.tokens)
            if not entry.wants_logits:
                continue
            if draft.job_id is None:
                finished.append(draft)
            elif completion := self._write(draft, row):
                finished.append(draft)
                yield JobDone(draft.job_id, completion)
        for draft in finished:
            self._release(draft)
            self._plan_reread(draft)

    def _first_line(self, request: ReplyRequest) -> int:
        ids = [line.message_id for line in request.history]
        cached = self._cache.get(request.conversation)
        if cached and cached.first_id in ids:
            return ids.index(cached.first_id)
        return max(0, len(ids) - _FIRST_LINES)

    def _admit(self) -> None:
        if self._waiting and not self._fits(self._waiting[0]):
            for draft in [draft for draft in self._active if draft.job_id is None]:
                draft.keep = False
                self._release(draft)
        while self._waiting and self._fits(self._waiting[0]):
            self._begin(self._waiting.popleft())
        if self._rereads and not self._active:
            self._begin(self._rereads.popleft())

    def _fits(self, draft: Draft) -> bool:
        taken = sum(active.cells for active in self._active)
        return len(self._active) < MAX_REPLIES and taken + self._cells_for(draft) <= self._cells

    def _cells_for(self, draft: Draft) -> int:
        cached = self._cache.get(draft.request.conversation)
        return max(len(draft.tokens) + MAX_REPLY_TOKENS, len(cached.tokens) if cached else 0)

    def _begin(self, draft: Draft) -> None:
        draft.sequence = min(set(range(MAX_REPLIES)) - {active.sequence for active in self._active})
        draft.cells = self._cells_for(draft)
        draft.read = self._restore(draft)
        if not draft.read:
            self.context.clear(draft.sequence)
        self._active.append(draft)

    def _restore(self, draft: Draft) -> int:
        """Loads as much of the prompt as the conversation's own cache holds."""
        cached = self._cache.get(draft.request.conversation)
        if not cached or not draft.keep:
            return 0
        # The prompt's last token is always decoded, for its logits.
        pairs = zip(cached.tokens, draft.tokens[:-1], strict=False)
        common = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        usable = self.context.restore(draft.sequence, cached.state) and (
            common == len(cached.tokens) or self.context.trim(draft.sequence, common)
        )
        return common if usable else 0

    def _next_entry(self, draft: Draft, read_tokens: int) -> Entry:
        unread = draft.tokens[draft.read :]
        if len(unread) <= read_tokens * 3 // 2:  # a short remainder is not worth its own step
            return Entry(draft.sequence, draft.read, unread)
        return Entry(draft.sequence, draft.read, unread[:read_tokens], wants_logits=False)

    def _write(self, draft: Draft, row: int) -> Completion | None:
        if draft.sampler is None:
            own = " ".join([line.text for line in draft.request.history if line.own][-2:])
            said = self._weights.tokenize(self._defuse(own))
            draft.sampler = Sampler(self._weights, draft.request.seed, self._markup, said)
        token = draft.sampler.sample(self.context, row)
        ended = self._weights.ends_turn(token)
        if not ended:
            draft.tokens.append(token)
            draft.written.append(self._weights.piece(token))
        text = b"".join(draft.written).decode(errors="ignore")
        if ended or has_said_enough(text):
            return Completion(text)
        return Completion(text, cut_off=True) if len(draft.written) >= MAX_REPLY_TOKENS else None

    def _release(self, draft: Draft) -> None:
        self._active.remove(draft)
        if draft.sampler:
            draft.sampler.close()
        if draft.keep and draft.read:
            conversation, first_id = draft.request.conversation, draft.request.history[0].message_id
            self._cache.discard(conversation)
            if self._cache.make_room(self.context.saved_size(draft.sequence)):
                state = self.context.save(draft.sequence)
                self._cache.put(
                    conversation, CachedConversation(first_id, draft.tokens[: draft.read], state)
                )
        self.context.clear(draft.sequence)

    def _plan_reread(self, draft: Draft) -> None:
        request, history = draft.request, draft.request.history
        if draft.job_id is None or not draft.keep or not self._cache.get(request.conversation):
            return
        overhead = len(self.prompt(replace(request, history=history[-1:])))
        nearly_full = len(draft.tokens) - overhead > 0.8 * history_budget(self._room)
        if len(history) >= _LONG_LINES or nearly_full:
            request = replace(request, history=history[-int(len(history) * _KEPT_SHARE + 1) :])
            reply = draft.tokens[len(draft.tokens) - len(draft.written) :]
            self._rereads.append(Draft(None, request, self.prompt(request) + reply, keep=True))

    def _drop_rereads(self, conversation: str) -> None:
        for draft in [*self._rereads, *self._active]:
            if draft.job_id is None and draft.request.conversation == conversation:
                draft.keep = False
                if draft in self._active:
                    self._release(draft)
                else:
                    self._rereads.remove(draft)
