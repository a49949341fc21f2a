"""The shorter names that people would call a persona by, such as Flux for "Flux the Cat"."""

import re
import unicodedata

from models.settings.ordinary_words import ORDINARY, TITLES
from models.settings.persona import Persona

_EPITHET = re.compile(r"\s(?:the|of|from|der|die|das|le|la|el|[-–—~]+)\s|[,:|/(\[【]", re.I)
_SHORTEST_LATIN = 3  # letters: "Al" and "Ed" turn up in too many other uses


def short_names(persona: Persona) -> tuple[str, ...]:
    """When in doubt there is none: an admin can add a name, but a wrong one interrupts people."""
    name = unicodedata.normalize("NFKC", persona.name)
    head = next(filter(None, map(_words, _EPITHET.split(name))), [])
    untitled = head
    while untitled and untitled[0].casefold() in TITLES:
        untitled = untitled[1:]
    found = [" ".join(words) for words in (_words(name), head, untitled)]
    if len(untitled) > 1:
        found += [word for word in untitled if _used_as_a_name(word, untitled, persona)]
    whole = found[0]  # without its emoji and other decoration
    return tuple(
        short
        for short in dict.fromkeys(found)
        if short != persona.name and _is_distinct(short, as_given=short == whole)
    )


def _words(name: str) -> list[str]:
    kept = (
        char if unicodedata.category(char)[0] in "LMN" or char in "'’-." else " "
        for char in name.replace("\ufe0f", "")
    )
    return [word for part in "".join(kept).split() if (word := part.strip("'’-."))]


def _is_distinct(name: str, as_given: bool) -> bool:
    words = name.casefold().split()
    if as_given and len(words) > 1:
        return True
    if len(name) < (_SHORTEST_LATIN if name.isascii() else 2):
        return False
    return not all(map(_is_ordinary, words))


def _is_ordinary(word: str) -> bool:
    listed = any(form in ORDINARY or form in TITLES for form in (word, word.removesuffix("s")))
    return listed or bool(re.fullmatch(r"[\d.]+|v[\d.]+|\w{3,}(?:ing|tion|ness|ful|less)", word))


def _used_as_a_name(word: str, full_name: list[str], persona: Persona) -> bool:
    """Only the persona's own text tells "Sherlock Holmes" from "Pixel Goblin"."""
    text = "\n".join([persona.description, *(side for pair in persona.examples for side in pair)])
    text = re.sub(r"\s+".join(map(re.escape, full_name)), "", text, flags=re.IGNORECASE)
    uses = re.findall(rf"(?i)\b(an? |the )?\b({re.escape(word)})\b", text)
    return bool(uses) and not any(article or use.islower() for article, use in uses)
