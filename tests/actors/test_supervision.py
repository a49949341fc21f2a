import asyncio
import threading

import pykka
import pytest

from actors import requests
from actors.events import MessagePosted
from actors.guild.reaction_search import ReactionSearch
from actors.guilds import MAILBOX_LIMIT
from actors.inference.job_queue import QUEUE_LIMITS
from actors.inference.jobs import Priority, Terms
from actors.inference.port import ModelDied
from actors.inference.router import Models, route_table
from actors.outcomes import FloodSkimmed, GuildKind
from actors.ports import GuildPorts
from actors.runtime.threads import ThreadRuntime
from actors.supervisor import PARKED_FOR, supervise
from adapters.clock import SystemClock
from adapters.in_memory.store import MemoryStore
from adapters.logs import event_log
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo
from models.moment import HOUR, MINUTE
from models.why_not import WhyNot
from models.work import ReadRequest
from tests.fakes import RecordingChat, ScriptedModel
from tests.world import ELSEWHERE, GUILD, World


def test_a_guild_that_is_announced_again_keeps_its_actor(world):
    world.model.holding = True
    mention = world.ping("ana", "hello")
    world.guilds.admit(world.info, world.ports)
    world.release_model()
    assert [sent.reply_to for sent in world.chat.sent] == [mention.id]


def test_a_removed_guild_has_no_actor_no_timers_and_no_work(world):
    world.set(scheduled_reaction_probability=1)
    world.model.holding = True
    world.ping("ana", "hello")
    world.guilds.dismiss(GUILD)
    world.runtime.settle()
    before = len(world.log)
    world.wait(2 * HOUR)
    assert world.model.held == {}
    assert not [line for line in world.log[before:] if line.get("guild_id") == str(GUILD)]
    assert world.ask(requests.GetStatus()).refusal == "unknown_guild"


def test_unreadable_state_parks_that_guild_alone_and_is_not_overwritten(world):
    world.expects_crashes = True
    world.store.save(GUILD, '{"settings": 7}')
    world.restart()
    world.wait(MINUTE)
    assert world.ask(requests.Sleep()).refusal == "parked"
    assert world.store.load(GUILD) == '{"settings": 7}'
    assert len(world.events("actor.crashed")) == 5
    world.ping("ana", "hello", ELSEWHERE)
    assert len(world.chat.sent) == 1
    world.store.save(GUILD, '{"mood": "shy"}')
    world.wait(PARKED_FOR)
    assert world.ask(requests.GetStatus()).status.mood == "shy"


def test_a_job_that_raises_does_not_starve_the_others(monkeypatch):
    monkeypatch.setattr(ReactionSearch, "on_timer", lambda self: 1 / 0)
    with World(rotate_moods=True) as world:
        world.expects_crashes = True
        world.wait(2 * HOUR)
    assert len(world.events("timer.failed", guild_id=str(GUILD))) == 6
    assert len(world.events("mood.changed", guild_id=str(GUILD))) == 2


def test_a_hung_model_is_restarted_and_its_work_fails(world):
    world.model.holding = True
    world.ping("ana", "hello")
    world.wait(62)
    assert world.model.starts == 2
    assert world.events("message.failed", reason="model_down")


def test_a_model_that_keeps_dying_is_tried_less_and_less_often(world):
    world.model.start = lambda notify: notify(ModelDied("no memory"))
    world.model.notify(ModelDied("killed"))
    world.runtime.settle()
    world.wait(HOUR)
    delays = [event["retry_in_s"] for event in world.events("model.died")]
    assert delays == sorted(delays)
    assert (delays[0], delays[-1]) == (0.5, 300)


def test_the_models_queue_sheds_chatter_and_never_a_command(world):
    world.reader.holding = True
    outcomes = {Priority.CHATTER: [], Priority.COMMAND: []}
    for priority, done in outcomes.items():
        for owner in range(1000):
            terms = Terms(owner, priority, world.clock.now(), world.clock.now() + 30)
            world.models.read(ReadRequest("hi"), terms, done.append)
    world.runtime.settle()
    assert len(outcomes[Priority.CHATTER]) == 1000 - QUEUE_LIMITS[ReadRequest, Priority.CHATTER]
    world.release_model()
    assert sum(not isinstance(each, WhyNot) for each in outcomes[Priority.COMMAND]) == 1000


class TestOnThreads:
    @pytest.fixture(autouse=True)
    def supervisor(self):
        event_log.configure()
        clock = SystemClock()
        runtime = ThreadRuntime(clock)
        self.chat, self.clock = RecordingChat(clock), clock
        self.guilds = supervise(runtime, route_table(Models(ScriptedModel())), print).guilds
        self.published = []
        self.ports = GuildPorts(GuildKind.DISCORD, self.chat, MemoryStore(), self.published.append)
        for guild in (1, 2):
            info = GuildInfo(guild, "", "Miku", {guild * 10: ChannelInfo("general")})
            self.guilds.admit(info, self.ports)
        yield
        pykka.ActorRegistry.stop_all()
        clock.close()

    def ask(self, guild, request):
        answer = pykka.ThreadingFuture()
        self.guilds.route(guild, requests.Ask(request, answer.set))
        return answer.get(timeout=10)

    def mention(self, number, mention=True):
        message = ChatMessage(
            number, 10, number, "ana", "hi", self.clock.now(), mentions_me=mention
        )
        self.guilds.route(1, MessagePosted(message))

    @pytest.mark.parametrize("error", [ValueError, asyncio.CancelledError])
    def test_a_crashed_actor_comes_back_with_its_state_and_its_unread_mail(self, error):
        crashed = threading.Event()

        def crash(place, use):
            crashed.set()
            raise error

        self.ask(1, requests.SetMood("shy"))
        self.chat.obstacle = crash
        self.mention(1)
        assert crashed.wait(10)
        assert self.ask(1, requests.GetStatus()).status.mood == "shy"
        assert [self.guilds.summary(guild).restarts for guild in (1, 2)] == [1, 0]

    def test_a_request_to_an_actor_that_never_gets_started_is_answered(self):
        self.ports.store.save(3, "not JSON")
        self.guilds.admit(GuildInfo(3, "", "Miku", {}), self.ports)
        assert self.ask(3, requests.GetStatus()).refusal == "parked"

    def test_messages_that_a_flood_has_overtaken_are_only_answered_if_addressed(self):
        self.ask(1, requests.ChangeSettings({"channels": [10], "reaction_probability": 0}))
        stuck = threading.Event()
        self.guilds.route(1, requests.Ask(requests.GetStatus(), lambda _: stuck.wait(30)))
        for number in range(500):
            self.mention(number, mention=number == 7)
        stuck.set()
        self.ask(1, requests.AwaitIdle())
        assert [sent.reply_to for sent in self.chat.sent] == [7]
        [skimmed] = [
            each.outcome.count for each in self.published if isinstance(each.outcome, FloodSkimmed)
        ]
        assert 450 <= skimmed <= 455

    def test_a_full_mailbox_sheds_chatter_and_takes_commands(self):
        self.ask(1, requests.GetStatus())
        stuck = threading.Event()
        self.guilds.route(1, requests.Ask(requests.GetStatus(), lambda _: stuck.wait(30)))
        for number in range(2 * MAILBOX_LIMIT):
            self.mention(number, mention=False)
        summary = self.guilds.summary(1)
        assert summary.backlog <= MAILBOX_LIMIT <= summary.shed
        stuck.set()
        assert self.ask(1, requests.Sleep()).refusal is None
