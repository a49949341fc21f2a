"""/memories: a member lists, corrects, exports and deletes their own notes."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import discord
import orjson
from discord import ButtonStyle, Interaction, ui

from actors.note_requests import CorrectNote, DeleteNotes, ListNotes
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import guild_id_of, one_line, plain, require
from adapters.discord.menus import Click, Control, Form, Screen, action, button
from models.errors import InputError
from models.memory.notes import MAX_NOTE_CHARACTERS, MemberNote

_NOTES_ON_A_PAGE = 10
_ROOM_FOR_NOTES = 1600  # characters, which leaves room in one message for the rest
_FORM_SECONDS = 2  # a form cannot follow a deferral, so Discord's three seconds hold
_GONE = "That note has already been deleted."


class NotesMenu:
    """Every action's first argument is the page to go back to."""

    command, for_admins = "memories", False

    def __init__(self, actors: ActorSystem) -> None:
        self._actors = actors

    async def on_click(self, click: Click) -> Screen | Form | None:
        interaction, member_id = click.interaction, click.interaction.user.id
        page, *note_ids = map(int, click.arguments)
        match click.action:
            case "open":
                return await self._one_note(interaction, page, int(click.values[0]))
            case "correct":
                return await self._correction_form(interaction, page, note_ids[0])
            case "save":
                correction = CorrectNote(member_id, note_ids[0], click.values[0])
                await require(self._actors, interaction, correction)
                return await self.page(interaction, 0, "Corrected.")  # it is now the newest
            case "ask_delete_all":
                return await self._question(interaction, page)
            case "delete" | "delete_all":
                deletion = DeleteNotes(member_id, note_ids[0] if click.action == "delete" else None)
                answer = await require(self._actors, interaction, deletion)
                return await self.page(interaction, page, plain(one_line(answer.text, 120)))
            case "export":
                await self._export(interaction)
                return None
        return await self.page(interaction, page)

    async def page(self, interaction: Interaction, page: int = 0, notice: str = "") -> Screen:
        notes = await self._notes(interaction)
        if not notes:
            text = f"The bot keeps no notes for you {_place(interaction)}. /remember adds one."
            return Screen(f"{notice}\n{text}".strip())
        pages = _pages(notes)
        page = min(page, len(pages) - 1)
        options = [
            discord.SelectOption(label=one_line(f"{number}. {note.text}", 50), value=str(note.id))
            for number, note in pages[page]
        ]
        placeholder = "Choose a note to correct or delete"
        buttons = [
            button("Export", action("export", page)),
            button("Delete all", action("ask_delete_all", page), ButtonStyle.danger),
        ]
        heading = f"**Your notes {_place(interaction)}**, newest first"
        if len(pages) > 1:
            heading += f" (page {page + 1} of {len(pages)})"
            buttons[:0] = [
                button("Previous", action("page", page - 1), disabled=page == 0),
                button("Next", action("page", page + 1), disabled=page == len(pages) - 1),
            ]
        rows: list[list[Control]] = [
            [ui.Select(custom_id=action("open", page), placeholder=placeholder, options=options)],
            buttons,
        ]
        lines = [notice, heading, *(_listed(number, note) for number, note in pages[page])]
        return Screen("\n".join(filter(None, lines)), rows)

    async def _one_note(self, interaction: Interaction, page: int, note_id: int) -> Screen:
        note = discord.utils.get(await self._notes(interaction), id=note_id)
        if note is None:
            return await self.page(interaction, page, _GONE)
        buttons = [
            button("Correct", action("correct", page, note_id), ButtonStyle.primary),
            button("Delete this note", action("delete", page, note_id), ButtonStyle.danger),
            button("Back", action("page", page)),
        ]
        heading = f"**Your note of <t:{int(note.time)}:D>**"
        return Screen(f"{heading}\n{_shown(note)}", [buttons])

    async def _correction_form(self, interaction: Interaction, page: int, note_id: int) -> Form:
        request = ListNotes(interaction.user.id)
        answer = await self._actors.ask(guild_id_of(interaction), request, _FORM_SECONDS)
        note = discord.utils.get(answer.notes, id=note_id)
        if note is None:
            raise InputError(answer.text if answer.refusal else _GONE)
        title, label = "Correct a note", "What should the bot remember instead?"
        return Form(action("save", page, note_id), title, label, MAX_NOTE_CHARACTERS, note.text)

    async def _question(self, interaction: Interaction, page: int) -> Screen:
        count = len(await self._notes(interaction))
        buttons = [
            button("Yes, delete them", action("delete_all", page), ButtonStyle.danger),
            button("Cancel", action("page", page)),
        ]
        text = f"Delete all of your notes {_place(interaction)}? You have {count}."
        return Screen(f"{text} This cannot be undone.", [buttons])

    async def _export(self, interaction: Interaction) -> None:
        notes = [
            {
                "text": note.text,
                "time": datetime.fromtimestamp(int(note.time), UTC),
                "channel_id": str(note.channel_id),
                "used_only_in_channel_id": str(note.only_in) if note.only_in else None,
            }
            for note in await self._notes(interaction)
        ]
        data = io.BytesIO(orjson.dumps(notes, option=orjson.OPT_INDENT_2))
        text = f"Here are your notes {_place(interaction)}."
        await interaction.followup.send(text, file=discord.File(data, "notes.json"), ephemeral=True)

    async def _notes(self, interaction: Interaction) -> list[MemberNote]:
        answer = await require(self._actors, interaction, ListNotes(interaction.user.id))
        notes: Iterable[MemberNote] = answer.notes
        if interaction.guild_id is None:  # there is no other channel to tell this one from
            notes = (replace(note, only_in=None) for note in notes)
        return sorted(notes, key=lambda note: (note.time, note.id), reverse=True)


def _pages(notes: Sequence[MemberNote]) -> list[list[tuple[int, MemberNote]]]:
    """Numbered notes. A page holds fewer of the long ones, so that none is cut short."""
    pages: list[list[tuple[int, MemberNote]]] = []
    room = 0
    for number, note in enumerate(notes, 1):
        length = len(_listed(number, note)) + 1
        if length > room or len(pages[-1]) == _NOTES_ON_A_PAGE:
            pages.append([])
            room = _ROOM_FOR_NOTES
        pages[-1].append((number, note))
        room -= length
    return pages


def _listed(number: int, note: MemberNote) -> str:
    return f"**{number}.** {_shown(note)}"


def _shown(note: MemberNote) -> str:
    limit = f" *(used only in <#{note.only_in}>)*" if note.only_in else ""
    return plain(one_line(note.text, MAX_NOTE_CHARACTERS)) + limit


def _place(interaction: Interaction) -> str:
    return "in this server" if interaction.guild_id else "in these direct messages"
