"""The host's settings that were changed in the panel: one file, which is read at each start."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from models.errors import InputError

FILE_NAME = "host-settings.json"
# None of these can send chat to another machine, or keep the panel from being reached.
CHANGEABLE = (
    *("reader", "lore_model", "vision_projector", "vision_model"),
    *("direct_messages", "keep_decisions_days"),
)


def read_changes(data_dir: Path) -> dict[str, Any]:
    path = data_dir / FILE_NAME
    remedy = "Delete it, and make the changes in the panel's Host view again."
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises where it may not look
        return {}
    try:
        changes = orjson.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read ({error}). {remedy}") from None
    if not isinstance(changes, dict) or not changes.keys() <= set(CHANGEABLE):
        raise InputError(f"{path} holds something other than {', '.join(CHANGEABLE)}. {remedy}")
    return changes


@contextmanager
def changing(data_dir: Path) -> Iterator[dict[str, Any]]:
    """Stores what the block leaves, unless it raises. Processes take turns."""
    from filelock import FileLock  # slow to import, and most commands only read

    with FileLock(data_dir / f"{FILE_NAME}.lock", timeout=5):
        changes = read_changes(data_dir)
        yield changes
        _write(data_dir / FILE_NAME, changes)


def _write(path: Path, changes: Mapping[str, Any]) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(orjson.dumps(changes, option=orjson.OPT_INDENT_2))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
