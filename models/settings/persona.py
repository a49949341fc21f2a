"""Who the bot is in one guild."""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, StringConstraints

from models.errors import InputError

# What a prompt needs beside the persona: instructions, recent chat and the reply itself.
RESERVED_TOKENS = 1024


class Example(NamedTuple):
    """A line in the persona's own voice, and what it answered. `said` may be empty."""

    said: str
    answer: str


class Persona(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[^\r\n]+$")]
    description: Annotated[str, StringConstraints(min_length=1, max_length=100_000)]
    examples: tuple[Example, ...] = ()

    def check_fits(self, context_tokens: int) -> None:
        needed, room = estimate_tokens(self.description), context_tokens - RESERVED_TOKENS
        if needed > room:
            raise InputError(
                f"The persona takes about {needed:,} tokens, but a context of {context_tokens:,} "
                f"has room for {room:,}. Shorten it, or have the host raise context_tokens."
            )


def estimate_tokens(text: str) -> int:
    """Errs high, so a persona that passes also fits after a change of model."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return round(ascii_length / 3.5) + len(text.encode(errors="replace")) - ascii_length


MIKU = Persona(
    name="Miku",
    description="A cheerful virtual singer who loves music and cares about her friends.",
    examples=(
        Example("what's your favourite season?", "Spring! Everything sounds like it's humming."),
        Example("baking bread tomorrow", "Ooh, what kind? I bet the kitchen will smell amazing."),
        Example("how many legs does a spider have?", "Eight! Imagine the dance moves."),
    ),
)
