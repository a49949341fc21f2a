"""One server's passages in memory, and which of them a reply is shown."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator

from models.memory.keys import Keys
from models.memory.lore import (
    CONSTANT_TOKENS,
    RECALLED_PASSAGES,
    RECALLED_TOKENS,
    Embeddings,
    Passage,
    StoredPassage,
    Trigger,
    tokens_in,
)
from models.memory.passages import is_question, sentences
from models.memory.recall import Floats, Index, highest
from models.reading.reading import Asked, Reading

# These were chosen on tests/data/lore/tuning.tsv. A missed rule costs more than a spare one.
_FIT_FOR_QUESTION = (0.2, 0.28)  # among one passage, and among many, where chance fits better
_MANY_PASSAGES = 500
_FIT_FOR_PERSONAL = 0.6
_FIT_FOR_OTHER_TALK = 0.62
_BEHIND_THE_BEST = 0.25
_CANDIDATES = 20
_KEYED_CANDIDATES = 50

_READ_CHARACTERS = 220  # the reader takes a longer text in several passes
_SHORTEST_PART = 20  # "Yes." is close to everything
_MOST_PARTS = 6
_SEEKS_FACTS = {Asked.FACT, Asked.ADVICE, Asked.TROUBLESHOOTING, Asked.UNKNOWABLE, Asked.USAGE}
_ABOUT_THE_TALKERS = {Asked.PERSONAL, Asked.CLOCK, Asked.IDENTITY, Asked.RECAP, Asked.GOADING}
_QUESTION = re.compile(
    r"[?？؟]|^(?:who|what|when|where|why|how|which|is|are|can|do|does|tell me|explain)\b",
    re.IGNORECASE,
)
_NO_TRIGGER = Trigger()


def texts_to_embed(passage: Passage) -> list[str]:
    """The whole first. A question often matches one sentence better than all of them together."""
    whole = passage.shown[:_READ_CHARACTERS]
    parts = [passage.heading] if is_question(passage.heading) else []
    for sentence in sentences(passage.text):
        parts += textwrap.wrap(sentence, _READ_CHARACTERS)
    telling = [part for part in parts if len(part.encode()) >= _SHORTEST_PART]
    return list(dict.fromkeys([whole, *telling[:_MOST_PARTS]]))


def without_address(text: str, names: Iterable[str]) -> str:
    """Calling the bot by name must not bring up all that the lore says about that name."""
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    opening = rf"^(?:(?:hey|hi|hello|yo|ok|so),? )?@?(?:{name})(?:\s?[,:!、，]\s?| (?!is\b)|$)"
    closing = rf"(?:,\s?|(?<=^hi )|(?<=^hey )|(?<=^hello ))@?(?:{name})(?=[?!.]{{0,9}}$)"
    return re.sub(f"{opening}|{closing}", "", text, flags=re.IGNORECASE).strip()


class LoreIndex:
    def __init__(self, embedder: str) -> None:
        self.embedder = embedder  # embeddings from any other model are passed over
        self._index, self._keys = Index(), Keys()
        self._shown: list[str] = []
        self._positions: dict[int, int] = {}  # by the passage's number
        self._entries: dict[int, range] = {}  # the passages that share a trigger, by the first
        self._entry_of: dict[int, int] = {}
        self._constant: list[int] | None = None

    def add(self, passages: Iterable[StoredPassage]) -> None:
        """In the order of their numbers."""
        for number, passage, embeddings in passages:
            keys = passage.trigger.keys if passage.trigger else ()
            position = self._index.add(" ".join((passage.shown, *keys)))
            self._shown.append(passage.shown)
            self._positions[number] = position
            if passage.trigger:
                self._keys.add(position, passage.trigger)
            if passage.trigger or passage.continues:
                first = position if passage.trigger else self._entry_of[position - 1]
                self._entry_of[position], self._entries[first] = first, range(first, position + 1)
            self.set_embeddings(number, embeddings)
        self._constant = None

    def set_embeddings(self, number: int, embeddings: Embeddings) -> None:
        if number in self._positions:
            self._index.set_embeddings(self._positions[number], embeddings.usable_by(self.embedder))

    def recall(self, text: str, reading: Reading, in_english: bytes = b"") -> tuple[str, ...]:
        """Constant entries, then those called up by a key or by meaning, in their own order."""
        constant = self._constant_passages()
        fit = self._index.scores(text, reading.embedding, in_english).fit
        wanted = dict.fromkeys(self._wanted(text, fit, _least_fit(text, reading, len(fit))))
        others = (position for position in wanted if position not in constant)
        chosen = constant + self._within(RECALLED_TOKENS, others)[:RECALLED_PASSAGES]
        return tuple(dict.fromkeys(self._shown[at] for at in sorted(chosen, key=self._place)))

    def _wanted(self, text: str, fit: Floats, least: float) -> Iterator[int]:
        """The most wanted first."""
        found = self._keys.in_message(text)
        likely = sorted(found.candidates(), key=lambda at: (-self._trigger(at).priority, -fit[at]))
        keyed = [
            sorted(self._entries[first], key=lambda at: -fit[at])
            for first in likely[:_KEYED_CANDIDATES]
            if found.matches(self._trigger(first))
        ]
        fitting = [
            position
            for position in highest(fit, _CANDIDATES)
            if fit[position] >= least and not found.rules_out(self._trigger(position))
        ]
        yield from (entry[0] for entry in keyed)
        yield from (at for at in fitting if fit[at] >= fit[fitting[0]] - _BEHIND_THE_BEST)
        yield from (at for entry in keyed for at in entry[1:RECALLED_PASSAGES])

    def _constant_passages(self) -> list[int]:
        if self._constant is None:
            firsts = [at for at, trigger in self._keys.triggers.items() if trigger.constant]
            firsts.sort(key=lambda at: -self._trigger(at).priority)
            passages = (at for first in firsts for at in self._entries[first])
            self._constant = self._within(CONSTANT_TOKENS, passages)
        return self._constant

    def _within(self, tokens: int, positions: Iterable[int]) -> list[int]:
        kept = []
        for position in positions:
            if (cost := tokens_in(self._shown[position])) <= tokens:
                tokens -= cost
                kept.append(position)
        return kept

    def _trigger(self, position: int) -> Trigger:
        return self._keys.triggers.get(self._entry_of.get(position, -1), _NO_TRIGGER)

    def _place(self, position: int) -> tuple[float, int]:
        """Passages that belong to no entry with a trigger stay in the order of their fit."""
        return self._trigger(position).order, position if position in self._entry_of else -1


def _least_fit(text: str, reading: Reading, passages: int) -> float:
    if reading.asked in _ABOUT_THE_TALKERS:
        return _FIT_FOR_PERSONAL
    if reading.asked in _SEEKS_FACTS or _QUESTION.search(text):
        few, many = _FIT_FOR_QUESTION
        return few + (many - few) * min(1, math.log(max(1, passages), _MANY_PASSAGES))
    return _FIT_FOR_OTHER_TALK
