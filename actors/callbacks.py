"""How an actor asks for something without waiting for it."""

from collections.abc import Callable
from typing import TypeVar

from models.why_not import Refusal, WhyNot

Result = TypeVar("Result")

Done = Callable[[Result | WhyNot], object]  # called on any thread, and must not block
Cancel = Callable[[], object]

TOO_LATE = Refusal("too_late", "The bot took too long over that, so it gave up.")
