"""The sandbox in a terminal: a sample chat, and then the user's own lines."""

import sys
from collections.abc import AsyncIterator

from rich.console import Console
from rich.text import Text

from actors.outcomes import GuildOutcome, NotDone, PictureNotSeen, Reacted
from adapters.actor_system import ActorSystem
from adapters.sandbox import memories, picture_files
from adapters.sandbox.server import USER, Sandbox
from adapters.subscribers import HostNotice, News, Subscribers
from adapters.terminal_text import one_line
from models.chat.messages import ChatMessage
from models.errors import InputError
from models.pictures.picture import Picture
from models.speaking.decision import Action, Trigger
from models.why_not import Failure

SAMPLE_CHAT = (
    ("otter", "I passed my chemistry exam!!"),
    ("maple", "baking a chocolate cake for the weekend"),
    ("pixel", "rough day, my old cat is really sick"),
    ("otter", "{name}, what should I listen to while I study?"),
)
_NAME_WIDTH = 8
_INDENT = " " * (_NAME_WIDTH + 2)
_END_KEYS = "Ctrl-C" if sys.platform == "win32" else "Ctrl-D"


class Terminal:
    def __init__(self, actors: ActorSystem, subscribers: Subscribers, sandbox: Sandbox) -> None:
        self._actors, self._subscribers, self._sandbox = actors, subscribers, sandbox
        self._console = Console(soft_wrap=True, highlight=False)
        sandbox.chat.on_send = lambda message: actors.soon(self._show, message, "bold cyan")
        sandbox.on_post = lambda message: self._show(
            message, "bold green" if message.author == USER else "bold"
        )

    def note(self, text: str) -> None:
        self._console.print(Text(one_line(text), "dim"))

    async def play(self, lines: AsyncIterator[str], hints: list[str], echo: bool) -> None:
        """`echo` repeats the user's lines, for when they come from a pipe."""
        name = await self._sandbox.bot_name()
        with self._subscribers.subscribed(lambda news: self._actors.soon(self._on_news, news)):
            self.note("A sample chat. Here the bot reacts to every message; on Discord, to half.")
            self._console.line()
            for author, text in SAMPLE_CHAT:
                self._sandbox.post(author, text.format(name=name))
                await self._sandbox.settled()
            self._console.line()
            self.note(f"Your turn. Say “{name}” to get an answer; {_END_KEYS} ends.")
            self.note(f"Try “{name}, remember that …”, and {memories.COMMAND} to see the notes.")
            self.note(f"“{picture_files.COMMAND} cat.png {name}, what's this?” shows a picture.")
            for hint in hints:
                self.note(hint)
            async for line in lines:
                await self._take(line, echo)
            await self._sandbox.settled()

    async def _take(self, line: str, echo: bool) -> None:
        match line.lower().split():
            case []:
                pass
            case [memories.COMMAND, *arguments]:
                await self._sandbox.settled()
                for text in await memories.run_memories(self._sandbox, arguments):
                    self._console.print(Text(_INDENT + one_line(text)))
            case [picture_files.COMMAND, *_]:
                try:
                    data, text = picture_files.read_picture(line)
                except InputError as error:
                    self.note(f"{_INDENT}({error})")
                else:
                    await self._say(text, echo, await self._sandbox.add_picture(data))
            case _:
                await self._say(line, echo)

    async def _say(self, text: str, echo: bool, picture: Picture | None = None) -> None:
        await self._sandbox.bot_name()  # the panel may have changed it
        self._sandbox.post(USER, text, echo=echo, picture=picture)
        await self._sandbox.settled(with_pieces=False)

    def _show(self, message: ChatMessage, style: str) -> None:
        name = Text(f"{one_line(message.author):>{_NAME_WIDTH}}  ", style)
        self._console.print(Text.assemble(name, one_line(message.text or "[picture]")))

    def _on_news(self, news: News) -> None:
        match news:
            case GuildOutcome(outcome=Reacted() as reacted):
                live = reacted.decision.trigger is Trigger.MESSAGE
                earlier = "" if live else " to an earlier message"
                took = f"  reacted{earlier} in {reacted.seconds * 1000:.0f} ms"
                self._console.print(Text.assemble(_INDENT, "└ ", reacted.emoji, (took, "dim")))
            case GuildOutcome(outcome=NotDone(decision, why)):
                if isinstance(why, Failure) or decision.action is not Action.REACT:
                    self.note(f"{_INDENT}({why.detail})")
            case GuildOutcome(outcome=PictureNotSeen(why=why)):
                self.note(f"{_INDENT}({why.detail})")
            case HostNotice() if news.level != "info":
                self.note(f"{_INDENT}({news.detail or news.event})")
