"""Reads a SillyTavern character card, V1 to V3, from JSON or from a PNG."""

import base64
import io
import json
import struct
from typing import Any

from PIL.PngImagePlugin import PngStream
from pydantic import ValidationError

from models.errors import InputError
from models.settings.examples import Example, from_dialogue
from models.settings.macros import with_names
from models.settings.persona import Persona

MAX_CARD_BYTES = 20 * 1024 * 1024
MAX_PNG_CHUNKS = 20_000
MAX_JSON_BRACKETS = 200_000  # a large lorebook has some tens of thousands

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LABELS = {"description": "", "personality": "Personality: ", "scenario": "Scenario: "}
_REMEDY = "Export it again from SillyTavern, as JSON or PNG."


def read_card(data: bytes) -> Persona:
    return _to_persona(card_fields(data))


def is_png(data: bytes) -> bool:
    return data.startswith(_PNG_SIGNATURE)


def card_fields(data: bytes) -> dict[str, Any]:
    """With their names in lower case."""
    if len(data) > MAX_CARD_BYTES:
        raise InputError(
            f"The card is larger than {MAX_CARD_BYTES >> 20} MB. "
            "Export it as JSON, or with a smaller picture."
        )
    card = _parse(_json_in_png(data) if is_png(data) else data)
    # V2 and V3 keep the fields under "data", and may repeat stale V1 fields beside it.
    return card["data"] if isinstance(card.get("data"), dict) else card


def _json_in_png(data: bytes) -> bytes:
    try:
        texts = _png_texts(data)
    except (OSError, SyntaxError, ValueError, struct.error):
        raise InputError(f"The card's PNG is damaged or cut short. {_REMEDY}") from None
    keyword = "ccv3" if "ccv3" in texts else "chara"
    if keyword not in texts:
        raise InputError(
            "This PNG is only a picture, with no card inside. Editors and chat apps often strip "
            "it out: use the original file, or the card's JSON."
        )
    try:
        return base64.b64decode(texts[keyword] + "==")  # some writers leave out the padding
    except ValueError:
        raise InputError(f'The PNG\'s "{keyword}" text is not Base64. {_REMEDY}') from None


def _png_texts(data: bytes) -> dict[str, str]:
    """Walks the chunks, because Image.text would decode the pixels to reach the text after them."""
    file = io.BytesIO(data)
    file.seek(len(_PNG_SIGNATURE))
    stream = PngStream(file)
    for _ in range(MAX_PNG_CHUNKS):
        kind, start, length = stream.read()
        if kind == b"IEND":
            return {keyword.lower(): text for keyword, text in stream.im_text.items()}
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            stream.call(kind, start, length)
        file.seek(start + length + 4)  # past the checksum
    raise InputError(f"The card's PNG has more than {MAX_PNG_CHUNKS:,} chunks. {_REMEDY}")


def _parse(data: bytes) -> dict[str, Any]:
    if data.count(b"{") + data.count(b"[") > MAX_JSON_BRACKETS:
        raise InputError(
            f"The card's JSON has more than {MAX_JSON_BRACKETS:,} brackets. "
            "Export it without its lorebook, or with a shorter one."
        )
    try:
        card = json.loads(data, strict=False, object_pairs_hook=_with_lower_case_keys)
    except json.JSONDecodeError as error:
        raise InputError(
            f"The card is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{error.msg}. Mend it there, or export it again."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"The card is neither a PNG nor JSON in UTF-8. {_REMEDY}") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"The card's JSON is nested too deeply or holds an endless number. {_REMEDY}"
        ) from None
    if not isinstance(card, dict):
        raise InputError(f"The card's JSON is not one object with a name. {_REMEDY}")
    return card


def _with_lower_case_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in pairs}


def _to_persona(card: dict[str, Any]) -> Persona:
    name = " ".join(_text(card, "name").split())
    if not name:
        raise InputError('The card has no "name". Give the character one.')
    parts = [label + text for key, label in _LABELS.items() if (text := _text(card, key))]
    if not parts:
        raise InputError('The card has no "description", "personality" or "scenario". Fill in one.')
    nickname = " ".join(_text(card, "nickname").split())
    called = nickname or name  # V3's name for the character within its texts
    description = "\n\n".join(parts)
    try:
        # Checked before filling in, as a long name in every placeholder would multiply the size.
        Persona(name=called, description=description)
        return Persona(
            name=name,
            description=with_names(description, called),
            examples=_examples(card, name, nickname),
            other_names=() if called == name else (nickname,),
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"The card's {problem['loc'][0]} can't be used: {problem['msg']}. Edit the card."
        ) from None


def _examples(card: dict[str, Any], *names: str) -> tuple[Example, ...]:
    """A card is usable without them, so an odd value here is passed over."""
    for key in ("mes_example", "first_mes"):
        if isinstance(card.get(key), str):
            text = _text(card, key).encode(errors="ignore").decode()  # JSON allows half an emoji
            if examples := from_dialogue(text, *names):
                return examples
    return ()


def _text(card: dict[str, Any], key: str) -> str:
    value = card.get(key)
    if not isinstance(value, str | None):
        raise InputError(f'The card\'s "{key}" is not text. Put it in double quotes.')
    return (value or "").replace("\r\n", "\n").strip()
