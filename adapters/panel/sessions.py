"""The browsers that are signed in: an empty file each, shared by shards and kept over a restart."""

import hmac
import secrets
import time
from contextlib import suppress
from pathlib import Path

from models.moment import DAY

FOLDER = "panel-sessions"
SIGNED_IN_FOR = int(30 * DAY)
MAX_SESSIONS = 200  # past this, the browser that signed in first is signed out


class Sessions:
    def __init__(self, data_dir: Path, token: bytes) -> None:
        self._folder, self._token = data_dir / FOLDER, token

    def begin(self) -> str:
        """Returns the cookie's value."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        for old in sorted(self._folder.iterdir(), key=_began, reverse=True)[MAX_SESSIONS - 1 :]:
            old.unlink(missing_ok=True)
        cookie = secrets.token_urlsafe(32)
        self._file(cookie).touch()
        return cookie

    def is_open(self, cookie: str) -> bool:
        return time.time() - _began(self._file(cookie)) < SIGNED_IN_FOR

    def end(self, cookie: str) -> None:
        self._file(cookie).unlink(missing_ok=True)

    def _file(self, cookie: str) -> Path:
        """The name does not give the cookie away, and a new token ends every session."""
        value = cookie.encode(errors="surrogateescape")
        return self._folder / hmac.new(self._token, value, "sha256").hexdigest()


def _began(file: Path) -> float:
    with suppress(FileNotFoundError):
        return file.stat().st_mtime
    return 0
