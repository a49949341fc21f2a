"""Three ready-made answers to "how much should it do?"."""

from enum import StrEnum


class Liveliness(StrEnum):
    QUIET = "quiet"
    NORMAL = "normal"
    LIVELY = "lively"
