"""The bytes of a log: from standard input, a file, or a file that is still being written."""

import contextlib
import io
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from models.errors import InputError

CHUNK_BYTES = 64 * 1024
POLL_SECONDS = 0.2

_TAIL_BYTES = 256


def read_chunks(path: Path | None, *, follow: bool) -> Iterator[bytes]:
    """Each chunk as soon as it is there. Standard input is read until it ends."""
    try:
        if path is None:
            yield from _until_end(io.FileIO(sys.stdin.fileno(), closefd=False))
        elif follow and path.is_file():
            while True:
                with path.open("rb", 0) as file:
                    yield from _until_replaced(file, path)
                yield b"\n"  # a line that was left unfinished must not spoil the next file's first
        else:
            with path.open("rb", 0) as file:
                yield from _until_end(file)
    except OSError as error:
        name = path or "standard input"
        raise InputError(f"Can't read {name}: {error.strerror}. Name a log file.") from None


def _until_end(file: io.FileIO) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk


def _until_replaced(file: io.FileIO, path: Path) -> Iterator[bytes]:
    tail = b""
    # Comparing bytes, not sizes, notices a file that was emptied and has already grown back.
    while _read_again(file, len(tail)) == tail:
        if chunk := file.read(CHUNK_BYTES):
            tail = (tail + chunk)[-_TAIL_BYTES:]
            yield chunk
        elif _is_rotated(file, path):
            yield from _until_end(file)
            return
        else:
            time.sleep(POLL_SECONDS)


def _read_again(file: io.FileIO, size: int) -> bytes:
    file.seek(-size, os.SEEK_CUR)
    return file.read(size)


def _is_rotated(file: io.FileIO, path: Path) -> bool:
    """While the new file is missing or empty, the writer may still be using the old one."""
    with contextlib.suppress(FileNotFoundError):
        status = path.stat()
        return status.st_size > 0 and not os.path.samestat(status, os.fstat(file.fileno()))
    return False
