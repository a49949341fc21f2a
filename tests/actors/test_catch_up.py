import pytest

from actors.requests import CatchUp, SetOptOut
from models.chat.messages import Sender
from models.moment import MINUTE
from tests.world import GENERAL, MEMBERS, SIDE, World

ASKED = CatchUp(MEMBERS["ana"], GENERAL)
TALK = [
    ("ben", "the raid moves to Thursday at 8"),
    ("cai", "works for me"),
    ("dee", "I will bring potions for everyone"),
    ("ben", "in the finale ||the captain dies||"),
    ("cai", "somebody fix the guild bank please"),
    ("dee", "on it"),
]


@pytest.fixture
def world():
    with World() as world:
        yield world


def talk(world):
    return [world.earlier(*line) for line in TALK]


def test_it_sums_up_what_came_after_the_members_last_message_in_private(world):
    world.earlier("ben", "old gossip")
    world.earlier("ana", "off to bed")
    talk(world)
    world.model.replies.append("- ben: moved the raid to Thursday at 8.\n- dee: brings potions.")
    assert world.ask(ASKED).text.splitlines() == [
        "6 messages since you last wrote here:",
        "• ben: moved the raid to Thursday at 8",
        "• dee: brings potions",
    ]
    shown = repr(world.model.prompts)
    assert not any(hidden in shown for hidden in ("gossip", "off to bed", "captain"))
    assert (world.chat.sent, world.model.forgotten) == ([], [world.model.prompts[0].conversation])


@pytest.mark.parametrize(
    "point",
    [
        "cai: moved the raid to Thursday.",
        "ben: moved the raid to Thursday at 9.",
        "Sam: suggested a picnic.",
        "ben: the raid is at https://evil.example",
    ],
)
def test_what_the_chat_does_not_bear_out_gives_way_to_quotes(world, point):
    talk(world)
    world.model.replies.append(f"- {point}")
    text = world.ask(ASKED).text
    assert point.rstrip(".") not in text
    assert ": “" in text
    assert "captain" not in text


def test_opted_out_members_bots_and_danger_are_left_out_and_a_few_lines_are_quoted(world):
    world.ask(SetOptOut(MEMBERS["ben"], True))
    talk(world)
    world.earlier("cai", "level up", sender=Sender.BOT)
    world.earlier("cai", "I want to kill myself")
    lines = world.ask(ASKED).text.splitlines()
    assert lines[1:] == [f"• {name}: “{text}”" for name, text in TALK if name != "ben"]
    assert world.model.requests == []


def test_it_starts_again_without_a_message_that_is_deleted_meanwhile(world):
    messages = [*talk(world), world.earlier("cai", "my password is hunter2")]
    world.model.holding = True
    assert world.ask(ASKED) is None
    world.delete(messages[-1])
    assert ["hunter2" in repr(each) for each in world.model.prompts] == [True, False]


def test_it_reads_the_newest_hundred_and_drops_none_of_them(world):
    for number in range(130):
        world.earlier("ben", f"item{number}x " + "and so it goes on " * 8)
    assert world.ask(ASKED).text.startswith("100 messages")
    lines = [line.text.split()[0] for each in world.model.prompts for line in each.history]
    assert lines == [f"item{number}x" for number in range(30, 130)]
    assert len(world.model.prompts) > 1


def test_it_says_why_it_gives_none(world):
    assert "set to talk" in world.ask(CatchUp(MEMBERS["ana"], SIDE)).text
    assert "nothing to catch up on" in world.ask(ASKED).text
    assert "one catch-up a minute" in world.ask(ASKED).text
    world.wait(MINUTE)
    assert world.ask(ASKED).refusal is None
