"""Types of settings, which take values as people type them.

A stored value is checked again whenever it is read, so every limit applies to the stored form.
"""

import math
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from models.emoji.shortcodes import emoji_named
from models.guild.sleep_hours import parse_span, zone_names
from models.settings.examples import NOTHING
from models.settings.persona import MIKU, Persona

_CUSTOM_EMOJI = re.compile(r"(?:<a?)?:?(\w{2,32}):?(?:\d+>)?", re.ASCII)
_SHORTCODE = re.compile(r"<a?:\w+:\d+>|:([^\s:]+):")
_LONGEST_NAME = 64
_MOST_CUSTOM_EMOJI = 1000
_BETWEEN_PHRASES = re.compile(r"[,，、،\r\n]")


def setting_key(typed: str) -> str:
    return typed.strip().lower().replace("-", "_").replace(" ", "_")


def _short_key(typed: str) -> str:
    if len(key := setting_key(typed)) > _LONGEST_NAME:
        raise ValueError(f"that is too long; write at most {_LONGEST_NAME} characters")
    return key


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number, such as 5")
    return value


def _chance(value: Any) -> Any:
    is_percent = isinstance(value, str) and value.rstrip().endswith("%")
    try:
        typed = (
            value.strip().removesuffix("%").replace(",", ".") if isinstance(value, str) else value
        )
        number = float(_number(typed))
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not is_percent and 1 < number <= 100:
        raise ValueError(
            f"if you mean {number:g} in 100, write {number:g}% or {number / 100:g}. "
            "Without a % sign, a share runs from 0 to 1"
        )
    chance = number / 100 if is_percent else number
    if not 0 <= chance <= 1:
        raise ValueError("give a share from 0% to 100%, such as 25% or 0.25")
    return chance


def _id(value: Any) -> Any:
    if isinstance(value, str):
        value = value.strip("<#@&!> ")
    is_name = isinstance(value, str) and not re.fullmatch(r"[\d_+.]{1,25}", value)
    if is_name or isinstance(value, float) or (isinstance(value, int) and not 0 < value < 2**63):
        raise ValueError(
            "an id is a long whole number. In Discord, switch on Developer Mode, then right-click "
            "and choose Copy ID"
        )
    return _number(value)


def split_items(value: Any) -> Any:
    """A list may be typed as one line, or be a single item."""
    if isinstance(value, str):
        return [] if value.strip().lower() in NOTHING else re.findall(r"[^\s,;\[\]]+", value)
    return [value] if isinstance(value, int) else value


def _unique(items: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(items))


def _or_nothing(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() in NOTHING else value


def _zone(name: str) -> str:
    zones, typed = zone_names(), name.strip().lower().replace(" ", "_")
    if typed in zones:
        return zones[typed]
    by_place = sorted(zone for key, zone in zones.items() if key.endswith(f"/{typed}"))
    if len(by_place) > 1:
        raise ValueError(f"that could mean {' or '.join(by_place)}; write the one that you mean")
    if not by_place:
        raise ValueError("there is no such time zone; use a name such as Europe/Berlin or UTC")
    return by_place[0]


def _span(text: str | None) -> str | None:
    if text is None or text.strip().lower() in NOTHING:
        return None
    return "-".join(f"{edge:%H:%M}" for edge in parse_span(text))


def _custom_name(text: str) -> str:
    match = _CUSTOM_EMOJI.fullmatch(text.strip())
    if match is None:
        raise ValueError("that is neither an emoji nor the name of one")
    return match[1]


def _drawn(code: re.Match[str]) -> str:
    """A server's own emoji, written <:name:id>, stays what it is whatever its name."""
    return (code[1] and emoji_named(code[1])) or code[0]


def _emoji(items: tuple[str, ...]) -> tuple[str, ...]:
    import emoji  # its tables are large, and few guilds ban any

    found: dict[str, None] = {}
    for item in _unique(items):
        drawn = _SHORTCODE.sub(_drawn, item)
        listed = [match["emoji"] for match in emoji.emoji_list(drawn)]
        names = [match[0] for match in _SHORTCODE.finditer(drawn)]
        if listed:  # a name beside them, with no space between, is kept too
            names = list(filter(_CUSTOM_EMOJI.fullmatch, names))
        found |= dict.fromkeys([*listed, *map(_custom_name, names or ([] if listed else [item]))])
    # Unicode has only some 5,000 emoji, so the names alone need a limit.
    if sum(map(str.isascii, found)) > _MOST_CUSTOM_EMOJI:
        raise ValueError(f"at most {_MOST_CUSTOM_EMOJI:,} custom emoji can be banned")
    return tuple(found)


def _phrases(value: Any) -> Any:
    """Like `split_items`, but a space does not end an item."""
    if _or_nothing(value) is None:
        return []
    items = value if isinstance(value, list | tuple) else [value]
    if not all(type(item) in (str, int) for item in items):
        raise ValueError("write words or phrases, with commas or line breaks between them")
    phrases: dict[str, str] = {}
    for typed in _BETWEEN_PHRASES.split(",".join(map(str, items))):
        if phrase := " ".join(typed.split()).strip(' "“”[]'):
            phrases.setdefault(phrase.casefold(), phrase)
    return list(phrases.values())


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _descriptions(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    pairs = [] if value.strip().lower() in NOTHING else re.split(r"[;\n]", value)
    if any("=" not in pair for pair in pairs if pair.strip()):
        raise ValueError("write name=description, with ; between emoji")
    return dict(pair.split("=", 1) for pair in pairs if pair.strip())


def _persona(value: Any) -> Any:
    return {"name": MIKU.name, "description": value} if isinstance(value, str) else value


Number = BeforeValidator(_number)
Chance = Annotated[float, Field(ge=0, le=1), BeforeValidator(_chance)]
# Ids travel as strings because JavaScript and jq round 64-bit numbers.
Id = Annotated[
    int, Field(gt=0, lt=2**63), BeforeValidator(_id), PlainSerializer(str, when_used="json")
]
OptionalId = Annotated[Id | None, BeforeValidator(_or_nothing)]
Ids = Annotated[
    tuple[Id, ...], Field(max_length=500), BeforeValidator(split_items), AfterValidator(_unique)
]
# A count in the pattern, such as {1,64}, would have pydantic build a matcher of several megabytes.
Name = Annotated[str, AfterValidator(_short_key), Field(pattern=r"^[\w-]+$")]
Names = Annotated[
    tuple[Name, ...], Field(max_length=50), BeforeValidator(split_items), AfterValidator(_unique)
]
MessageText = Annotated[str, Field(min_length=10, max_length=1500)]
TimeZone = Annotated[str, AfterValidator(_zone)]
SleepHours = Annotated[str | None, AfterValidator(_span)]
EmojiList = Annotated[
    tuple[Annotated[str, Field(max_length=2000)], ...],
    Field(max_length=10_000),
    BeforeValidator(split_items),
    AfterValidator(_emoji),
]
EmojiDescriptions = Annotated[
    dict[Annotated[str, AfterValidator(_custom_name)], Annotated[str, Field(max_length=100)]],
    Field(max_length=500),
    BeforeValidator(_descriptions),
]
PersonaOrText = Annotated[Persona, BeforeValidator(_persona)]
ReplyLength = Annotated[Literal["short", "medium", "long"], BeforeValidator(_lower_case)]
Words = Annotated[
    tuple[Annotated[str, Field(max_length=100)], ...],
    Field(max_length=1000),
    BeforeValidator(_phrases),
]
