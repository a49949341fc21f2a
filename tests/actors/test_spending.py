"""The budget and feed posts are reserved when it decides, and spent only on delivery."""

import pytest

from actors import requests
from actors.inference.port import ModelDied
from actors.ports import NO_ANSWER
from models.moment import DAY, HOUR, MINUTE
from models.speaking.posts import Post
from models.why_not import Failure
from tests.world import FORUM, GENERAL, GUILD, SIDE, World

POST = Post("key", "A title", "https://example.org/post", None)
REFUSED = Failure("automod", "Blocked.")


@pytest.fixture
def world():
    with World(chattiness=12) as world:
        world.feeds["news"] = []
        world.set(feeds=["news"], channels=[GENERAL, SIDE, FORUM])
        world.feeds["news"].append(POST)
        yield world


def budget_left(world):
    return world.ask(requests.GetStatus()).status.budget_left


def shares(world):
    return [sent for sent in world.chat.sent if POST.link in sent.text]


def refuse_sends(world):
    world.chat.send_failures += [REFUSED] * 100
    return world.chat.send_failures.clear


def shadow(world):
    world.set(shadow=True)
    return lambda: world.set(shadow=False)


def model_down(world):
    start = world.model.start
    world.model.start = lambda notify: notify(ModelDied("no memory"))
    world.model.notify(ModelDied("killed"))
    return lambda: setattr(world.model, "start", start)


@pytest.mark.parametrize("hinder", [refuse_sends, shadow, model_down])
def test_a_share_that_is_not_delivered_spends_nothing(world, hinder):
    mend = hinder(world)
    world.wait(HOUR)
    assert world.events("decision", action="share_post")
    assert world.chat.sent == []
    mend()
    assert budget_left(world) == 12
    world.wait(40 * MINUTE)
    assert (len(shares(world)), budget_left(world)) == (1, 11)


def test_shadow_mode_shows_the_real_restraint_and_stores_none_of_it(world):
    world.set(shadow=True)
    world.wait(DAY)
    assert len(world.spoken(action="share_post", shadow=True)) == 1
    assert budget_left(world) < 12
    assert not any(key in world.store.load(GUILD) for key in ("unprompted", "shared_posts"))


def test_a_post_that_is_being_written_about_is_not_shared_elsewhere(world):
    world.model.holding = True
    world.ask(requests.SharePost(GENERAL))
    assert world.ask(requests.SharePost(SIDE)).refusal == "no_post"
    world.release_model()
    assert len(shares(world)) == 1


def test_a_share_that_may_have_arrived_is_not_made_again(world):
    world.chat.send_failures.append(NO_ANSWER)
    assert world.ask(requests.SharePost(GENERAL)).refusal == "no_answer"
    assert world.ask(requests.SharePost(GENERAL)).refusal == "no_post"


def test_after_a_failure_it_does_not_try_again_with_every_message(world):
    world.set(feeds=[])
    refuse_sends(world)
    world.wait(10 * MINUTE)
    for number in range(120):
        world.post("ana", f"line {number}")
        world.wait(2)
    assert len(world.events("message.failed")) == 1


def test_a_new_thread_does_not_end_a_long_silence(world):
    world.set(feeds=[], channels=[FORUM])
    world.wait(DAY)
    for thread in range(501, 511):
        world.post("ana", "a new post", thread, parent_id=FORUM, thread_created=world.clock.now())
        world.wait(2 * HOUR)
    assert world.sent_in(501) == []
    assert budget_left(world) == 12
    world.post("ben", "anyone still here?", 501, parent_id=FORUM)
    assert len(world.sent_in(501)) == 1
