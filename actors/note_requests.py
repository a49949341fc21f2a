"""What members ask about their own notes. No request shows a note to anyone else."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Remember:
    member_id: int
    text: str
    channel_id: int
    parent_id: int | None = None
    in_private_thread: bool = False
    role_ids: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class ListNotes:
    member_id: int


@dataclass(frozen=True, slots=True)
class CorrectNote:
    member_id: int
    note_id: int
    text: str


@dataclass(frozen=True, slots=True)
class DeleteNotes:
    member_id: int
    note_id: int | None  # None is all of theirs


@dataclass(frozen=True, slots=True)
class PreviewForget:
    """Answered with what `Forget` would delete, in words and counts."""


NoteRequest = Remember | ListNotes | CorrectNote | DeleteNotes | PreviewForget
