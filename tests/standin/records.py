"""What the bot did, in lists that a test can wait on."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

TIMEOUT = 30


@dataclass(frozen=True, slots=True)
class Entry:
    at: float = field(default_factory=time.monotonic, kw_only=True, repr=False)


@dataclass(frozen=True, slots=True)
class Reaction(Entry):
    guild_id: int
    channel_id: int
    message_id: int
    emoji: str  # Unicode, or name:id


@dataclass(frozen=True, slots=True)
class Sent(Entry):
    guild_id: int
    channel_id: int
    id: int
    content: str
    reply_to: int | None
    notified: set  # user and role ids, and "everyone"
    nonce: str | None
    message: object = field(repr=False)


@dataclass(frozen=True, slots=True)
class Deleted(Entry):
    guild_id: int
    channel_id: int
    message_id: int


@dataclass(frozen=True, slots=True)
class Typing(Entry):
    guild_id: int
    channel_id: int


@dataclass(frozen=True, slots=True)
class Nickname(Entry):
    guild_id: int
    nick: str | None


@dataclass(frozen=True, slots=True)
class Request(Entry):
    route: str
    method: str
    path: str
    channel_id: int | None
    status: int
    code: int | None
    body: object = field(repr=False)


@dataclass(frozen=True, slots=True)
class Identify(Entry):
    shard: int
    shard_count: int
    intents: int


@dataclass(frozen=True, slots=True)
class Resume(Entry):
    shard: int | None
    accepted: bool
    replayed: int


@dataclass(frozen=True, slots=True)
class Heartbeat(Entry):
    shard: int | None
    sequence: int | None


@dataclass(frozen=True, slots=True)
class Presence(Entry):
    shard: int
    status: str
    activities: list


def matches(lookup, fields):
    """Whether each field equals the wanted value, or satisfies it if that is a predicate."""
    return all(
        wanted(lookup(name)) if callable(wanted) else lookup(name) == wanted
        for name, wanted in fields.items()
    )


class Record(Sequence):
    def __init__(self, name, changed):
        self._name = name
        self._changed = changed
        self._entries = []

    def __getitem__(self, index):
        return self._entries[index]

    def __len__(self):
        return len(self._entries)

    def __repr__(self):
        return f"{len(self)} {self._name}, ending with {self[-8:]}"

    def add(self, entry):
        with self._changed:
            self._entries.append(entry)
            self._changed.notify_all()

    def remove(self, entry):
        with self._changed:
            self._entries.remove(entry)

    def where(self, *, after=0, **fields):
        return [entry for entry in self[after:] if matches(entry.__getattribute__, fields)]

    def wait(self, *, timeout=TIMEOUT, after=0, **fields):
        return self.wait_count(1, timeout=timeout, after=after, **fields)[0]

    def wait_count(self, count, *, timeout=TIMEOUT, after=0, **fields):
        found = []

        def enough():
            nonlocal after
            found.extend(self.where(after=after, **fields))
            after = max(after, len(self))
            return len(found) >= count

        with self._changed:
            if not self._changed.wait_for(enough, timeout):
                raise AssertionError(
                    f"Waited {timeout} s for {count} of {self._name} with {fields}, "
                    f"and found {len(found)}. There are {self!r}"
                )
        return found
