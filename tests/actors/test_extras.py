"""What a message holds beside its words, and what members are called."""

from dataclasses import replace

import pytest

from actors import events, requests
from models.chat.messages import Presence, Sender
from tests.world import FORUM, MEMBERS

PREVIEW = "[link preview: Leek soup]"
THREAD = 555


def set_extras(world, message, extras):
    world.chat.messages[message.id] = changed = replace(message, extras=extras)
    world.route(events.MessageEdited(changed))


def ask(world, text="what is that?", author="ben", **fields):
    world.ping(author, text, **fields)
    world.wait(15)
    return repr(world.model.prompts[-1])


def test_a_message_with_only_extras_is_context_and_is_not_answered(world):
    ask(world, "hello")
    world.post("ana", "", extras="[forwarded: the ferry is late]")
    assert "the ferry is late" in ask(world)
    assert len(world.chat.sent) == 2


def test_a_preview_restarts_and_erases_nothing(world):
    world.model.holding = True
    link = world.ping("ana", "https://example.org/soup")
    world.wait(5)
    set_extras(world, link, PREVIEW)
    world.release_model()
    assert len(world.model.prompts) == len(world.chat.sent) == 1
    set_extras(world, link, f"{PREVIEW} [link preview: Bread]")
    prompt = ask(world)
    assert PREVIEW in prompt
    assert world.chat.sent[0].text in prompt
    assert world.model.forgotten == []


def test_a_preview_that_arrives_before_the_writing_is_in_the_prompt(world):
    world.reader.holding = True
    set_extras(world, world.ping("ana", "https://example.org/soup"), PREVIEW)
    world.release_model()
    world.wait(10)
    assert world.model.last_history == [f"https://example.org/soup {PREVIEW}"]


@pytest.mark.parametrize("text", ["look", "never mind"])
def test_extras_that_are_removed_leave_the_reply_being_written(world, text):
    world.model.holding = True
    link = world.ping("ana", "look", extras=PREVIEW)
    world.wait(5)
    set_extras(world, replace(link, text=text), "")
    world.release_model()
    world.wait(10)
    assert world.model.last_history == [text]
    assert len(world.chat.sent) == 1


@pytest.mark.parametrize("cause", ["opt-out", "deletion"])
def test_a_blanked_quote_loses_its_extras_and_no_update_brings_them_back(world, cause):
    poll = world.post("ana", "", extras="[poll: secret?]")
    world.reader.holding = True
    world.ping("ben", "which one?", quoted=poll)
    if cause == "deletion":
        world.delete(poll)
    else:
        world.ask(requests.SetOptOut(MEMBERS["ana"], True))
        set_extras(world, replace(poll, text="secret"), "[poll: secret?]")
    world.release_model()
    world.wait(10)
    assert "secret" not in repr(world.model.prompts[-1])


@pytest.mark.parametrize("how", ["overheard", "mention", "later", "fetched", "title"])
def test_danger_in_extras_never_reaches_the_chat_model(world, how):
    words = "[forwarded: I want to kill myself]"
    if how == "later":
        set_extras(world, world.post("ana", "look"), words)
    elif how == "fetched":
        world.earlier("ana", "look", extras=words)
    elif how == "title":
        world.ping("ana", "look", thread_title=words)
    else:
        world.post("ana", "look", extras=words, mentions_me=how == "mention")
    ask(world)
    assert "myself" not in repr(world.model.prompts)


def test_another_bots_message_is_read_only_when_it_is_replied_to(world):
    card = world.post("dee", "today", extras="[embed: rain at noon]", sender=Sender.BOT)
    assert "rain at noon" not in ask(world, "hello")
    assert "rain at noon" in ask(world, quoted=card)


def test_a_threads_title_is_shown_however_long_the_thread(world):
    place = {"channel": THREAD, "parent_id": FORUM, "thread_title": "Flat bread"}
    for round_ in range(4):
        for number in range(20):
            world.post("ana", f"line {number}", **place)
        assert 1 <= ask(world, f"question {round_}", **place).count("Flat bread") <= 2


def test_a_member_who_was_only_in_the_history_takes_their_live_name(world):
    ana = MEMBERS["ana"]
    world.earlier("ana", "first")
    world.earlier("cai", "hi @ana, and @anabel", mentioned=((ana, "ana"),))
    ask(world, "hello")
    world.route(events.MessagePosted(replace(world.earlier("ana", "second"), author="Annie")))
    ask(world)
    history = world.model.prompts[-1].history
    assert [line.speaker for line in history if line.text in ("first", "second")] == ["Annie"] * 2
    assert "hi @Annie, and @anabel" in world.model.last_history


@pytest.mark.parametrize(("began", "news"), [(None, False), (-600, False), (300, True)])
def test_a_game_first_heard_of_is_news_only_if_it_began_after_they_talked(world, began, news):
    since = began and world.clock.now() + began
    world.post("ana", "hello")
    world.wait(600)
    world.route(events.PresenceChanged(Presence(MEMBERS["ana"], True, "playing Chess", since)))
    assert bool(world.events("decision", trigger="presence")) is news
