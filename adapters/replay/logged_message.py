"""A message of a chat log, whatever the log's format."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

MAX_MESSAGE_BYTES = 1024 * 1024


@dataclass(frozen=True, slots=True)
class LoggedMessage:
    id: int  # Discord's; where the log has none, the message's number in the file
    time: float  # seconds since the epoch
    author_id: int
    author: str
    text: str
    is_bot: bool
    mentions: tuple[tuple[int, str], ...]  # id and name
    reply_to: int | None
    role_ids: tuple[int, ...] = ()


class LogError(Exception):
    """Says where in the file, what is wrong and what to do."""


@lru_cache(maxsize=4096)
def id_of_name(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
