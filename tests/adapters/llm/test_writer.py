import numpy as np
import pytest

from models.replies.fitting import reply_room
from models.settings.persona import MIKU, Persona
from models.work import ReplyKind
from tests.adapters.llm.driver import chat
from tests.adapters.llm.families import random_model
from tests.adapters.llm.parts import Loaded, WatchedWriter


@pytest.fixture(scope="module")
def model():
    return Loaded(random_model("phi3"))


def lines(count, words="nothing much"):
    return [f"Ana: line {number} about {words}" for number in range(count)]


def test_no_conversation_is_affected_by_another_guilds_text(model):
    mine = chat(*lines(3), conversation="guild-a", seed=1)
    alone = WatchedWriter(model)
    alone.run(mine)

    shared = WatchedWriter(model)
    theirs = chat(*lines(6, "a secret"), conversation="guild-b")
    shared.run(theirs)
    shared.run(mine, theirs)

    assert "secret" not in model.text(shared.cache.get("guild-a").tokens)
    expected, actual = alone.draws[0][0][1], shared.draws[0][0][1]
    assert np.abs(actual - expected).max() < 0.05 * expected.std()


def test_another_conversation_shares_the_personas_tokens_and_none_of_a_members(model):
    writer = WatchedWriter(model)
    writer.run(chat(*lines(3), conversation="a"))
    writer.run(chat(*lines(3), conversation="b"))
    shared = model.text(writer.draws[0][0][0][: writer.reused])
    assert MIKU.description in shared and "Ana" not in shared


def test_a_forgotten_conversation_is_no_longer_read_ahead(model):
    writer = WatchedWriter(model)
    writer.read_ahead(chat(*lines(30)))
    for _ in range(8):
        list(writer.step(32))
    writer.forget("general")
    writer.finish(idle=True)
    assert writer.cache.get("general") is None


def test_a_forgotten_conversation_is_not_kept_even_by_a_reply_under_way(model):
    writer = WatchedWriter(model)
    writer.run(chat(*lines(3)))
    writer.add(9, chat(*lines(4)))
    list(writer.step(32))
    writer.forget("general")
    writer.finish(idle=True)
    assert writer.cache.get("general") is None


def test_an_opener_leaves_the_conversations_cache_alone(model):
    writer = WatchedWriter(model)
    writer.run(chat(*lines(3)))
    before = writer.cache.get("general")
    writer.run(chat(*lines(3), kind=ReplyKind.OPEN_TOPIC, subject="snacks"))
    assert writer.cache.get("general") is before


@pytest.mark.parametrize("capacity", [0, 1_000_000])
def test_the_cache_stays_within_its_memory_whatever_the_number_of_guilds(model, capacity):
    writer = WatchedWriter(model, cache_bytes=capacity)
    for guild in range(24):
        writer.run(chat(*lines(2), conversation=str(guild)))
        assert writer.cache.used_bytes <= capacity
    assert writer.cache.get("0") is None
    assert (writer.cache.get("23") is not None) == bool(capacity)


def test_a_cancelled_reply_frees_its_place_and_is_never_answered(model):
    writer = WatchedWriter(model)
    for job_id in range(6):
        writer.add(job_id, chat(*lines(5), conversation=str(job_id)))
    list(writer.step(32))
    writer.cancel(0)  # being read
    writer.cancel(5)  # still waiting
    assert sorted(writer.finish()) == [1, 2, 3, 4]


def test_what_was_read_ahead_costs_the_reply_nothing_and_is_not_read_twice(model):
    writer = WatchedWriter(model, cells=4096)
    writer.read_ahead(chat(*lines(20)))
    writer.finish(idle=True)
    writer.read_ahead(chat(*lines(20)))
    assert not writer.has_work
    writer.run(chat(*lines(21)))
    assert model.text(writer.draws[0][0][0][writer.reused :]).count("line ") == 1


def test_a_long_history_is_trimmed_oldest_first_and_keeps_the_trigger(model):
    writer = WatchedWriter(model)
    writer.run(chat(*lines(47, "words " * 40), "Bo: the trigger"))
    prompt = writer.draws[0][0][0]
    assert len(prompt) < 2048 * 0.6
    assert "line 46 " in model.text(prompt) and "the trigger" in model.text(prompt[-30:])
    assert "line 24 " not in model.text(prompt)
    assert MIKU.description in model.text(prompt)


def test_replies_too_large_to_share_the_context_take_turns(model):
    persona = Persona(name="Miku", description="Long story. " * 400)
    writer = WatchedWriter(model)
    texts = writer.run(*(chat("Ana: hi", conversation=name, persona=persona) for name in "abc"))
    assert len(texts) == 3


def test_a_persona_is_clipped_when_the_models_own_context_is_smaller():
    model = Loaded(random_model("phi3", context=512))
    writer = WatchedWriter(model)
    persona = Persona(name="Miku", description="Long story. " * 800)
    writer.run(chat("Ana: " + "長" * 3990 + "the end", persona=persona))
    prompt = writer.draws[0][0][0]
    assert len(prompt) + reply_room(512) <= 512
    assert "Long story." in model.text(prompt) and "Ana: 長" in model.text(prompt)
