"""Writes several replies at once, a short step at a time, reusing each conversation's cache."""

import operator
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from actors.inference.port import JobDone
from adapters.llm.llama.cache import CachedTokens, KvCache
from adapters.llm.llama.chat_format import ChatFormat, Defuser
from adapters.llm.llama.native import Context, Entry, Weights
from adapters.llm.llama.sampler import Sampler
from models.replies.fitting import cap_lines, fit_request, reply_room
from models.replies.length import has_said_enough, token_limit
from models.replies.prompt import own_label, reply_turns
from models.work import Completion, Line, ReplyKind, ReplyRequest

MAX_REPLIES = 4
_MOST_READ_AHEAD = 16


@dataclass(eq=False)
class Draft:
    job_id: int | None  # None if it is only read ahead, for the cache
    request: ReplyRequest  # cut to fit
    tokens: list[int]  # the prompt, then the reply
    persona_tokens: int  # how many come before any member's words, and so may be shared
    keep: bool  # whether to cache it
    sequence: int = -1
    cells: int = 0
    read: int = 0  # how many of the tokens are in the cache
    sampler: Sampler | None = None
    written: list[bytes] = field(default_factory=list)

    @property
    def persona_key(self) -> str:
        return f"persona {hash(tuple(self.tokens[: self.persona_tokens]))}"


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
        self._ahead: deque[Draft] = deque(maxlen=_MOST_READ_AHEAD)

    @property
    def has_replies(self) -> bool:
        return any(draft.job_id is not None for draft in (*self._waiting, *self._active))

    @property
    def has_work(self) -> bool:
        return bool(self._waiting or self._active or self._ahead)

    def prompt(self, request: ReplyRequest) -> list[int]:
        opening = f"{own_label(request)} {request.opening}".rstrip()
        text = self._format.render(reply_turns(request)) + self._defuse(opening)
        return self._weights.tokenize_prompt(text)

    def add(self, job_id: int, request: ReplyRequest) -> None:
        request = self._fitted(request)
        keep = request.kind is ReplyKind.ANSWER
        # Only an answer has the persona's examples.
        shared = len(self._before_next_line(replace(request, history=()))) if keep else 0
        tokens = self.prompt(request)
        self._waiting.append(Draft(job_id, request, tokens, shared, keep))
        self._stop_reading_ahead(request.conversation)

    def read_ahead(self, request: ReplyRequest) -> None:
        """Reads its lines in idle time, so that a reply to the next one has less to read."""
        self._stop_reading_ahead(request.conversation)
        request = self._fitted(replace(request, history=(*request.history, Line(0, "", ""))))
        request = replace(request, history=request.history[:-1])
        shared = len(self._before_next_line(replace(request, history=())))
        draft = Draft(None, request, self._before_next_line(request), shared, bool(request.history))
        if self._best_cache(draft)[1] < len(draft.tokens):
            self._ahead.append(draft)

    def cancel(self, job_id: int) -> None:
        self._waiting = deque(draft for draft in self._waiting if draft.job_id != job_id)
        for draft in [draft for draft in self._active if draft.job_id == job_id]:
            self._release(draft)

    def forget(self, conversation: str) -> None:
        for draft in (*self._waiting, *self._active):
            draft.keep &= draft.request.conversation != conversation
        self._stop_reading_ahead(conversation)
        self._cache.discard(conversation)

    def step(self, read_tokens: int) -> Iterator[JobDone]:
        """Adds a token to each reply being written, and reads a little of one prompt."""
        self._admit()
        drafts = [draft for draft in self._active if draft.job_id is not None] or self._active
        reading = [draft for draft in drafts if not draft.written]
        batch = [draft for draft in drafts if draft.written]
        if reading:
            batch.append(min(reading, key=lambda draft: len(draft.tokens) - draft.read))
        if not batch:
            return
        entries = [self._next_entry(draft, read_tokens) for draft in batch]
        finished = []
        for draft, entry, row in zip(batch, entries, self.context.decode(entries), strict=True):
            draft.read += len(entry.tokens)
            if draft.read == draft.persona_tokens:
                self._save(draft, draft.persona_key)
            if draft.job_id is None:
                finished += [draft] if draft.read == len(draft.tokens) else []
            elif entry.wants_logits and (completion := self._write(draft, row)):
                finished.append(draft)
                yield JobDone(draft.job_id, completion)
        for draft in finished:
            self._release(draft)

    def _fitted(self, request: ReplyRequest) -> ReplyRequest:
        request = cap_lines(request, lambda text: len(self._weights.tokenize(text, special=False)))
        return fit_request(request, lambda shorter: len(self.prompt(shorter)), self._room)

    def _before_next_line(self, request: ReplyRequest) -> list[int]:
        """The tokens that a prompt will start with, whoever writes next."""
        one, other = (
            self.prompt(
                replace(request, history=(*request.history, Line(0, name, "")), quoted=None)
            )
            for name in ("a", "0")
        )
        return one[: _common_length(one, other)]

    def _admit(self) -> None:
        if self._waiting and not self._fits(self._waiting[0]):
            for draft in [draft for draft in self._active if draft.job_id is None]:
                self._release(draft)
        while self._waiting and self._fits(self._waiting[0]):
            self._begin(self._waiting.popleft())
        if self._ahead and not self._active:
            draft = self._ahead.pop()  # the newest is the likeliest to be needed
            if self._best_cache(draft)[1] < len(draft.tokens):
                self._begin(draft)

    def _fits(self, draft: Draft) -> bool:
        taken = sum(active.cells for active in self._active)
        return len(self._active) < MAX_REPLIES and taken + self._cells_for(draft) <= self._cells

    def _cells_for(self, draft: Draft) -> int:
        cached, _ = self._best_cache(draft)
        return max(len(draft.tokens) + reply_room(self._room), len(cached.tokens) if cached else 0)

    def _begin(self, draft: Draft) -> None:
        draft.sequence = min(set(range(MAX_REPLIES)) - {active.sequence for active in self._active})
        draft.cells = self._cells_for(draft)
        draft.read = self._restore(draft)
        if not draft.read:
            self.context.clear(draft.sequence)
        self._active.append(draft)

    def _best_cache(self, draft: Draft) -> tuple[CachedTokens | None, int]:
        """The conversation's own or the persona's, and how many of its tokens the prompt shares."""
        keys = [draft.persona_key, *([draft.request.conversation] if draft.keep else [])]
        found = [
            (cached, _common_length(cached.tokens, draft.tokens))
            for cached in filter(None, map(self._cache.get, keys))
        ]
        return max(found, key=lambda each: each[1], default=(None, 0))

    def _restore(self, draft: Draft) -> int:
        """Loads as much of the prompt as a cache holds. Not every model's can be cut back."""
        for cached in filter(
            None, (self._best_cache(draft)[0], self._cache.get(draft.persona_key))
        ):
            # The prompt's last token is always decoded, for its logits.
            common = _common_length(cached.tokens, draft.tokens[:-1])
            self.context.clear(draft.sequence)
            if self.context.restore(draft.sequence, cached.state) and (
                common == len(cached.tokens) or self.context.trim(draft.sequence, common)
            ):
                return common
        return 0

    def _next_entry(self, draft: Draft, read_tokens: int) -> Entry:
        end = draft.persona_tokens if draft.read < draft.persona_tokens else len(draft.tokens)
        unread = draft.tokens[draft.read : end]
        if len(unread) > read_tokens * 3 // 2:  # a short remainder is not worth its own step
            unread = unread[:read_tokens]
        is_last = draft.job_id is not None and draft.read + len(unread) == len(draft.tokens)
        return Entry(draft.sequence, draft.read, unread, wants_logits=is_last)

    def _write(self, draft: Draft, row: int) -> Completion | None:
        if draft.sampler is None:
            own = " ".join([line.text for line in draft.request.history if line.own][-2:])
            said = self._weights.tokenize(self._defuse(own))
            draft.sampler = Sampler(
                self._weights, draft.request.seed, draft.request.temperature, self._markup, said
            )
        token = draft.sampler.sample(self.context, row)
        ended = self._weights.ends_turn(token)
        if not ended:
            draft.tokens.append(token)
            draft.written.append(self._weights.piece(token))
        length = draft.request.length
        text = draft.request.opening + b"".join(draft.written).decode(errors="ignore")
        if ended or has_said_enough(text, length):
            return Completion(text)
        limit = min(token_limit(text, length), reply_room(self._room))
        return Completion(text, cut_off=True) if len(draft.written) >= limit else None

    def _release(self, draft: Draft) -> None:
        self._active.remove(draft)
        if draft.sampler:
            draft.sampler.close()
        if draft.keep and draft.read > draft.persona_tokens:
            self._save(draft, draft.request.conversation)
        self.context.clear(draft.sequence)

    def _save(self, draft: Draft, key: str) -> None:
        self._cache.discard(key)
        if self._cache.make_room(self.context.saved_size(draft.sequence)):
            state = self.context.save(draft.sequence)
            self._cache.put(key, CachedTokens(draft.tokens[: draft.read], state))

    def _stop_reading_ahead(self, conversation: str) -> None:
        """What has been read so far is kept."""
        for draft in [*self._ahead, *self._active]:
            if draft.job_id is None and draft.request.conversation == conversation:
                if draft in self._active:
                    self._release(draft)
                else:
                    self._ahead.remove(draft)


def _common_length(one: Sequence[int], other: Sequence[int]) -> int:
    return sum(takewhile(bool, map(operator.eq, one, other)))
