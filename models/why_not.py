"""Why something was not done."""

from dataclasses import dataclass

# One sentence for bad news and for talk of suicide or self-harm, since anyone may ask /why.
SERIOUS_TALK = "The talk here is sad or serious, so the bot holds back."


@dataclass(frozen=True, slots=True)
class WhyNot:
    reason: str  # a short code, for logs and metrics
    detail: str  # a sentence, for people


@dataclass(frozen=True, slots=True)
class Refusal(WhyNot):
    """The bot chose not to."""


@dataclass(frozen=True, slots=True)
class Failure(WhyNot):
    """The bot tried, and something went wrong."""

    code: int | None = None  # Discord's error code
