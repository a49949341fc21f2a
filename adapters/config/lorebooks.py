"""Reads a lorebook: a card's `character_book`, or a V3 or SillyTavern lorebook file."""

import json
import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from adapters.config.cards import card_fields
from models.errors import InputError
from models.memory.lore import (
    CONSTANT_TOKENS,
    MAX_NAME_CHARACTERS,
    MAX_PASSAGES,
    MAX_TEXT_BYTES,
    TOO_MANY_PASSAGES,
    Kind,
    LoreSource,
    Needs,
    Passage,
    Trigger,
    checked_keys,
    checked_name,
    storable,
    tokens_in,
)
from models.memory.passages import entry_passages
from models.settings.macros import with_names

MAX_BOOK_KEYS = 100_000

_NEEDS = {1: Needs.NOT_ALL, 2: Needs.NONE, 3: Needs.ALL}  # SillyTavern's selectiveLogic
_DECORATOR = re.compile(r"^@@.*", re.MULTILINE)
_PATTERN = re.compile(r"/(.+)/[a-z]{0,8}")
_ALTERNATIVES = re.compile(r"(?:\\b)?(?:\((?:\?:)?)?([\w '|-]+)\)?(?:\\b)?")
_PATTERN_SIGNS = re.compile(r"[\\|*^$\[]|\w\?\w|\(\?")


def _as_list(keys: object) -> object:
    return keys.split(",") if isinstance(keys, str) else keys


_Keys = Annotated[list[str], BeforeValidator(_as_list)]


class _Entry(BaseModel):
    """The second name of each pair is SillyTavern's own."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    content: str = ""
    keys: _Keys = Field([], validation_alias=AliasChoices("keys", "key"))
    secondary_keys: _Keys = Field(
        [], validation_alias=AliasChoices("secondary_keys", "keysecondary")
    )
    case_sensitive: bool = Field(
        False, validation_alias=AliasChoices("case_sensitive", "casesensitive")
    )
    order: float = Field(0, validation_alias=AliasChoices("insertion_order", "order"))
    priority: float | None = None
    selective: bool = False
    selectivelogic: int = 0
    constant: bool = False
    use_regex: bool = False
    enabled: bool = True
    disable: bool = False


def has_lorebook(card: bytes) -> bool:
    book = card_fields(card).get("character_book")
    return isinstance(book, dict) and bool(book.get("entries"))


def read_lorebook(name: str, data: bytes) -> LoreSource:
    fields = card_fields(data)
    book = fields.get("character_book") or fields
    listed = book.get("entries") if isinstance(book, dict) else None
    listed = list(listed.values()) if isinstance(listed, dict) else listed
    if not isinstance(listed, list):
        raise InputError(
            "That file has no lorebook in it. Use a character card that has one, or a lorebook "
            "exported as JSON."
        )
    if len(listed) > MAX_PASSAGES:
        raise InputError(TOO_MANY_PASSAGES)
    entries = [_entry(number, each) for number, each in enumerate(listed, 1)]
    entries = [each for each in entries if each.enabled and not each.disable]
    if sum(len(each.keys) + len(each.secondary_keys) for each in entries) > MAX_BOOK_KEYS:
        raise InputError(f"That lorebook has more than {MAX_BOOK_KEYS:,} keys. Shorten it.")
    if sum(len(each.content) for each in entries) > MAX_TEXT_BYTES:
        raise InputError(
            f"That lorebook has more than {MAX_TEXT_BYTES >> 20} MB of text. Split it."
        )
    character = "" if book is fields else str(fields.get("nickname") or fields.get("name") or "")
    passages: list[Passage] = []
    for entry in entries:
        passages += _passages(entry, storable(character)[:MAX_NAME_CHARACTERS])
        if len(passages) > MAX_PASSAGES:
            raise InputError(TOO_MANY_PASSAGES)
    if not passages:
        raise InputError("That lorebook has no entry that is switched on and has text.")
    # The character's name is kept so that {{char}} means the same when this is uploaded again.
    kept = {"name": character, "character_book": book} if character else book
    text = storable(json.dumps(kept, ensure_ascii=False, separators=(",", ":")))
    return LoreSource(checked_name(name), Kind.LOREBOOK, text, tuple(passages), _remark(entries))


def _entry(number: int, fields: Any) -> _Entry:
    if not isinstance(fields, dict):
        raise InputError(f"Entry {number} of the lorebook is not an entry. Export it again.")
    extensions = fields["extensions"] if isinstance(fields.get("extensions"), dict) else {}
    given = {key: extensions.get(key) for key in ("selectivelogic", "case_sensitive")}
    pairs = [*given.items(), *fields.items()]
    given = {key: value for key, value in pairs if value not in (None, "")}
    if isinstance(content := given.get("content"), str):
        given["content"] = storable(content)
    try:
        return _Entry.model_validate(given)
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise InputError(
            f'Entry {number} of the lorebook has a "{field}" of the wrong kind. Correct it, or '
            "export the lorebook again."
        ) from None


def _passages(entry: _Entry, character: str) -> list[Passage]:
    def named(text: str) -> str:
        return with_names(text, character) if character else text

    def plain(keys: list[str]) -> tuple[str, ...]:
        return checked_keys([named(word) for key in keys for word in _words(key, entry) or ()])

    trigger = Trigger(
        plain(entry.keys),
        plain(entry.secondary_keys) if entry.selective and not entry.constant else (),
        _NEEDS.get(entry.selectivelogic, Needs.ANY),
        entry.case_sensitive,
        entry.constant,
        entry.order,
        entry.order if entry.priority is None else entry.priority,
    )
    text = named(_DECORATOR.sub("", entry.content))
    # An entry often says only "She is ...", and leaves it to its key to say who.
    names_itself = any(key.casefold() in text[:200].casefold() for key in trigger.keys)
    heading = "" if names_itself or entry.constant else next(iter(trigger.keys), "")
    return entry_passages(text, heading, trigger)


def _words(key: str, entry: _Entry) -> list[str] | None:
    """None for a pattern that is more than a choice of words, as a pattern can run for ever."""
    slashed = _PATTERN.fullmatch(key := key.strip())
    if not slashed and not (entry.use_regex and _PATTERN_SIGNS.search(key)):
        return [key]  # SillyTavern sets use_regex on every entry
    choice = _ALTERNATIVES.fullmatch(slashed[1] if slashed else key)
    return choice[1].split("|") if choice else None


def _remark(entries: list[_Entry]) -> str:
    remarks = []
    keys = ((key, each) for each in entries for key in (*each.keys, *each.secondary_keys))
    if patterns := sum(_words(*pair) is None for pair in keys):
        remarks.append(
            f"The bot does not run regular expressions, so it left out {patterns:,} of the keys. "
            "Those entries are still found by their meaning."
        )
    if sum(tokens_in(each.content) for each in entries if each.constant) > CONSTANT_TOKENS:
        remarks.append(
            "The constant entries are too long to go into every reply. Those with the highest "
            "priority do, and the rest come up when they fit the question."
        )
    return " ".join(remarks)
