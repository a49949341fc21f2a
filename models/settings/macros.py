"""Resolves the macros of character cards, such as {{char}} and {{random:a,b}}, in a persona."""

import random
import re
from collections.abc import Callable
from datetime import date, datetime
from functools import lru_cache

from models.settings.persona import Example, Persona

_MAX_DEPTH, _MAX_DICE = 8, 20
_USER_MACRO = r"(?:\{\{\s*user\s*\}\}|<user>)"
_NAMES = re.compile(rf"(?i)({_USER_MACRO})|\{{\{{\s*char\s*\}}\}}|<bot>|<char>")
_USER_ADDRESSED = re.compile(rf"(?i), {_USER_MACRO}(?=[.,!?…]|$)|^{_USER_MACRO}, ")
_USERS_OWN = re.compile(rf"(?i){_USER_MACRO}['’]s\b")
_BRACES = re.compile(r"(\{\{(?!\{)|\}\})")
_MACRO = re.compile(r"\s*(//|[#/]?[a-z]\w*)\s*(.*)", re.IGNORECASE | re.DOTALL)
_DICE = re.compile(r"(?:(\d{0,9})d)?([1-9]\d{0,8})([+-]\d{1,9})?", re.IGNORECASE)


def resolved(persona: Persona, local_now: datetime, seed: int) -> Persona:
    """The same for the same seed and day, so that the model's cache of it lasts all day."""
    return _resolved(persona, local_now.date(), seed)


def with_names(text: str, character: str, user: str = "the user") -> str:
    """A card is written for one partner. In a server that is whoever is talking."""
    return _NAMES.sub(lambda match: user if match[1] else character, text)


@lru_cache(maxsize=256)
def _resolved(persona: Persona, day: date, seed: int) -> Persona:
    value = _Values(persona.name, day, seed)

    def spoken(text: str) -> str:
        # A model would copy "Hello, the user" into its replies.
        text = _USERS_OWN.sub("your", _USER_ADDRESSED.sub("", text))
        return _expanded(with_names(text, persona.name, "you"), value)

    description = _expanded(with_names(persona.description, persona.name), value)
    examples = [Example(spoken(said), spoken(answer)) for said, answer in persona.examples]
    kept = tuple(example for example in examples if example.answer)
    return persona.model_copy(update={"description": description, "examples": kept})


def _expanded(text: str, value: Callable[[str], str]) -> str:
    """Inner macros go first. Braces that are never closed stay as text."""
    open_macros: list[list[str]] = [[]]
    for piece in _BRACES.split(text):
        if piece == "{{" and len(open_macros) <= _MAX_DEPTH:
            open_macros.append([])
        elif piece == "}}" and len(open_macros) > 1:
            inside = "".join(open_macros.pop())
            open_macros[-1].append(value(inside))
        else:
            open_macros[-1].append(piece)
    return "{{".join(map("".join, open_macros)).strip()


class _Values:
    def __init__(self, character: str, day: date, seed: int) -> None:
        self._daily, self._lasting = random.Random(f"{seed} {day}"), random.Random(seed)
        self._fixed = {
            **dict.fromkeys(("bot", "group", "charifnotgroup"), character),
            **dict.fromkeys(("date", "datetimeformat"), f"{day:%B} {day.day}, {day.year}"),
            # A reading of the clock would be wrong for the rest of the day.
            **dict.fromkeys(("time", "isotime", "time_utc"), "the current time"),
            "isodate": day.isoformat(),
            "weekday": f"{day:%A}",
            "idle_duration": "a moment",
            "newline": "\n",
            "space": " ",
        }

    def __call__(self, inside: str) -> str:
        """Comments, and macros for a chat program's own state, give nothing."""
        macro = _MACRO.fullmatch(inside)
        if macro is None:
            return "{{" + inside + "}}"
        name, argument = macro[1].lower(), macro[2].lstrip(":").strip()
        match name:
            case "random":
                return self._daily.choice(_options(argument))
            case "pick":
                return self._lasting.choice(_options(argument))
            case "roll":
                return self._roll(argument)
            case "reverse":
                return argument[::-1]
            case _:
                return self._fixed.get(name, "")

    def _roll(self, formula: str) -> str:
        dice = _DICE.fullmatch(formula.replace(" ", "") or "d6")
        if dice is None:
            return ""
        count, sides = int(dice[1] or 1), int(dice[2])
        thrown = [self._daily.randint(1, sides) for _ in range(min(count, _MAX_DICE))]
        # Beyond the dice that are thrown, each counts as the average of those.
        return str(sum(thrown) * count // max(len(thrown), 1) + int(dice[3] or 0))


def _options(argument: str) -> list[str]:
    options = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
    return [option.replace("\\,", ",").strip() for option in options]
