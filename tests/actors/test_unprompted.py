import math

import pytest

from actors import requests
from actors.events import PresenceChanged
from actors.inference.jobs import Priority, Terms
from models.chat.messages import Presence
from models.guild.moods import WAKING
from models.moment import DAY, HOUR, MINUTE
from models.speaking.posts import Post
from models.why_not import Failure
from models.work import ReadRequest, ReplyKind
from tests.world import MEMBERS, World

PEOPLE = list(MEMBERS)


def chat(world, count, every):
    for number in range(count):
        world.post(PEOPLE[number % 4], f"remark {number}")
        world.wait(every)


def post(number, published=None):
    return Post(f"key{number}", f"Title {number}", f"https://example.org/{number}", published)


def come_online(world, name):
    for online in (False, True):
        world.route(PresenceChanged(Presence(MEMBERS[name], online, None)))


@pytest.fixture
def world(world):
    world.set(chattiness=12)
    world.ask(requests.SetMood("bubbly"))
    return world


@pytest.mark.parametrize("mood", [mood.name for mood in WAKING])
def test_every_waking_mood_can_join_a_lively_talk(world, mood):
    world.ask(requests.SetMood(mood))
    world.wait(10 * MINUTE)
    chat(world, 20, every=10)
    assert world.spoken(action="join_conversation", reason="momentum")


def test_it_joins_a_slow_talk_once_many_messages_have_passed(world):
    chat(world, 24, every=3.5 * MINUTE)
    assert world.spoken()[0]["reason"] == "fomo"


def test_the_mood_reaches_the_prompt(world):
    world.ping("ana", "hello")
    world.ask(requests.SetMood("shy"))
    world.ping("ben", "good day")
    assert ["bubbly" in each.note for each in world.model.prompts] == [True, False]


def test_a_lively_mood_speaks_more_often_than_a_shy_one():
    def spoken(mood):
        with World(chattiness=12) as world:
            world.ask(requests.SetMood(mood))
            chat(world, 1500, every=2 * MINUTE)
            return len(world.spoken())

    assert spoken("bubbly") > 1.3 * spoken("shy")


@pytest.mark.parametrize("seed", range(30))
def test_a_greeting_after_a_long_silence_gets_an_answer_to_it(seed):
    with World(seed, chattiness=12, rotate_moods=True) as world:
        world.post("ben", "night all")
        world.wait((4 + seed / 3) * HOUR)
        before = len(world.chat.sent)
        greeting = world.post("ana", "Hey everyone, how's it going?")
        assert [sent.reply_to for sent in world.chat.sent[before:]] == [greeting.id]
        assert world.model.prompts[-1].kind is ReplyKind.ANSWER
        assert world.model.last_history[-1] == greeting.text


def test_a_timer_just_after_a_reply_does_not_answer_that_message_again(world):
    world.set(chattiness=0)
    world.wait(10 * MINUTE)
    chat(world, 30, every=1)
    message = world.ping("ana", "what do you think?")
    world.set(chattiness=200)
    world.wait(20 * MINUTE)
    assert [sent.reply_to for sent in world.chat.sent] == [message.id]


def test_the_conversation_check_joins_a_talk_that_no_message_could(world):
    world.set(chattiness=0)
    world.wait(10 * MINUTE)
    chat(world, 30, every=1)
    last = world.post("ana", "so that is the plan")
    world.set(chattiness=12)
    world.wait(3 * MINUTE)
    assert world.spoken(trigger="timer", action="join_conversation", message_id=str(last.id))


def test_a_silent_channel_gets_one_opener_however_long_it_stays_silent(world):
    world.wait(12 * HOUR)
    world.restart()
    world.wait(5 * DAY)
    assert [event["action"] for event in world.spoken()] == ["general"]


def test_it_makes_no_small_talk_while_the_model_is_swamped(world):
    world.wait(10 * MINUTE)
    world.reader.holding = True
    for owner in range(400):
        terms = Terms(owner, Priority.CHATTER, world.clock.now(), math.inf)
        world.models.read(ReadRequest("hi"), terms, repr)
    chat(world, 30, every=1)
    assert world.events("decision", action="none", reason="overloaded")
    assert world.ask(requests.GetStatus()).status.budget_left == 12


def test_openers_vary(world):
    for _ in range(15):
        world.ask(requests.SpeakNow())
    assert len({prompt.subject for prompt in world.model.prompts}) == 15


def test_a_sticker_after_a_silence_gets_nothing(world):
    world.set(chattiness=0, reaction_probability=1)
    world.wait(6 * HOUR)
    world.set(chattiness=12)
    world.post("ana", "")
    assert world.model.requests == []


def test_a_restart_after_a_quiet_night_brings_no_burst(world):
    world.post("ana", "good night")
    world.restart(after=9 * HOUR)
    chat(world, 3, every=2)
    world.wait(HOUR)
    assert world.sent_in() == []


def test_it_backs_off_when_ignored():
    def joins(taken_up):
        with World(chattiness=12) as world:
            for _ in range(400):
                before = len(world.log)
                chat(world, 4, every=MINUTE)
                if taken_up and any(
                    e.get("action") == "join_conversation" for e in world.log[before:]
                ):
                    world.ping("ana", "what do you say?")
            return len(world.spoken(action="join_conversation"))

    assert joins(taken_up=True) > 1.5 * joins(taken_up=False) > 0


def test_a_regular_is_greeted_once_a_day_by_name(world):
    world.set(chattiness=200)
    world.post("ana", "see you")
    for _ in range(10):
        world.wait(65 * MINUTE)
        world.ping("ben", f"still here at {world.clock.now()}")
        come_online(world, "ana")
    [greeting] = [prompt for prompt in world.model.prompts if prompt.kind is ReplyKind.GREET]
    assert greeting.subject == "ana came online"
    assert len(world.spoken(action="engage_user", trigger="presence")) == 1


def test_starting_a_game_is_news_but_a_new_avatar_is_not(world):
    world.post("ana", "hello")
    world.wait(10 * MINUTE)
    world.route(PresenceChanged(Presence(MEMBERS["ana"], True, None)))
    assert world.events("decision", trigger="presence") == []
    world.route(PresenceChanged(Presence(MEMBERS["ana"], True, "playing Celeste")))
    assert world.model.prompts[-1].subject == "ana started playing Celeste"


@pytest.mark.parametrize("why", ["never talked", "opted out", "talked long ago", "switched off"])
def test_some_members_are_never_greeted(world, why):
    if why != "never talked":
        world.post("ana", "hello")
    if why == "opted out":
        world.ask(requests.SetOptOut(MEMBERS["ana"], True))
    world.set(engage_members=why != "switched off", chattiness=0)
    world.wait(4 * DAY if why == "talked long ago" else 10 * MINUTE)
    world.set(chattiness=12)
    for _ in range(10):
        come_online(world, "ana")
    assert world.spoken() == []


class TestFeeds:
    @pytest.fixture
    def world(self, world):
        world.feeds["news"] = [post(2), post(1)]
        world.set(feeds=["news"], chattiness=200)
        return world

    def shares(self, world, hours=6):
        for _ in range(hours):
            world.ping("ana", f"it is {world.clock.now()}")
            world.wait(65 * MINUTE)
        return [sent.text.split("\n")[-1] for sent in world.sent_in() if "https" in sent.text]

    def test_the_backlog_is_never_shared(self, world):
        assert self.shares(world) == []

    def test_of_several_new_posts_only_the_newest_is_shared_with_a_line(self, world):
        now = world.clock.now()
        world.feeds["news"][:0] = [post(5, now), post(4, now - 1), post(3, now - 2)]
        assert self.shares(world) == ["https://example.org/5"]
        assert [p.subject for p in world.model.prompts if p.kind is ReplyKind.SHARE] == ["Title 5"]

    def test_a_post_is_not_shared_again_after_a_restart(self, world):
        world.feeds["news"].insert(0, post(3))
        self.shares(world)
        world.restart()
        assert self.shares(world) == ["https://example.org/3"]

    def test_an_old_post_that_resurfaces_is_not_news(self, world):
        world.feeds["news"].append(post(0, world.clock.now() - 30 * DAY))
        assert self.shares(world) == []

    def test_a_channel_it_may_not_write_in_costs_neither_budget_nor_the_post(self, world):
        world.chat.obstacles["send"] = Failure("missing_permission", "")
        world.feeds["news"].insert(0, post(3))
        world.wait(6 * HOUR)
        assert world.ask(requests.SharePost()).refusal == "missing_permission"
        assert world.ask(requests.GetStatus()).status.budget_left == 200
        world.chat.obstacles.clear()
        assert self.shares(world) == ["https://example.org/3"]

    def test_an_admin_gets_each_post_once(self, world):
        answers = [world.ask(requests.SharePost()) for _ in range(3)]
        assert [answer.refusal for answer in answers] == [None, None, "no_post"]
        assert len(set(self.shares(world))) == 2
