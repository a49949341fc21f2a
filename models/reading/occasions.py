"""Set phrases for an occasion. They are too short for a model to be sure of, and need none."""

import re
from dataclasses import replace

from models.reading.reading import Reading

_LONGEST = 80  # in a longer message the phrase may be an aside
_PHRASES = {
    "birthday": r"happy (?:\w+ )?b(?:irth|-)?day|hbd|many happy returns|feliz (?:cumple|anivers)\w*"
    r"|joyeux anniversaire|buon compleanno|zum geburtstag|с дн[её]м рождения",
    "night": r"good ?night|g'?night|gn|sleep (?:well|tight)|sweet dreams|buenas noches|bonne nuit"
    r"|gute nacht|buonanotte|спокойной ночи",
}
# At the start, or after a name or two: "what a good night that was" is no wish.
_PATTERNS = {
    feeling: re.compile(rf"(?i)^\W*(?:\w+\W+){{0,2}}?(?<!\ba )(?:{phrases})\b")
    for feeling, phrases in _PHRASES.items()
}


def settle_occasion(reading: Reading, text: str) -> Reading:
    if not reading.feelings or len(text) > _LONGEST or "?" in text:
        return reading
    if reading.chance_of("sour", "bad", "grave") >= 0.2:
        return reading
    for feeling, pattern in _PATTERNS.items():
        if pattern.search(text):
            return replace(reading, feelings={feeling: 1}, topics={}, worth=max(reading.worth, 0.8))
    return reading
