"""Which entries' keys a message holds. Keys are plain words, never patterns."""

import re
import unicodedata
from collections.abc import Iterator

from models.memory.lore import Needs, Trigger
from models.memory.terms import UNSPACED

_PIECE = re.compile(rf"[^\W{UNSPACED}]+|\S")  # a word, or one character of anything else
_START_PIECES = 4  # by which keys are looked up


class Keys:
    def __init__(self) -> None:
        self._by_start: dict[str, list[int]] = {}
        self.triggers: dict[int, Trigger] = {}

    def add(self, position: int, trigger: Trigger) -> None:
        self.triggers[position] = trigger
        for start in {" ".join(_pieces(key.casefold())[:_START_PIECES]) for key in trigger.keys}:
            self._by_start.setdefault(start, []).append(position)

    def in_message(self, text: str) -> "KeysFound":
        pieces = _pieces(text.casefold())
        lengths = range(1, _START_PIECES + 1)
        starts = {" ".join(pieces[at : at + n]) for at in range(len(pieces)) for n in lengths}
        likely = {position for start in starts for position in self._by_start.get(start, ())}
        return KeysFound(text, {position: self.triggers[position] for position in sorted(likely)})


class KeysFound:
    def __init__(self, text: str, likely: dict[int, Trigger]) -> None:
        self._as_typed, self._folded = _spaced(text), _spaced(text.casefold())
        self._likely = likely

    def candidates(self) -> list[int]:
        """Entries that the message may have a key of."""
        return list(self._likely)

    def matches(self, trigger: Trigger) -> bool:
        has_key = any(self._held(trigger.keys, trigger.case_sensitive))
        return has_key and self._has_secondary(trigger)

    def rules_out(self, trigger: Trigger) -> bool:
        """Its author asked for other keys, or another case, so meaning must not bring it up."""
        only_in_wrong_case = (
            trigger.case_sensitive
            and any(self._held(trigger.keys, case_sensitive=False))
            and not any(self._held(trigger.keys, case_sensitive=True))
        )
        return only_in_wrong_case or not self._has_secondary(trigger)

    def _has_secondary(self, trigger: Trigger) -> bool:
        held = list(self._held(trigger.secondary_keys, trigger.case_sensitive))
        enough = all(held) if trigger.needs in (Needs.ALL, Needs.NOT_ALL) else any(held)
        return not held or enough == (trigger.needs in (Needs.ANY, Needs.ALL))

    def _held(self, keys: tuple[str, ...], case_sensitive: bool) -> Iterator[bool]:
        if case_sensitive:
            return (_spaced(key) in self._as_typed for key in keys)
        return (_spaced(key.casefold()) in self._folded for key in keys)


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(unicodedata.normalize("NFKC", text).replace("’", "'"))


def _spaced(text: str) -> str:
    return f" {' '.join(_pieces(text))} "
