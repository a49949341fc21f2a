"""A note is something that a member has asked the bot to remember about them."""

from dataclasses import dataclass, replace

MAX_NOTE_CHARACTERS = 500
MAX_NOTES = 200  # for each member, in each server


@dataclass(frozen=True, slots=True)
class MemberNote:
    id: int
    owner_id: int
    text: str
    time: float  # by the chat's clock
    channel_id: int  # or thread, where it was given
    parent_id: int | None = None
    message_id: int | None = None  # None if it came by command
    only_in: int | None = None  # the channel or thread, if not everyone could see that
    embedding: bytes = b""
    embedder: str = ""  # which reader made the embedding

    def without_words(self) -> "MemberNote":
        return replace(self, text="", embedding=b"")


@dataclass(frozen=True, slots=True)
class WhichNotes:
    """Those of one server that fit every part given. With none given, all of them."""

    owner_id: int | None = None
    ids: frozenset[int] | None = None
    message_ids: frozenset[int] | None = None
    channel_ids: frozenset[int] | None = None  # and their threads

    def covers(self, note: MemberNote) -> bool:
        channels = self.channel_ids
        return (
            self.owner_id in (None, note.owner_id)
            and (self.ids is None or note.id in self.ids)
            and (self.message_ids is None or note.message_id in self.message_ids)
            and (channels is None or note.channel_id in channels or note.parent_id in channels)
        )
