"""Keeps, changes and finds a member's notes, each within a task."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.note_erasure import NoteEraser
from actors.guild.readings import read_text
from actors.guild.tasks import Task, Tasks
from models.chat.consent import against_asker
from models.chat.messages import ChatMessage
from models.memory import note_choice
from models.memory.notes import MAX_NOTE_CHARACTERS, MAX_NOTES, MemberNote, WhichNotes
from models.reading.danger import is_danger, unread
from models.reading.reading import Reading
from models.why_not import Refusal, WhyNot
from models.work import ReadRequest

MEMORY_OFF = Refusal("memory_off", "Memory is switched off in this server, so nothing was kept.")
_SHADOW = Refusal("memory_off", "The bot is in shadow mode here, so nothing was kept.")
_EMPTY = Refusal("invalid", "Say what is to be remembered.")
_TOO_LONG = Refusal(
    "invalid", f"A note can have {MAX_NOTE_CHARACTERS} characters at most, so that was not kept."
)
_FULL = Refusal(
    "notes_full", f"You have {MAX_NOTES} notes here, which is the limit. Delete some in /memories."
)
_NO_SUCH_NOTE = Refusal("unknown_note", "You have no such note here. /memories lists yours.")


class Notebook:
    def __init__(self, context: GuildContext, tasks: Tasks, eraser: NoteEraser) -> None:
        self._context, self._tasks, self._eraser = context, tasks, eraser
        self._store, self._guild_id = context.ports.store.notes, context.guild.info.id

    async def keep(self, task: Task, note: MemberNote) -> MemberNote | WhyNot:
        """The same words given again take the earlier note's place."""
        guild = self._context.guild
        if not guild.settings.memory or guild.settings.shadow:
            return _SHADOW if guild.settings.memory else MEMORY_OFF
        checked = await self._checked(task, note)
        if isinstance(checked, WhyNot):
            return checked
        notes = await self._eraser.load(task, note.owner_id)
        if isinstance(notes, WhyNot):
            return notes
        key = checked.text.casefold(), checked.only_in
        same = [each for each in notes if (each.text.casefold(), each.only_in) == key]
        if not same and len(notes) >= MAX_NOTES:
            return _FULL
        return await self._save(task, replace(checked, id=same[0].id) if same else checked)

    async def correct(self, task: Task, owner_id: int, id_: int, text: str) -> MemberNote | WhyNot:
        notes = await self._eraser.load(task, owner_id)
        if isinstance(notes, WhyNot):
            return notes
        if (old := next((note for note in notes if note.id == id_), None)) is None:
            return _NO_SUCH_NOTE
        now, new_id = self._context.chat.now(), self.new_id()
        new = await self._checked(
            task, replace(old, id=new_id, text=text, time=now, message_id=None)
        )
        if isinstance(new, WhyNot) or not self._eraser.left_of(task, [old]):
            return new if isinstance(new, WhyNot) else _NO_SUCH_NOTE
        saved = await self._save(task, new)
        if not isinstance(saved, WhyNot):
            self._eraser.erase(WhichNotes(owner_id, frozenset([id_])))
        return saved

    async def delete(self, task: Task, which: WhichNotes) -> int | WhyNot:
        count: int | WhyNot = await self._tasks.call(task, partial(self._eraser.erase, which))
        return _NO_SUCH_NOTE if which.ids and count == 0 else count

    async def recall(self, task: Task, message: ChatMessage, reading: Reading) -> list[MemberNote]:
        if not self._context.guild.settings.memory:
            return []
        notes = await self.usable(task, message)
        if isinstance(notes, WhyNot) or not notes:
            return []
        notes = note_choice.fitting(notes, message.text, reading)
        for note in notes:
            await self._eraser.check_source(task, note)
        if notes := self._eraser.left_of(task, notes):
            self._eraser.note_use(message, notes)
        return notes

    async def usable(self, task: Task, message: ChatMessage) -> list[MemberNote] | WhyNot:
        """Its author's notes that may be used where it was written, embedded by today's reader."""
        notes = await self._eraser.load(task, message.author_id)
        if isinstance(notes, WhyNot):
            return notes
        info, place = self._context.guild.info, (message.channel_id, message.parent_id)
        # Their channel was deleted while the bot was away. DMs are not listed as channels.
        gone = {note.parent_id or note.channel_id for note in notes} - info.channels.keys()
        if gone and not self._context.guild.is_direct:
            self._eraser.erase(WhichNotes(channel_ids=frozenset(gone)))
        notes = [note for note in notes if note_choice.usable_in(note, info, *place)]
        return await self._embedded_again(task, notes)

    async def read(self, task: Task, text: str) -> Reading:
        """Without a reader there is no embedding to be had, so the chat model is not asked."""
        context = self._context
        if not context.models.embedder():
            return unread(text)
        reading = await read_text(context, self._tasks, task, ReadRequest(text, addressed=True))
        return unread(text) if isinstance(reading, WhyNot) else reading

    def new_id(self) -> int:
        return self._context.variety.getrandbits(62) + 1

    async def _checked(self, task: Task, note: MemberNote) -> MemberNote | WhyNot:
        text = " ".join(note.text.split())
        if not 0 < len(text) <= MAX_NOTE_CHARACTERS:
            return _TOO_LONG if text else _EMPTY
        if refusal := against_asker(self._context.guild, note.owner_id, ()):
            return refusal
        reading = await self.read(task, text)
        if is_danger(reading):
            return Refusal("danger", self._context.guild.settings.danger_message)
        return self._with_embedding(replace(note, text=text), reading)

    async def _save(self, task: Task, note: MemberNote) -> MemberNote | WhyNot:
        why_not: WhyNot | None = against_asker(self._context.guild, note.owner_id, ())
        why_not = why_not or await self._tasks.call(
            task, partial(self._store.save, self._guild_id, [note])
        )
        return why_not or note

    async def _embedded_again(self, task: Task, notes: Sequence[MemberNote]) -> list[MemberNote]:
        embedder, renewed = self._context.models.embedder(), {}
        for note in notes:
            if embedder and note.embedder != embedder and self._eraser.left_of(task, [note]):
                renewed[note.id] = self._with_embedding(note, await self.read(task, note.text))
        left = self._eraser.left_of(task, [renewed.get(note.id, note) for note in notes])
        to_save = [note for note in left if note.id in renewed and note.embedding]
        if to_save and not task.stopped:
            self._store.save(self._guild_id, to_save, lambda why_not: None)
        return left

    def _with_embedding(self, note: MemberNote, reading: Reading) -> MemberNote:
        embedder = self._context.models.embedder() if reading.embedding else ""
        return replace(note, embedding=reading.embedding, embedder=embedder)
