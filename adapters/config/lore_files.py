"""Reads a file that an admin uploads as lore."""

import re

from adapters.config.cards import is_png
from adapters.config.lorebooks import read_lorebook
from models.errors import InputError
from models.memory.lore import MAX_TEXT_BYTES, LoreSource
from models.memory.passages import from_text

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')
_NOT_TEXT = (
    "The bot cannot read that file. Save it as plain text or Markdown in UTF-8, or use a "
    "character card or lorebook (JSON or PNG)."
)


def read_lore_file(name: str, data: bytes) -> LoreSource:
    if is_png(data) or name.strip().lower().endswith(".json") or _JSON_START.match(data):
        return read_lorebook(name, data)
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"That file is larger than {MAX_TEXT_BYTES >> 20} MB. Shorten it.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(_NOT_TEXT) from None
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError(_NOT_TEXT)
    return from_text(name, text)
