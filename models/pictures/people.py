"""The bot never says who a person in a picture is: what asks for that, and what would say it."""

import re

LEFT_OUT = "…"

_WORD = r"[^\W\d_][\w'’-]*"
_CAPITALISED = r"(?![a-z])" + _WORD
_NAME = re.compile(
    rf"(?<![\w'’-]){_CAPITALISED}(?:(?: | (?:van|von|de|da|bin|of) ){_CAPITALISED})*"
    rf"|\b(?:named|called|known as|name is|identified as) {_WORD}(?: {_CAPITALISED})*"
)
_OFFICE = re.compile(r"\b(?:president|prime minister|pope|chancellor|ceo|founder)\b", re.I)
_ORDINARY = frozenset(
    re.findall(
        r"\w+",
        "A An The This That These Those There It Its He She They His Her Their In On At To Behind "
        "Above Below Beside Around Both Some One Two Three Four Several I T TV LED USB Text",
    )
)
_THING = re.compile(
    r"(?:\w+ ){0,2}(?:Tower|Bridge|Canyon|Mountains?|Ocean|Cathedral|Palace|Retriever|Terrier)"
    r"|Statue of Liberty|German Shepherd|Labrador|Husky|Siamese|Christmas|Halloween|Earth"
)
_PERSON = re.compile(
    r"\b(?:(?:wo)?m[ae]n|person|people|boys?|girls?|child(?:ren)?|kids?|baby|lady|guy|couple|he|she"
    rf"|portrait|selfie|astronaut|actor|actress|singer|player|soldier|politician)\b|{LEFT_OUT}",
    re.I,
)
_ASKS_WHO = re.compile(
    r"(?i:\b(?:who(?:s|se|m)?|names?|called|celeb\w*|famous|recogni[sz]e|identify|looks? like"
    r"|qui[eé]n(?:es)?|qui|quem|wer|wie is|chi|kto|kim|vem|siapa|кто|хто)\b|誰|谁|だれ|누구)"
    r"|\b(?i:is (?:this|that|it|he|she)) (?:[A-Z]|(?:me|you|my)\b)"
)
_NAME_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")


def without_names(text: str) -> str:
    """A capital letter is taken for a name unless it is known to be something else."""

    def censored(name: re.Match[str]) -> str:
        first, _, rest = name[0].partition(" ")
        if _THING.fullmatch(name[0]):
            return name[0]
        if re.split("['’-]", first)[0] in _ORDINARY:
            return f"{first} {without_names(rest)}".strip()
        return LEFT_OUT

    return _OFFICE.sub("person", _NAME.sub(censored, text))


def shows_person(description: str) -> bool:
    return bool(_PERSON.search(description))


def asks_who(text: str) -> bool:
    return bool(_ASKS_WHO.search(text))


def brings_new_name(draft: str, known: str) -> bool:
    """Whether a reply names someone whom the `known` text does not."""
    return any(name.lower() not in known.lower() for name in _NAME_INSIDE_A_SENTENCE.findall(draft))
