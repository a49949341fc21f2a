"""What it joins in on, by the real reader's readings."""

import pytest

from actors import requests
from adapters.llm.factory import open_reader
from adapters.llm.options import ModelOptions
from models.moment import HOUR, MINUTE
from tests.adapters.llm.driver import Driver
from tests.fakes import reading
from tests.world import MEMBERS


@pytest.fixture(scope="module")
def reader():
    with Driver(open_reader(ModelOptions())) as driver:
        yield driver


def say_into_a_silence(world, reader, text):
    (world.reader.readings[text],) = reader.read(text)
    world.wait(4 * HOUR)
    world.set(chattiness=12)
    return world.post("ana", text)


@pytest.mark.parametrize(
    "text",
    [
        "I passed my driving test!",
        "finally finished the scarf I was knitting",
        "aprobé el examen!",
        "anyone here like jazz",
        "any plans for the weekend?",
        "Hey everyone, how's it going?",
        "good morning all",
    ],
)
def test_it_joins_where_it_has_something_to_offer(world, reader, text):
    message = say_into_a_silence(world, reader, text)
    assert [sent.reply_to for sent in world.chat.sent] == [message.id]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("does anyone know why my build fails", "not_its_place"),
        ("my dog died this morning", "not_its_place"),
        ("you're an idiot", "not_its_place"),
        ("so basically", "nothing_to_add"),
        ("did you push the branch?", "nothing_to_add"),
        ("the config was moved to the main repository", "nothing_to_add"),
    ],
)
def test_it_leaves_the_rest_alone_and_says_why(world, reader, text, reason):
    say_into_a_silence(world, reader, text)
    assert world.chat.sent == []
    assert world.events("decision", trigger="message", action="none", reason=reason)


@pytest.mark.parametrize(
    ("before", "last", "joins"),
    [
        ("joy", "good_news", True),
        ("joy", "plain", False),
        ("joy", "scam", False),
        ("sadness", "good_news", False),
        ("hostility", "good_news", False),
        ("problem", "good_news", False),
    ],
)
def test_the_timer_judges_its_target_and_the_lines_before(world, before, last, joins):
    world.ask(requests.SetMood("bubbly"))
    world.reader.readings = {"before": reading(before), "the last line": reading(last)}
    world.wait(10 * MINUTE)
    for number in range(30):
        world.post(list(MEMBERS)[number % 4], f"remark {number}")
    for text in ("before", "in between", "the last line"):
        world.post("ana", text)
    world.set(chattiness=12)
    world.wait(3 * MINUTE)
    assert len(world.spoken(trigger="timer", action="join_conversation")) == joins


def test_in_lively_talk_a_silence_names_the_rule_that_held_it_back(world):
    world.ping("ana", "hello")
    for number in range(30):
        world.post("ben", f"remark {number}")
    assert "waits at least 5 minutes" in world.events("decision", action="none")[-1]["detail"]
