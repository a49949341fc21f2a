"""Plays a chat log through the real actors, as one enabled channel."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from actors.events import MessagePosted
from actors.inference.port import JobDone, ModelDied, ModelEvent, ModelReady
from actors.inference.router import Models, route_table
from actors.outcomes import GuildKind, GuildOutcome
from actors.ports import GuildPorts
from actors.requests import Answer, Ask, AwaitIdle
from actors.runtime.actor import Crash
from actors.runtime.inline import InlineRuntime
from actors.supervisor import supervise
from adapters.in_memory.chat import MemoryChat
from adapters.in_memory.store import MemoryStore
from adapters.replay.chat_log import LoggedMessage
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo, Sender
from models.errors import GuildmateError
from models.moment import DAY
from models.reading.reading import Reading
from models.settings.guild_settings import GuildSettings, SettingsFile
from models.work import Completion, ModelRequest, ReadRequest, ReplyRequest

REPLAY_ID = 1  # of its guild, and of its channel
# Nothing new happens this far into a silence, and one wrong date must not cost years of timers.
LONGEST_SILENCE_PLAYED = 7 * DAY


class NoModel:
    """Answers at once with a placeholder, so that the decisions can be seen without a GGUF."""

    def start(self, notify: Callable[[ModelEvent], None]) -> None:
        self._notify = notify
        notify(ModelReady("none", None, 1, 1))

    def submit(self, job_id: int, request: ModelRequest) -> None:
        is_read = isinstance(request, ReadRequest)
        self._notify(JobDone(job_id, Reading() if is_read else Completion(f"#{job_id}")))

    def cancel(self, job_id: int) -> None:
        pass

    def read_ahead(self, request: ReplyRequest) -> None:
        pass

    def forget(self, conversation: str) -> None:
        pass

    def stop(self) -> None:
        pass


class Player(InlineRuntime):
    """Holds the clock still while the model works."""

    def __init__(self, file: SettingsFile, models: Models, seed: int) -> None:
        super().__init__(start=0)
        self.now = self.clock.now
        self._file, self._seed = file, seed
        self._supervised = supervise(self, route_table(models, on_state=self._on_model), _reraise)
        self._failure: str | None = None

    def play(self, log: Iterator[LoggedMessage], show: Callable[[GuildOutcome], object]) -> None:
        """`show` is called between the actors' turns, so that what it raises ends the replay."""
        first, guilds = next(log), self._supervised.guilds
        self.clock.time = first.time
        settings = self._file.resolve(REPLAY_ID, {})
        name = settings.persona.name
        chat = MemoryChat(self.clock, name)
        self._show, self._unshown = show, list[GuildOutcome]()
        ports = GuildPorts(
            GuildKind.SANDBOX,
            chat,
            MemoryStore(),
            self._unshown.append,
            self._file,
            seed=self._seed,
        )
        guilds.admit(
            GuildInfo(REPLAY_ID, "Replay", name, {REPLAY_ID: ChannelInfo("replay")}), ports
        )
        try:
            self.settle()
            for logged in itertools.chain([first], log):
                self.advance_to(min(logged.time, self.clock.time + LONGEST_SILENCE_PLAYED))
                self.clock.time = logged.time
                message = _chat_message(logged, chat, settings)
                chat.add(message)
                guilds.route(REPLAY_ID, MessagePosted(message))
                self.settle()
            self._finish_what_waits()
        finally:
            for host in self._supervised.models.hosts:
                host.model.stop()

    def settle(self) -> None:
        super().settle()
        for outcome in self._unshown:
            self._show(outcome)
        self._unshown.clear()

    def expects_mail(self) -> bool:
        if self._failure:
            raise GuildmateError(self._failure)
        return any(host.workload.owes_mail for host in self._supervised.models.hosts)

    def _finish_what_waits(self) -> None:
        """The log may end on a line that is waiting for its next piece."""
        idle: list[Answer] = []
        self._supervised.guilds.route(REPLAY_ID, Ask(AwaitIdle(), idle.append))
        self.settle()
        while not idle and (due := self.clock.alarms.soonest()) is not None:
            self.advance_to(due)

    def _on_model(self, role: str, state: object) -> None:
        if isinstance(state, ModelDied):
            self._failure = state.reason


def _reraise(crash: Crash) -> None:
    raise crash.error


def replay_file(file: SettingsFile, guild_id: int | None) -> SettingsFile:
    """The operator's settings for that guild, applied to the log's one channel."""
    own = {
        "channels": [REPLAY_ID],
        "react_only_channels": [],
        "talk_only_channels": [],
        "silent_channels": [],
        "channel_settings": {},
        "feeds": [],
        "pictures": False,
        "shadow": False,
    }
    return SettingsFile(file.defaults, {REPLAY_ID: {**file.guilds.get(guild_id or 0, {}), **own}})


def _sender(logged: LoggedMessage, settings: GuildSettings) -> Sender:
    """An export shows a webhook as a bot with the webhook's id."""
    if logged.author_id in settings.bridges:
        return Sender.WEBHOOK
    return Sender.BOT if logged.is_bot else Sender.PERSON


def _chat_message(logged: LoggedMessage, chat: MemoryChat, settings: GuildSettings) -> ChatMessage:
    bot_name = settings.persona.name
    to_bot = [name.casefold() == bot_name.casefold() for _, name in logged.mentions]
    quoted = chat.find(logged.reply_to) if logged.reply_to is not None else None
    return ChatMessage(
        id=logged.id,
        channel_id=REPLAY_ID,
        author_id=logged.author_id,
        author=logged.author,
        text=logged.text.strip(),
        time=logged.time,
        sender=_sender(logged, settings),
        role_ids=logged.role_ids,
        mentions_me=any(to_bot),
        mentions_others=not all(to_bot),
        # Without its own quote, or a long thread of Replies would keep every message alive.
        quoted=quoted and replace(quoted, quoted=None),
    )
