"""More work than the model can do, and a chat that does not answer."""

import itertools
from collections import Counter
from statistics import median

import pytest

from actors import events, requests
from actors.guild.reply_queue import SECONDS_TO_REPLY
from actors.guild.tasks import SECONDS_TO_FETCH, SECONDS_TO_POST
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo
from models.moment import HOUR, MINUTE
from tests.fakes import reading
from tests.slow_model import SlowModel
from tests.world import ELSEWHERE, FORUM, GENERAL, SIDE, World


class Crowd:
    """Servers with one channel each, in which every message is from another member."""

    def __init__(self, world, servers):
        self.world, self.ids = world, range(1001, 1001 + servers)
        for id_ in self.ids:
            world.guilds.admit(GuildInfo(id_, "", "Miku", {id_: ChannelInfo("")}), world.ports)
            world.ask(requests.ChangeSettings({"channels": [id_]}), id_)

    def post(self, server, mention):
        world, id_ = self.world, next(self.world.chat.ids)
        message = ChatMessage(
            id_, server, id_, "", f"{id_}", world.clock.now(), mentions_me=mention
        )
        world.chat.messages[id_] = message
        world.route(events.MessagePosted(message), server)


def work_for(world, model, seconds, tick=1):
    for _ in range(round(seconds / tick)):
        world.wait(tick)
        model.work(tick)
        world.runtime.settle()


def ages(world):
    return [sent.time - world.chat.messages[sent.reply_to].time for sent in world.chat.sent]


@pytest.mark.parametrize("one_by_one", [False, True], ids=["shared", "one by one"])
@pytest.mark.parametrize(
    ("servers", "seconds", "every"),
    [(1, 30, 10), (6, 30, 10), (40, 30, 10), (6, 60, 30), (40, 6, 2)],
)
def test_under_overload_it_delivers_near_capacity(servers, seconds, every, one_by_one):
    model = SlowModel(seconds, one_by_one)
    with World(model=model) as world:
        crowd = Crowd(world, servers)
        for server in itertools.islice(itertools.cycle(crowd.ids), int(HOUR // every)):
            crowd.post(server, mention=True)
            work_for(world, model, every)
    assert len(world.chat.sent) >= 0.85 * HOUR / seconds
    assert model.wasted <= 0.1 * HOUR
    assert max(ages(world)) <= SECONDS_TO_REPLY


def test_in_a_swamped_channel_the_newest_mentions_go_first():
    model = SlowModel(30)
    with World(model=model) as world:
        crowd = Crowd(world, 1)
        for _ in range(100):
            crowd.post(crowd.ids[0], mention=True)
            work_for(world, model, 10)
    assert median(ages(world)) <= 2.5 * model.seconds


def test_a_noisy_server_leaves_the_quiet_ones_their_share():
    model = SlowModel(10)
    with World(model=model) as world:
        crowd = Crowd(world, 4)
        noisy, *quiet = crowd.ids
        for step in range(600):
            crowd.post(noisy, mention=True)
            if step % 10 == 0:
                crowd.post(quiet[step // 10 % 3], mention=True)
            work_for(world, model, 3)
    answered = Counter(sent.channel_id for sent in world.chat.sent)
    assert [answered[each] for each in quiet] == pytest.approx([20] * 3, abs=1)
    assert answered.total() >= 0.85 * 180


@pytest.mark.parametrize("servers", [1, 30])
def test_a_slow_reader_still_gives_reactions_near_capacity_and_to_new_messages(servers):
    reader = SlowModel(0.5, one_by_one=True)
    with World(reader=reader, reaction_probability=1) as world:
        crowd = Crowd(world, servers)
        for server in itertools.islice(itertools.cycle(crowd.ids), 1200):
            for _ in range(3):
                crowd.post(server, mention=False)
            work_for(world, reader, 0.5, tick=0.5)
    reacted = world.events("reaction.added")
    assert len(reacted) >= 0.85 * 1200
    assert median(event["latency_ms"] for event in reacted) <= 20_000


def test_one_very_slow_reply_does_not_silence_the_model():
    model = SlowModel(1000)
    with World(model=model) as world:
        world.ping("ana", "a hard one")
        work_for(world, model, 200)
        model.seconds = 2
        easy = world.ping("ben", "an easy one")
        work_for(world, model, 3)
    assert [sent.reply_to for sent in world.chat.sent] == [easy.id]


def test_no_server_takes_every_slot(world):
    world.model.holding = True
    for thread in range(501, 507):
        world.ping("ana", f"question {thread}", thread, parent_id=FORUM)
    world.ping("ben", "and over here?", ELSEWHERE)
    assert len(world.model.held) == world.model.reply_slots
    assert world.model.last_history == ["and over here?"]


def test_a_waiting_mentions_deadline_runs_from_its_posting():
    model = SlowModel(100)
    with World(model=model) as world:
        for name in ("ana", "ben", "cai", "dee"):
            world.ping(name, f"a question from {name}")
        work_for(world, model, 10 * MINUTE)
    assert ages(world) == [100]
    assert model.wasted == 0


@pytest.mark.parametrize("channel", [GENERAL, SIDE])
class TestInAnyChannel:
    def test_the_same_mention_four_times_gets_one_reply(self, world, channel):
        for _ in range(4):
            world.ping("ana", "hello there", channel)
            world.wait(2)
        assert len(world.chat.sent) == 1

    def test_it_does_not_post_the_same_reply_twice(self, world, channel):
        world.model.replies += ["Hello to you!"] * 20
        for _ in range(4):
            world.ping("ana", "hello there", channel)
            world.wait(30)
        texts = [sent.text for sent in world.chat.sent]
        assert texts[0] == "Hello to you!" and len(set(texts)) == len(texts)

    @pytest.mark.parametrize(
        "texts",
        [("@Miku 🎉", "@Miku 😭"), [f"can you tell me what the capital of {x} is" for x in "AB"]],
    )
    def test_two_mentions_that_differ_a_little_are_both_answered(self, world, channel, texts):
        for name, text in zip(("ana", "ben"), texts, strict=True):
            world.ping(name, text, channel)
        assert len(world.chat.sent) == 2


class TestWhenTheChatNeverAnswers:
    def test_a_send_frees_its_channel(self, world):
        world.chat.holding = {"send"}
        world.ping("ana", "hello")
        world.chat.holding = set()
        later = world.ping("ben", "anyone?")
        world.wait(SECONDS_TO_POST + 1)
        assert world.events("message.failed", reason="no_answer")
        assert ([sent.reply_to for sent in world.chat.sent], world.chat.typing_in) == (
            [later.id],
            set(),
        )

    def test_a_reply_goes_on_without_the_history(self, world):
        world.chat.holding = {"read"}
        world.ping("ana", "hello")
        world.wait(SECONDS_TO_FETCH + 1)
        assert (len(world.chat.sent), world.chat.typing_in) == (1, set())

    @pytest.mark.parametrize(
        ("use", "command"),
        [("read", requests.React()), ("react", requests.React()), ("send", requests.SpeakNow())],
    )
    def test_a_waiting_command_is_answered(self, world, use, command):
        world.earlier("ana", "good news")
        world.chat.holding, answers = {use}, []
        world.route(requests.Ask(command, answers.append))
        world.wait(2 * MINUTE)
        assert [answer.refusal for answer in answers] == ["no_answer"]


def test_a_mention_waits_only_briefly_for_its_authors_unread_chatter(world):
    world.reader.holding = True
    world.reader.readings["hello"] = reading("greeting")
    world.post("ana", "some chatter")
    mention = world.ping("ana", "hello")
    world.reader.finish(max(world.reader.held))
    world.wait(4)
    assert world.chat.sent == []
    world.wait(2)
    assert [sent.reply_to for sent in world.chat.sent] == [mention.id]


def test_a_subscriber_that_raises_crashes_nothing(world):
    with world.subscribers.subscribed(lambda news: 1 / 0):
        world.ping("ana", "hello")
    assert len(world.spoken()) == 1
    assert not world.events("actor.crashed")
    assert world.events("subscriber.failed")
    world.expects_crashes = True
