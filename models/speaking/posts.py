"""An entry of a feed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Post:
    key: str  # a short digest of the entry's id or link, the same at every fetch
    title: str  # plain text
    link: str  # http or https
    published: float | None  # seconds since the epoch
