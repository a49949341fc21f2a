"""The sandbox in a terminal: a sample chat, and then the user's own lines."""

from collections.abc import AsyncIterator

from rich.console import Console
from rich.text import Text

from adapters.actor_system import Core
from adapters.logs import event_log
from adapters.sandbox.server import GUILD_ID, USER, Sandbox
from adapters.terminal_text import one_line
from models.chat.messages import ChatMessage

SAMPLE_CHAT = (
    ("otter", "I passed my chemistry exam!!"),
    ("maple", "baking a chocolate cake for the weekend"),
    ("pixel", "rough day, my old cat is really sick"),
    ("otter", "{name}, what should I listen to while I study?"),
)
_NAME_WIDTH = 8


class Terminal:
    def __init__(self, core: Core, sandbox: Sandbox) -> None:
        self._core, self._sandbox = core, sandbox
        self._console = Console(soft_wrap=True, highlight=False)
        sandbox.chat.on_send = lambda message: core.soon(self._show, message, "bold cyan")
        sandbox.on_post = lambda message: self._show(
            message, "bold green" if message.author == USER else "bold"
        )

    def note(self, text: str) -> None:
        self._console.print(Text(one_line(text), "dim"))

    async def play(self, lines: AsyncIterator[str], hints: list[str], echo: bool) -> None:
        """`echo` repeats the user's lines, for when they come from a pipe."""
        name = self._sandbox.bot_name
        with event_log.listening(lambda event: self._core.soon(self._on_event, event)):
            self.note("A sample chat. Here it reacts to every message; on Discord, to half.")
            self._console.line()
            for author, text in SAMPLE_CHAT:
                self._sandbox.post(author, text.format(name=name))
                await self._sandbox.settled()
            self._console.line()
            self.note(f"Your turn. Say “{name}” to get an answer; Ctrl-D ends.")
            for hint in hints:
                self.note(hint)
            async for line in lines:
                if line.strip():
                    self._sandbox.post(USER, line, echo=echo)
                    await self._sandbox.settled()

    def _show(self, message: ChatMessage, style: str) -> None:
        name = Text(f"{one_line(message.author):>{_NAME_WIDTH}}  ", style)
        self._console.print(Text.assemble(name, one_line(message.text)))

    def _on_event(self, event: event_log.Event) -> None:
        indent = " " * (_NAME_WIDTH + 2)
        if event["event"] == "reaction.added" and event["guild_id"] == str(GUILD_ID):
            earlier = "" if event["trigger"] == "message" else " to an earlier message"
            took = f"  reacted{earlier} in {event['latency_ms']:.0f} ms"
            self._console.print(Text.assemble(indent, "└ ", event["emoji"], (took, "dim")))
        elif event["level"] != "info" or event["event"] == "message.skipped":
            self.note(
                f"{indent}({event.get('detail') or event.get('exception') or event['event']})"
            )
