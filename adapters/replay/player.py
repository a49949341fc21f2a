"""Plays a chat log through the real actors, as one enabled channel."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from actors.events import MessagePosted
from actors.inference.port import JobDone, ModelDied, ModelEvent, ModelReady
from actors.inference.router import Models, route_table
from actors.ports import Venue
from actors.runtime.actor import Crash
from actors.supervisor import GuildAvailable, Supervisor
from adapters.in_memory.chat import MemoryChat
from adapters.in_memory.store import MemoryStore
from adapters.logs import event_log
from adapters.replay.chat_log import LoggedMessage
from adapters.replay.virtual import InlineRuntime
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo, Sender
from models.errors import GuildmateError
from models.moment import DAY
from models.reading.reading import Reading
from models.settings.guild_settings import SettingsFile
from models.work import Completion, ReadRequest, Request

GUILD_ID = CHANNEL_ID = 1
# Nothing new happens this far into a silence, and one wrong date must not cost years of timers.
LONGEST_SILENCE_PLAYED = 7 * DAY


class NoModel:
    """Answers at once with a placeholder, so that the decisions can be seen without a GGUF."""

    def start(self, notify: Callable[[ModelEvent], None]) -> None:
        self._notify = notify
        notify(ModelReady("none", None, 1, 1))

    def submit(self, job_id: int, request: Request) -> None:
        is_read = isinstance(request, ReadRequest)
        self._notify(JobDone(job_id, Reading() if is_read else Completion(f"#{job_id}")))

    def cancel(self, job_id: int) -> None:
        pass

    def forget(self, conversation: str) -> None:
        pass

    def stop(self) -> None:
        pass


class _Stage(InlineRuntime):
    """Holds the clock still while the model works."""

    def __init__(self, start: float, models: Models) -> None:
        super().__init__(start)
        routes = route_table(models, on_state=self._on_model)
        self.supervisor = self.start(Supervisor(self, self._on_crash, routes))
        self._failure: str | None = None

    def expects_mail(self) -> bool:
        if self._failure:
            raise GuildmateError(self._failure)
        return any(each and each.awaits_model() for each in self.supervisor.models.actors.values())

    def _on_model(self, role: str, state: object) -> None:
        if isinstance(state, ModelDied):
            self._failure = state.reason

    def _on_crash(self, crash: Crash) -> None:
        raise crash.error


def replay_file(file: SettingsFile, guild_id: int | None) -> SettingsFile:
    """The operator's settings for that guild, applied to the log's one channel."""
    own = {"channels": [CHANNEL_ID], "react_only_channels": [], "shadow": False, "feeds": []}
    return SettingsFile(file.defaults, {GUILD_ID: {**file.guilds.get(guild_id or 0, {}), **own}})


def play(log: Iterator[LoggedMessage], file: SettingsFile, models: Models, seed: int) -> None:
    first = next(log)
    stage = _Stage(first.time, models)
    event_log.configure(stage.clock.now)
    name = file.resolve(GUILD_ID, {}).persona.name
    chat = MemoryChat(stage.clock, name)
    info = GuildInfo(GUILD_ID, "Replay", name, {CHANNEL_ID: ChannelInfo("replay")})
    stage.supervisor.tell(
        GuildAvailable(info, Venue(chat, MemoryStore(), file, log_text=True, seed=seed))
    )
    try:
        stage.settle()
        for logged in itertools.chain([first], log):
            stage.advance_to(min(logged.time, stage.clock.time + LONGEST_SILENCE_PLAYED))
            stage.clock.time = logged.time
            message = _chat_message(logged, chat, name)
            chat.add(message)
            stage.supervisor.route(GUILD_ID, MessagePosted(message))
            stage.settle()
    finally:
        for host in stage.supervisor.models.actors:
            host.model.stop()


def _chat_message(logged: LoggedMessage, chat: MemoryChat, bot_name: str) -> ChatMessage:
    to_bot = [name.casefold() == bot_name.casefold() for _, name in logged.mentions]
    quoted = chat.find(logged.reply_to) if logged.reply_to is not None else None
    return ChatMessage(
        id=logged.id,
        channel_id=CHANNEL_ID,
        author_id=logged.author_id,
        author=logged.author,
        text=logged.text.strip(),
        time=logged.time,
        sender=Sender.BOT if logged.is_bot else Sender.PERSON,
        mentions_me=any(to_bot),
        mentions_others=not all(to_bot),
        # Without its own quote, or a long thread of Replies would keep every message alive.
        quoted=quoted and replace(quoted, quoted=None),
    )
