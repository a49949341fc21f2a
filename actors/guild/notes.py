"""Members' notes."""

from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.tasks import Tasks
from actors.note_requests import NoteRequest
from actors.requests import Answer, Ask


class Notes:
    def __init__(self, context: GuildContext, tasks: Tasks, eraser: Eraser) -> None:
        self._context, self._tasks, self._eraser = context, tasks, eraser

    def on_request(self, request: NoteRequest, ask: Ask) -> None:
        ask.respond(Answer("Nothing is kept."))
