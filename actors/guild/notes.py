"""Carries out what members ask about their notes, by command or in chat, and words the answer."""

from dataclasses import replace
from functools import partial
from typing import assert_never

from actors import note_requests as requests
from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.notebook import Notebook
from actors.guild.tasks import Task, Tasks, Work
from actors.requests import Answer, Ask
from models.chat.consent import against_asker
from models.chat.messages import ChatMessage, Sender
from models.memory import note_choice, note_wishes
from models.memory.note_wishes import Drop, Keep
from models.memory.notes import MemberNote, WhichNotes
from models.moment import MINUTE, counted
from models.reading.reading import Reading
from models.replies.checks import may_quote
from models.why_not import WhyNot

SECONDS_FOR_COMMAND = 60
_JUST_NOW = 2 * MINUTE  # "forget that" is about a note only this soon after it

_ONLY_HERE = "Not everyone can see this channel, so the note is used only here."
_BRIDGED = "I can't keep notes for someone who writes through a bridge."
_NOTHING_LIKE_IT = "I have no note like that. /memories lists the ones that I have."
_SEVERAL = "Several of your notes fit that, so I've kept them all. Choose one in /memories."


class Notes:
    def __init__(self, context: GuildContext, tasks: Tasks, eraser: Eraser) -> None:
        self._context, self._tasks, self._eraser = context, tasks, eraser
        self._notebook = Notebook(context, tasks, eraser.notes)
        self.recall, self.is_for_another = self._notebook.recall, eraser.notes.is_for_another

    def on_request(self, request: requests.NoteRequest, ask: Ask) -> None:
        # With a channel, /guildmate forget stops it. A deletion has to go through regardless.
        channel_id = request.channel_id if isinstance(request, requests.Remember) else None
        task = Task(Work.NOTES, self._context.clock.now() + SECONDS_FOR_COMMAND, channel_id)

        async def answer() -> None:
            result = await self._carry_out(task, request)
            ask.respond(Answer.refuse(result) if isinstance(result, WhyNot) else result)

        self._tasks.start(task, answer())

    async def grant_wish(self, task: Task, message: ChatMessage, reading: Reading) -> str | None:
        """What to answer, or None if the message asks nothing about a note."""
        match note_wishes.wish_in(self._context.guild, message, reading):
            case Keep() as wish:
                return await self._keep(task, message, wish, reading)
            case Drop() as wish:
                return await self._drop(task, message, wish, reading)
        return None

    async def _keep(self, task: Task, message: ChatMessage, wish: Keep, reading: Reading) -> str:
        if message.sender is not Sender.PERSON:
            return _BRIDGED
        note = self._new_note(message.author_id, wish.text, message)
        kept = await self._notebook.keep(task, replace(note, message_id=message.id))
        if isinstance(kept, WhyNot):
            return kept.detail
        self._eraser.hide([message.id])
        text = note_wishes.confirmation(wish, reading.language, self._quotable(kept.text, message))
        if not self._is_limited(kept):
            return text
        return f"{text} 🔒" if reading.language else f"{text}\n{_ONLY_HERE}"

    async def _drop(
        self, task: Task, message: ChatMessage, wish: Drop, reading: Reading
    ) -> str | None:
        which = WhichNotes(message.author_id)
        if wish.which != "all":
            notes = await self._notebook.usable(task, message)
            if isinstance(notes, WhyNot):
                return notes.detail
            meant = await self._meant(task, notes, wish, message)
            if not meant:
                return _NOTHING_LIKE_IT if note_wishes.is_about_themselves(wish, reading) else None
            gone = meant if wish.which == "last" else note_choice.with_outdated(notes, meant)
            if not gone:
                return _SEVERAL
            which = replace(which, ids=frozenset(note.id for note in gone))
        count = await self._notebook.delete(task, which)
        if isinstance(count, WhyNot):
            return count.detail
        self._eraser.hide([message.id])
        # Their own words, since the note's may be what they want out of sight.
        quote = self._quotable(wish.about, message)
        return note_wishes.confirmation(wish, reading.language, quote)

    async def _meant(
        self, task: Task, notes: list[MemberNote], wish: Drop, message: ChatMessage
    ) -> list[MemberNote]:
        if wish.which == "last" or not notes:
            return [note for note in notes[-1:] if message.chat_time - note.time <= _JUST_NOW]
        reading = await self._notebook.read(task, wish.about)
        return note_choice.described(notes, wish.about, reading.embedding)

    async def _carry_out(self, task: Task, request: requests.NoteRequest) -> Answer | WhyNot:
        match request:
            case requests.Remember(member_id, text):
                if refusal := against_asker(self._context.guild, member_id, request.role_ids):
                    return refusal
                note = self._new_note(member_id, text, request)
                return self._kept(await self._notebook.keep(task, note))
            case requests.CorrectNote(member_id, note_id, text):
                return self._kept(await self._notebook.correct(task, member_id, note_id, text))
            case requests.ListNotes(member_id):
                notes = await self._eraser.notes.load(task, member_id)
                if isinstance(notes, WhyNot):
                    return notes
                return Answer(f"You have {counted(len(notes), 'note')} here.", notes=tuple(notes))
            case requests.DeleteNotes(member_id, note_id):
                ids = None if note_id is None else frozenset([note_id])
                count = await self._notebook.delete(task, WhichNotes(member_id, ids))
                return (
                    count
                    if isinstance(count, WhyNot)
                    else Answer(f"Deleted {counted(count, 'note')}.")
                )
            case requests.PreviewForget():
                return await self._preview_forget(task)
            case _:
                assert_never(request)

    async def _preview_forget(self, task: Task) -> Answer | WhyNot:
        context = self._context
        count: int | WhyNot = await self._tasks.call(
            task, partial(context.ports.store.notes.count, context.guild.info.id)
        )
        if isinstance(count, WhyNot):
            return count
        return Answer(
            f"This deletes the {counted(count, 'note')} that members here have asked the bot to "
            "remember, the messages that it has in memory, and its record of recent decisions. "
            "The bot will never read an earlier message again. Settings, lore and opt-outs stay. "
            "It cannot be undone."
        )

    def _new_note(
        self, owner_id: int, text: str, given: ChatMessage | requests.Remember
    ) -> MemberNote:
        context, place = self._context, (given.channel_id, given.parent_id)
        only_in = note_choice.limited_to(context.guild.info, *place, given.in_private_thread)
        id_, now = self._notebook.new_id(), context.chat.now()
        return MemberNote(id_, owner_id, text, now, *place, only_in=only_in)

    def _kept(self, note: MemberNote | WhyNot) -> Answer | WhyNot:
        if isinstance(note, WhyNot):
            return note
        text = note_wishes.confirmation(Keep(note.text), "", note.text)
        return Answer(f"{text}\n{_ONLY_HERE}" if self._is_limited(note) else text)

    def _is_limited(self, note: MemberNote) -> bool:
        return note.only_in is not None and not self._context.guild.is_direct

    def _quotable(self, text: str, message: ChatMessage) -> str:
        """A confirmation must not become a way to put words in the bot's mouth."""
        guild = self._context.guild
        members = [message.author, *(member.name for member in guild.members.values())]
        return text if may_quote(text, members, guild.settings.blocked_words) else ""
