"""The real actors on a virtual clock, with models and a chat that a test can steer."""

import itertools
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from actors import events
from actors.inference.port import JobDone, ModelReady
from actors.inference.router import Models, route_table
from actors.ports import Venue
from actors.requests import Ask, ChangeSettings
from actors.supervisor import GuildAvailable, Supervisor
from adapters.in_memory.store import MemoryStore
from adapters.logs import event_log
from adapters.replay.virtual import InlineRuntime
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo, Sender
from models.reading.reading import Reading
from models.settings.guild_settings import SettingsFile
from models.work import Completion, ReadRequest

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC).timestamp()
GUILD, OTHER_GUILD = 100, 200
GENERAL, SIDE, FORUM, ELSEWHERE = 101, 102, 103, 201
MEMBERS = {"ana": 11, "ben": 12, "cai": 13, "dee": 14}


def reading(feeling="good_news", worth=0.9, danger=0):
    return Reading({feeling: 1}, worth=worth, danger=danger, embedding=b"by the reader")


class ScriptedModel:
    """Answers at once unless `holding`; `replies` are used up first, and `readings` go by text."""

    def __init__(self):
        self.requests, self.replies, self.forgotten = [], [], []
        self.held, self.holding, self.starts = {}, False, 0
        self.readings, self.usual_reading = {}, reading()

    def start(self, notify):
        self.notify = notify
        self.starts += 1
        self.held.clear()
        notify(ModelReady("scripted", None, 16, 4))

    def submit(self, job_id, request):
        self.requests.append(request)
        self.held[job_id] = request
        if not self.holding:
            self.finish(job_id)

    def finish(self, job_id):
        if isinstance(request := self.held.pop(job_id), ReadRequest):
            self.notify(JobDone(job_id, self.readings.get(request.text, self.usual_reading)))
            return
        reply = self.replies.pop(0) if self.replies else f"Reply number{job_id}."
        self.notify(JobDone(job_id, Completion(reply) if isinstance(reply, str) else reply))

    def cancel(self, job_id):
        self.held.pop(job_id, None)

    def forget(self, conversation):
        self.forgotten.append(conversation)

    def stop(self):
        pass

    @property
    def prompts(self):
        return [each for each in self.requests if not isinstance(each, ReadRequest)]

    @property
    def last_history(self):
        return [line.text for line in self.prompts[-1].history]


@dataclass
class Sent:
    id: int
    channel_id: int
    text: str
    reply_to: int | None
    time: float


class RecordingChat:
    def __init__(self, clock):
        self.clock, self.ids = clock, itertools.count(1000)
        self.messages, self.reactions, self.sent, self.nicknames = {}, [], [], []
        self.typing_in, self.obstacles, self.react_failures = set(), {}, []

    def obstacle(self, place, use):
        return self.obstacles.get(use)

    def react(self, place, message_id, emoji, done):
        if self.react_failures:
            return done(self.react_failures.pop(0))
        self.reactions.append((message_id, emoji))
        self.messages[message_id] = replace(self.messages[message_id], reacted=True)
        return done(None)

    def send(self, place, text, reply_to, done):
        sent = Sent(next(self.ids), place.channel_id, text, reply_to, self.clock.now())
        self.sent.append(sent)
        own = ChatMessage(sent.id, place.channel_id, 1, "Miku", text, sent.time, Sender.SELF)
        self.messages[sent.id] = own
        done(sent.id)

    def history(self, place, limit, done):
        here = (m for m in reversed(self.messages.values()) if m.channel_id == place.channel_id)
        done(tuple(itertools.islice(here, limit)))

    def fetch(self, place, message_id, done):
        done((self.messages[message_id],))

    def link(self, place, message_id):
        return f"link/{place.guild_id}/{place.channel_id}/{message_id}"

    def typing(self, place, active):
        (self.typing_in.add if active else self.typing_in.discard)(place.channel_id)

    def rename(self, guild_id, nickname):
        self.nicknames.append(nickname)


class World:
    """Two guilds. Unless a test says otherwise it neither reacts nor speaks unprompted."""

    def __init__(self, seed=1, start=NOON, **settings):
        self.seed, self.log, self.feeds = seed, [], {}
        self.runtime = InlineRuntime(start)
        self.clock = self.runtime.clock
        self.model, self.chat, self.store = (
            ScriptedModel(),
            RecordingChat(self.clock),
            MemoryStore(),
        )
        self.reader = ScriptedModel()
        defaults = {
            "channels": [GENERAL, FORUM, ELSEWHERE],
            "reaction_probability": 0,
            "scheduled_reaction_probability": 0,
            "chattiness": 0,
            "rotate_moods": False,
        }
        self.file = SettingsFile(defaults | settings, feed_names=("news",))
        self._listening = event_log.listening(self.log.append)

    def __enter__(self):
        event_log.configure(self.clock.now)
        self._listening.__enter__()
        self._start()
        return self

    def __exit__(self, *error):
        self._listening.__exit__(*error)
        if error[0] is None and not getattr(self, "expects_crashes", False):
            assert not self.events("actor.crashed") + self.events("timer.failed")

    def _start(self):
        self.supervisor = self.runtime.start(
            Supervisor(self.runtime, _raise, route_table(Models(self.model, self.reader)))
        )
        self.venue = Venue(self.chat, self.store, self.file, self.feeds.get, seed=self.seed)
        channels = {
            GENERAL: ChannelInfo("general"),
            SIDE: ChannelInfo("side"),
            FORUM: ChannelInfo("forum", forum=True),
        }
        self.info = GuildInfo(GUILD, "One", "Miku", channels, {"blobcat": 77, "pog": 78})
        other = GuildInfo(OTHER_GUILD, "Two", "Miku", {ELSEWHERE: ChannelInfo("general")})
        for info in (self.info, other):
            self.supervisor.tell(GuildAvailable(info, self.venue))
        self.runtime.settle()

    def restart(self, after=0):
        self.runtime.stop(self.supervisor)
        self.runtime.settle()
        self.clock.time += after
        self._start()

    def route(self, event, guild=GUILD):
        self.supervisor.route(guild, event)
        self.runtime.settle()

    def earlier(self, author, text, channel=GENERAL, age=0, **fields):
        """A message that is only in the channel's history."""
        message_id, time = next(self.chat.ids), self.clock.now() - age
        message = ChatMessage(message_id, channel, MEMBERS[author], author, text, time, **fields)
        self.chat.messages[message.id] = message
        return message

    def post(self, author, text, channel=GENERAL, **fields):
        message = self.earlier(author, text, channel, **fields)
        self.route(events.MessagePosted(message), OTHER_GUILD if channel == ELSEWHERE else GUILD)
        return message

    def ping(self, author, text, channel=GENERAL, **fields):
        return self.post(author, text, channel, mentions_me=True, **fields)

    def edit(self, message, text):
        self.chat.messages[message.id] = edited = replace(message, text=text)
        self.route(events.MessageEdited(edited))

    def delete(self, message):
        del self.chat.messages[message.id]
        self.route(events.MessagesDeleted(message.channel_id, frozenset([message.id])))

    def ask(self, request, guild=GUILD):
        answers = []
        self.route(Ask(request, answers.append), guild)
        assert len(answers) <= 1
        return answers[0] if answers else None

    def set(self, **values):
        answer = self.ask(ChangeSettings(values))
        assert answer.refusal is None, answer.text

    def wait(self, seconds):
        self.runtime.advance_to(self.clock.now() + seconds)

    def release_model(self):
        for model in (self.reader, self.model):
            model.holding = False
            for job_id in list(model.held):
                model.finish(job_id)
            self.runtime.settle()

    def events(self, event, **fields):
        wanted = {"event": event, **fields}.items()
        return [line for line in self.log if wanted <= line.items()]

    def spoken(self, guild=GUILD, **fields):
        return self.events("message.sent", guild_id=str(guild), **fields)

    def sent_in(self, channel=GENERAL):
        return [sent for sent in self.chat.sent if sent.channel_id == channel]


def _raise(crash):
    raise crash.error
