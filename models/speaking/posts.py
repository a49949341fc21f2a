"""An entry of a feed."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Post:
    key: str  # a short digest of the entry's id or link, the same at every fetch
    title: str  # plain text
    link: str  # http or https
    published: float | None  # seconds since the epoch


def digest(text: str) -> str:
    """These are stored, so a change here would share old posts again."""
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
