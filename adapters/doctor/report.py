"""The findings, printed as they come."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from adapters.terminal_text import one_line
from models.errors import GuildmateError
from models.moment import counted

_STYLES = {"ok": "green", "warn": "yellow", "FAIL": "bold red", "skip": "dim"}
_TOPIC_WIDTH = 12


class Report:
    def __init__(self) -> None:
        self.secrets: Iterable[str] = ()  # people paste this report when they ask for help
        self._counts: Counter[str] = Counter()
        self._console = Console(soft_wrap=True, highlight=False)

    @property
    def failed(self) -> bool:
        return bool(self._counts["FAIL"])

    def ok(self, topic: str, text: str) -> None:
        self._add("ok", topic, text)

    def warn(self, topic: str, text: str) -> None:
        self._add("warn", topic, text)

    def fail(self, topic: str, text: str) -> None:
        self._add("FAIL", topic, text)

    def skip(self, topic: str, text: str) -> None:
        self._add("skip", topic, text)

    @contextmanager
    def checking(self, topic: str) -> Iterator[None]:
        """An error ends this check alone."""
        try:
            yield
        except GuildmateError as error:
            self.fail(topic, str(error))

    def conclude(self) -> None:
        failures, warnings = self._counts["FAIL"], self._counts["warn"]
        totals = f"{counted(failures, 'failure')}, {counted(warnings, 'warning')}."
        self._console.print(Text(f"\n{totals}" if failures else f"\nReady to serve: {totals}"))

    def _add(self, verdict: str, topic: str, text: str) -> None:
        self._counts[verdict] += 1
        for secret in self.secrets:
            text = text.replace(secret, "[secret]")
        mark = (f"{verdict:<6}", _STYLES[verdict])
        self._console.print(Text.assemble(mark, f"{topic:<{_TOPIC_WIDTH}} ", one_line(text)))
