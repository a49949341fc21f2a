"""Fits a calibration to the model at hand one example at a time, and keeps it on disk."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from adapters.llm.files.cache_folder import writing
from models.emoji.palette import FEELINGS, TOPICS, WORDS, examples
from models.reading import word_prompt
from models.reading.calibration import Calibration, fit
from models.reading.word_prompt import Scores

READY_MADE = Path(__file__).with_name("calibrations")

_EXAMPLES_PER_FIT = 96


class Calibrator:
    def __init__(self, model_id: str, cache_folder: Path) -> None:
        self._feelings, self._texts = zip(*examples(), strict=True)
        words = [label.words for label in FEELINGS + TOPICS]
        recipe = (model_id, word_prompt.PREFIX, words, self._feelings, self._texts)
        name = hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
        self.path = cache_folder / "calibrations" / f"{name}.tsv"
        self._progress_path = self.path.with_suffix(".progress")
        self._scores = _load(self._progress_path, len(WORDS))[: len(self._texts) - 1]
        tables = (
            _load(path, len(FEELINGS) + 1) for path in (self.path, READY_MADE / self.path.name)
        )
        table = next((table for table in tables if len(table) == len(WORDS) + 1), None)
        self.finished = table is not None
        self.calibration = self._fit() if table is None else Calibration(table)

    @property
    def examples_read(self) -> int:
        return len(self._texts) if self.finished else len(self._scores)

    def advance(self, read: Callable[[str], Scores]) -> None:
        """Reads one more example."""
        text = self._texts[len(self._scores)]
        self._scores = np.vstack([self._scores, np.nan_to_num(read(text))])
        count = len(self._scores)
        self.finished = count == len(self._texts)
        # Early examples change the fit most, and fitting few is quick.
        if not self.finished and count % (4 if count < _EXAMPLES_PER_FIT else _EXAMPLES_PER_FIT):
            return
        self.calibration = self._fit()
        # Without a writable cache it only has to be done again at the next start.
        with contextlib.suppress(OSError):
            if self.finished:
                _save(self.path, self.calibration.table)
                self._progress_path.unlink(missing_ok=True)
            else:
                _save(self._progress_path, self._scores)

    def _fit(self) -> Calibration:
        return fit(self._scores, self._feelings[: len(self._scores)])


def _load(path: Path, columns: int) -> Scores:
    """A missing or damaged file gives no rows."""
    with contextlib.suppress(OSError, ValueError):
        table = np.loadtxt(path, ndmin=2)
        if table.shape[1] == columns and np.isfinite(table).all():
            return table
    return np.empty((0, columns))


def _save(path: Path, table: Scores) -> None:
    with writing(path) as partial:
        np.savetxt(partial, table, fmt="%.4f", delimiter="\t")
