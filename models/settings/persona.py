"""Who the bot is in one guild."""

import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
)

from models.errors import InputError
from models.settings.examples import NOTHING, Examples
from models.settings.examples import Example as Example

# What a prompt needs beside the persona: instructions, recent chat and the reply itself.
RESERVED_TOKENS = 1024
MAX_NAMES = 16

# Tokens to a character, as measured on the presets' tokenizers: the fewest and the most.
_RATES = [
    (re.compile(f"[^{characters}]+"), fewest, most)
    for characters, fewest, most in (
        ("\x00-\x7f", 0.22, 1 / 3.5),
        ("\u0370-\u052f", 0.27, 1.05),  # Greek, Cyrillic
        ("\u0590-\u06ff\u0900-\u097f", 0.33, 1.5),  # Hebrew, Arabic, Devanagari
        ("\u0980-\u0e7f\u3000-\u30ff\u4e00-\u9fff", 0.45, 2.3),  # other Indic, Thai, kana, Han
        ("\x80-\u036f\u0530-\u058f\u0700-\u07ff", 0.3, 2),  # the other letters of two bytes
        ("\u0800-\u08ff\u0e80-\u2fff\u3100-\u4dff\ua000-\uffff", 0.3, 3),
        ("\U00010000-\U0010ffff", 1, 4),
    )
]


def split_names(value: Any) -> Any:
    """Names may be typed as one line, with commas between them."""
    if not isinstance(value, str):
        return value
    names = [] if value.strip().lower() in NOTHING else re.split(r"[,;，、\n]", value)
    return [" ".join(name.split()) for name in names if name.strip()]


PersonaName = Annotated[str, StringConstraints(min_length=1, max_length=64, pattern=r"^[^\r\n]+$")]
PersonaNames = Annotated[
    tuple[PersonaName, ...],
    Field(max_length=MAX_NAMES),
    BeforeValidator(split_names),
    AfterValidator(lambda names: tuple({name.casefold(): name for name in names}.values())),
]


class Persona(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: PersonaName
    description: Annotated[str, StringConstraints(min_length=1, max_length=100_000)]
    examples: Examples = ()
    other_names: PersonaNames = ()
    ignored_names: PersonaNames = ()

    @model_serializer(mode="wrap", when_used="json")
    def _without_empty_parts(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        parts = dump(self) | {"examples": [example._asdict() for example in self.examples]}
        return {key: value for key, value in parts.items() if value}

    def check_fits(self, context_tokens: int) -> None:
        """Refuses only what fits no preset. A model clips what is too long for its tokenizer."""
        needed, room = fewest_tokens(self.description), context_tokens - RESERVED_TOKENS
        if needed > room:
            raise InputError(
                f"The description is too long for the model. It takes at least {needed:,} tokens, "
                f"but a context of {context_tokens:,} has room for {room:,}. A token is a short "
                "word or part of one. Shorten it, or have the host raise context_tokens."
            )


def fewest_tokens(text: str) -> int:
    return round(sum(len(others.sub("", text)) * fewest for others, fewest, _ in _RATES))


def estimate_tokens(text: str) -> int:
    """Errs a little high, for budgets where the model's tokenizer is not at hand."""
    return round(sum(len(others.sub("", text)) * most for others, _, most in _RATES))


MIKU = Persona(
    name="Miku",
    description="A cheerful virtual singer who loves music and cares about her friends.",
    examples=(
        Example("what's your favourite season?", "Spring! Everything sounds like it's humming."),
        Example("baking bread tomorrow", "Ooh, what kind? I bet the kitchen will smell amazing."),
        Example("how many legs does a spider have?", "Eight! Imagine the dance moves."),
    ),
)
