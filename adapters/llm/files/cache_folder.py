"""The user's cache, which holds converted models and calibrations."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock


def cache_folder() -> Path:
    return platformdirs.user_cache_path("guildmate")


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """Yields a path to write to, which becomes `target` whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".partial")
    with FileLock(target.with_name(target.name + ".lock")):
        partial.unlink(missing_ok=True)  # left by a process that was killed
        try:
            yield partial
            if partial.exists():
                partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
