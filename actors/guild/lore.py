"""A server's lore: what admins add and remove, and the passages that a reply is shown."""

from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.tasks import Task, Tasks
from actors.lore_requests import LoreRequest
from actors.requests import Answer, Ask
from models.chat.messages import ChatMessage
from models.reading.reading import Reading


class Lore:
    def __init__(self, context: GuildContext, tasks: Tasks, eraser: Eraser) -> None:
        self._context, self._tasks, self._eraser = context, tasks, eraser

    def on_request(self, request: LoreRequest, ask: Ask) -> None:
        ask.respond(Answer("This server has no lore."))

    async def recall(self, task: Task, message: ChatMessage, reading: Reading) -> tuple[str, ...]:
        """Passages in the order to show them in, within the token budget."""
        return ()

    def drop_if_idle(self) -> None:
        """Called hourly."""
