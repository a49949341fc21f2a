"""`/picture` in the terminal: a file's path, and then any words to go with it."""

import re
from pathlib import Path

from adapters.config.host_settings import user_path
from models.errors import InputError
from models.pictures.picture import MAX_BYTES, TOO_MANY_BYTES

COMMAND = "/picture"
# A path may hold spaces, so its ending marks where the words begin. Terminals add the quotes.
_PATH_AND_TEXT = re.compile(
    r"""["']?(?P<path>.+?\.(?:png|jpe?g|gif|webp))["']?(?:\s+(?P<text>.*))?""", re.IGNORECASE
)


def read_picture(line: str) -> tuple[bytes, str]:
    """The file's contents and the words. Raises InputError."""
    typed = _PATH_AND_TEXT.fullmatch(line.strip()[len(COMMAND) :].strip())
    if typed is None:
        raise InputError(f"Name a PNG, JPEG, GIF or WebP file: {COMMAND} cat.png what's this?")
    try:
        with user_path(Path(typed["path"].replace("\\ ", " "))).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"That file cannot be read: {error}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(TOO_MANY_BYTES.detail)
    return data, typed["text"] or ""
