"""What the vision model is asked, and what is kept of its answer.

Its prompts are fixed, so no member's words can talk it into naming someone.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from models.work import AskedPicture, PictureRequest

_LEFT_OUT = "…"
_SENTENCE_END = re.compile(r"[a-z][.!?]|\n")
_MARKUP = re.compile(r"[][(){}<>|*_`#@\\]|\S*://\S*")  # it is shown inside brackets
_WORD = r"[^\W\d_][\w'’-]*"
_CAPITALISED = r"(?![a-z])" + _WORD
_NAME = re.compile(
    rf"(?<![\w'’-]){_CAPITALISED}(?:(?:\.? | (?:van|von|de|da|bin|of|the) ){_CAPITALISED})*"
    rf"|\b(?:named|called|known as|name is|identified as) {_WORD}(?: {_CAPITALISED})*"
)
_OFFICE = re.compile(r"\b(?:president|prime minister|pope|chancellor|ceo|founder)\b", re.I)
_ORDINARY = frozenset(
    re.findall(
        r"\w+",
        "A An The This That These Those There It Its He She They His Her Their In On At To Behind "
        "Above Below Beside Around Both Some One Two Three Four Several I T TV LED USB",
    )
)
# A name that ends in one of these is not a person's.
_THING = re.compile(
    r"\b(?:Tower|Bridge|Canyon|Mountains?|Ocean|Cathedral|Palace|Statue of Liberty|Retriever"
    r"|Labrador|Terrier|Husky|Siamese|Christmas|Halloween|Earth)$"
)
_PERSON = re.compile(
    r"\b(?:(?:wo)?m[ae]n|person|people|boys?|girls?|child(?:ren)?|kids?|lady|guy|face|portrait)\b"
    rf"|{_LEFT_OUT}"
)
_WRITING = re.compile(r"\b(?:text|writ\w+|words|screen(?:shot)?|document|page|sign|note|menu)\b")


class Prompt(NamedTuple):
    request: str
    opening: str  # the answer is made to start with these words
    max_tokens: int
    sentences: int

    def is_complete(self, text: str) -> bool:
        return len(_SENTENCE_END.findall(text.lstrip())) >= self.sentences


BRIEFLY = Prompt("Describe this picture briefly.", "This is a picture of", 24, 1)
_FULLY = Prompt("Describe this picture. Do not name anyone.", "The picture shows", 60, 3)
_TRANSCRIBE = Prompt("Transcribe the text in this picture.", "", 80, 8)


def describe(request: PictureRequest, answer: Callable[[Prompt], str]) -> str:
    """Empty if the model had nothing to say."""
    if not isinstance(request, AskedPicture):
        return without_names(_plain(answer(BRIEFLY))).rstrip(".")
    description = without_names(_plain(answer(_FULLY)))
    shows_writing = bool(_WRITING.search(description))
    if not (shows_writing or request.wants_writing):
        return description
    writing = _plain(answer(_TRANSCRIBE))
    # Shown a face and no words, the model may describe the picture again, and guess a name.
    if _PERSON.search(description) or not shows_writing:
        writing = without_names(writing)
    return f"{description} Words in it, perhaps misread: {writing}" if writing else description


def without_names(text: str) -> str:
    """A capital letter is taken for a name unless it is known to be something else."""

    def censored(name: re.Match[str]) -> str:
        first, _, rest = name[0].partition(" ")
        if _THING.search(name[0]) and "'" not in name[0] and len(rest.split()) <= 2:
            return name[0]
        if re.split("['’-]", first)[0] in _ORDINARY:
            return f"{first} {without_names(rest)}".strip()
        return _LEFT_OUT

    return _OFFICE.sub("person", _NAME.sub(censored, text))


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())
