"""The real actors on a virtual clock, with models and a chat that a test can steer."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from actors import events
from actors.inference.router import Models, route_table
from actors.outcomes import GuildKind
from actors.ports import GuildPorts
from actors.requests import Ask, ChangeSettings
from actors.runtime.inline import InlineRuntime
from actors.supervisor import supervise
from adapters.in_memory.store import MemoryStore
from adapters.logs import event_log
from adapters.logs.outcome_log import PEOPLES_TEXT, OutcomeLog
from adapters.subscribers import Subscribers
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo
from models.settings.guild_settings import SettingsFile
from tests.fakes import RecordingChat, ScriptedModel

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC).timestamp()
GUILD, OTHER_GUILD = 100, 200
GENERAL, SIDE, FORUM, ELSEWHERE = 101, 102, 103, 201
MEMBERS = {"ana": 11, "ben": 12, "cai": 13, "dee": 14}


class LogFile:
    """Takes the place of standard output."""

    def __init__(self, lines):
        self.write = lambda line: lines.append(json.loads(line))

    def flush(self):
        pass


class World:
    """Two guilds. Unless a test says otherwise it neither reacts nor speaks unprompted."""

    def __init__(
        self, seed=1, start=NOON, model=None, reader=None, vision=None, lore=None, **settings
    ):
        self.seed, self.log, self.feeds = seed, [], {}
        self.runtime = InlineRuntime(start)
        self.clock = self.runtime.clock
        self.model, self.reader = model or ScriptedModel(), reader or ScriptedModel()
        self.vision, self.lore_model = vision, lore
        self.chat, self.store = RecordingChat(self.clock), MemoryStore()
        defaults = {
            "channels": [GENERAL, FORUM, ELSEWHERE],
            "reaction_probability": 0,
            "scheduled_reaction_probability": 0,
            "chattiness": 0,
            "rotate_moods": False,
        }
        self.file = SettingsFile(defaults | settings, feed_names=("news",))
        self.subscribers, self.expects_crashes = Subscribers(), False

    def __enter__(self):
        event_log.configure(LogFile(self.log), self.subscribers, now=self.clock.now)
        self._listening = self.subscribers.subscribed(OutcomeLog(PEOPLES_TEXT))
        self._listening.__enter__()
        self._start()
        return self

    def __exit__(self, *error):
        self._listening.__exit__(*error)
        if error[0] is None and not self.expects_crashes:
            assert not self.events("actor.crashed") + self.events("timer.failed")
            assert not self.events("subscriber.failed")

    def _start(self):
        routes = route_table(
            Models(self.model, self.reader, vision=self.vision, lore=self.lore_model)
        )
        self.guilds, self.models, _, self._stop = supervise(self.runtime, routes, _raise)
        self.ports = GuildPorts(
            GuildKind.DISCORD,
            self.chat,
            self.store,
            self.subscribers.publish,
            self.file,
            self.feeds.get,
            self.seed,
        )
        channels = {
            GENERAL: ChannelInfo("general"),
            SIDE: ChannelInfo("side"),
            FORUM: ChannelInfo("forum", forum=True),
        }
        self.info = GuildInfo(GUILD, "One", "Miku", channels, {"blobcat": 77, "pog": 78})
        other = GuildInfo(OTHER_GUILD, "Two", "Miku", {ELSEWHERE: ChannelInfo("general")})
        for info in (self.info, other):
            self.guilds.admit(info, self.ports)
        self.runtime.settle()

    def restart(self, after=0):
        self._stop()
        self.runtime.settle()
        self.clock.time += after
        self._start()

    def route(self, event, guild=GUILD):
        self.guilds.route(guild, event)
        self.runtime.settle()

    def earlier(self, author, text, channel=GENERAL, age=0, **fields):
        """A message that is only in the channel's history."""
        message_id, time = next(self.chat.ids), self.clock.now() - age
        message = ChatMessage(
            message_id,
            channel,
            MEMBERS[author],
            author,
            text,
            time,
            clock_offset=self.chat.ahead,
            **fields,
        )
        self.chat.messages[message.id] = message
        return message

    def post(self, author, text, channel=GENERAL, **fields):
        message = self.earlier(author, text, channel, **fields)
        self.route(events.MessagePosted(message), OTHER_GUILD if channel == ELSEWHERE else GUILD)
        return message

    def ping(self, author, text, channel=GENERAL, **fields):
        return self.post(author, text, channel, mentions_me=True, **fields)

    def start_typing(self, author, channel=GENERAL):
        self.route(events.MemberTyping(channel, MEMBERS[author]))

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

    def release_chat(self):
        self.chat.holding.clear()
        for call in list(self.chat.held):
            self.chat.answer(call)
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
