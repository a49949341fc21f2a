"""Erases members' notes from the store, and from whatever they have been used in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from actors.callbacks import Done
from actors.guild.context import GuildContext
from actors.guild.tasks import SECONDS_TO_FETCH, Task, Tasks, Work
from models.chat.messages import ChatMessage, Sender
from models.memory.note_wishes import Keep, wish_in
from models.memory.notes import MAX_NOTE_CHARACTERS, MemberNote, WhichNotes
from models.reading.danger import has_danger_phrase
from models.reading.reading import Reading
from models.recent import Recent
from models.why_not import WhyNot

_REMEMBERED = 200


class _Use(NamedTuple):
    channel_id: int
    notes: tuple[MemberNote, ...]  # without their words
    time: float


class NoteEraser:
    def __init__(
        self, context: GuildContext, tasks: Tasks, erase_answers: Callable[[set[int]], object]
    ) -> None:
        self._context, self._tasks, self._erase_answers = context, tasks, erase_answers
        self._store, self._guild_id = context.ports.store.notes, context.guild.info.id
        self._uses: Recent[int, _Use] = Recent(_REMEMBERED)  # by the message that was answered
        self._checked: Recent[int, None] = Recent(_REMEMBERED)
        self._in_touch_since = context.chat.now()

    def note_use(self, message: ChatMessage, notes: Sequence[MemberNote]) -> None:
        earlier = self._uses.get(message.id)
        used = {*(earlier.notes if earlier else ()), *(note.without_words() for note in notes)}
        self._uses.put(message.id, _Use(message.channel_id, tuple(used), message.time))
        if not self._context.guild.state.has_used_notes:
            self._context.guild.state.has_used_notes = True
            self._context.save()

    def is_for_another(self, line: ChatMessage, member_id: int) -> bool:
        """Whether the bot wrote that line, or may have, from some other member's notes."""
        guild = self._context.guild
        if answered := guild.answered_by_line.get(line.id):
            return answered.id in self._uses and answered.author_id != member_id
        asked = line.quoted if line.sender is Sender.SELF else None  # a line from before a restart
        return bool(asked and asked.author_id != member_id and guild.state.has_used_notes)

    def forget_uses_before(self, time: float) -> None:
        self._uses.remove_where(lambda use: use.time < time)

    def lost_touch(self) -> None:
        self._in_touch_since = self._context.chat.now()
        self._checked.clear()

    def erase(self, which: WhichNotes, done: Done[int] | None = None) -> None:
        context = self._context
        used = {id_ for id_, use in self._uses.items() if any(map(which.covers, use.notes))}
        self._tasks.erase_notes(which, used)
        for message_id in used:
            context.caches.drop(self._uses.pop(message_id).channel_id)
        if used or which.ids:
            self._erase_answers(used)
            # After a restart, its lines in a channel's history may hold the note too.
            context.guild.state.last_opt_out_at = context.chat.now()
            context.save()
        self._store.erase(self._guild_id, which, done)

    async def load(self, task: Task, owner_id: int) -> list[MemberNote] | WhyNot:
        task.erased_notes.clear()
        notes: tuple[MemberNote, ...] | WhyNot = await self._tasks.call(
            task, partial(self._store.load, self._guild_id, owner_id)
        )
        return notes if isinstance(notes, WhyNot) else self.left_of(task, notes)

    def left_of(self, task: Task, notes: Sequence[MemberNote]) -> list[MemberNote]:
        """Those that have not been erased since the task loaded them."""
        return [n for n in notes if not any(which.covers(n) for which in task.erased_notes)]

    def on_edit(self, message: ChatMessage) -> None:
        if message.sender is Sender.PERSON:
            task = Task(Work.NOTES, self._context.clock.now() + SECONDS_TO_FETCH)
            self._tasks.start(task, self._follow_edit(task, message))

    async def check_source(self, task: Task, note: MemberNote) -> None:
        """Its message may have been deleted or edited while the bot was away."""
        chat, place = self._context.chat, self._context.place(note.channel_id)
        if note.message_id is None or note.time >= self._in_touch_since or note.id in self._checked:
            return
        if chat.obstacle(place, "read"):
            return
        source: ChatMessage | WhyNot = await self._tasks.fetch(
            task, partial(chat.fetch, place, note.message_id)
        )
        if isinstance(source, ChatMessage):
            self._checked.put(note.id, None)
            self._follow(task, note, source)
        elif source.reason == "unknown_message":
            self.erase(WhichNotes(ids=frozenset([note.id])))

    async def _follow_edit(self, task: Task, message: ChatMessage) -> None:
        notes = await self.load(task, message.author_id)
        if isinstance(notes, WhyNot):
            self.lost_touch()
            return
        for note in notes:
            if note.message_id == message.id:
                self._follow(task, note, message)

    def _follow(self, task: Task, note: MemberNote, source: ChatMessage) -> None:
        """A mended typo mends the note. Pins and link previews arrive as edits too."""
        wish = wish_in(self._context.guild, source, Reading())
        new = wish.text if isinstance(wish, Keep) else ""
        is_unchanged = new == note.text if new else note.text in " ".join(source.text.split())
        if is_unchanged or not self.left_of(task, [note]):
            return
        self.erase(WhichNotes(ids=frozenset([note.id])))
        if new and len(new) <= MAX_NOTE_CHARACTERS and not has_danger_phrase(new):
            mended = replace(note, text=new, embedding=b"", embedder="")
            self._store.save(self._guild_id, [mended], lambda why_not: None)
