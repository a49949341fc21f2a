"""A proxy bot deletes a member's message and posts it again by webhook."""

from dataclasses import replace

import pytest

from actors import events, requests
from actors.note_requests import ListNotes
from models.chat.messages import ChatMessage, Sender
from tests.world import GENERAL, MEMBERS, World

HOOK = 900


@pytest.fixture(params=["unlisted", "listed"])
def world(request):
    with World(bridges=[HOOK] if request.param == "listed" else []) as world:
        yield world


@pytest.fixture
def bridged():
    with World(bridges=[HOOK]) as world:
        yield world


def by_webhook(world, name, text, live=True, **fields):
    id_, now = next(world.chat.ids), world.clock.now()
    message = ChatMessage(id_, GENERAL, HOOK, name, text, now, Sender.WEBHOOK, **fields)
    world.chat.messages[id_] = message
    if live:
        world.route(events.MessagePosted(message))
    return message


def proxy(world, text, typed="v: {}", deleted_first=False, ping=True, repost_pings=True, **fields):
    original = world.post("ana", typed.format(text), mentions_me=ping, **fields)
    world.wait(1)
    if deleted_first:
        world.delete(original)
    repost = by_webhook(world, "Vex", text, mentions_me=ping and repost_pings)
    world.wait(1)
    if not deleted_first:
        world.delete(original)
    return repost


def everything_shown(world):
    return repr(world.model.requests + world.reader.requests)


@pytest.mark.parametrize("deleted_first", [False, True])
@pytest.mark.parametrize("typed", ["v: {}", "[{}]", "{} -v", "v{}", "{}", "🦊{}"])
def test_a_repost_gets_the_one_answer(world, deleted_first, typed):
    world.model.holding = True
    repost = proxy(world, "what is a good soup", typed, deleted_first)
    world.release_model()
    world.wait(60)
    assert [sent.reply_to for sent in world.chat.sent] == [repost.id]
    [line] = world.model.prompts[-1].history
    assert (line.speaker, line.text) == ("Vex", "what is a good soup")


@pytest.mark.parametrize("deleted_first", [False, True])
def test_an_original_that_was_answered_is_not_answered_again(world, deleted_first):
    original = world.ping("ana", "v: what is a good soup")
    world.wait(5)
    assert len(world.chat.sent) == 1
    if deleted_first:
        world.delete(original)
    by_webhook(world, "Vex", "what is a good soup", mentions_me=True)
    if not deleted_first:
        world.delete(original)
    world.wait(60)
    assert len(world.chat.sent) == 1
    world.ping("ben", "and bread?")
    world.wait(10)
    assert "what is a good soup" in world.model.last_history


@pytest.mark.parametrize("arrives", [False, True])
def test_an_answer_on_its_way_at_the_deletion_makes_one_in_all(world, arrives):
    world.chat.holding.add("send")
    original = world.ping("ana", "v: what is a good soup")
    world.wait(5)
    if arrives:
        world.chat.held[0].carry_out()
    by_webhook(world, "Vex", "what is a good soup", mentions_me=True)
    world.delete(original)
    world.release_chat()
    world.wait(60)
    assert len(world.chat.sent) == 1


def test_a_proxied_reply_to_the_bot_is_answered(world):
    world.ping("ben", "hello")
    world.wait(10)
    own = world.chat.messages[world.chat.sent[0].id]
    world.model.holding = True
    original = world.post("ana", "v: why do you say that", quoted=own)
    header = "> [Reply to](https://discord.com/channels/1/2/3): @Miku\n> something\n"
    repost = by_webhook(world, "Vex", header + "why do you say that")
    world.delete(original)
    world.release_model()
    world.wait(10)
    assert world.chat.sent[-1].reply_to == repost.id
    assert world.model.last_history[-1] == "why do you say that"


def test_reposts_count_against_the_members_rate_limit(world):
    world.set(replies_per_minute=1)
    world.model.holding = True
    proxy(world, "what is a good soup")
    world.release_model()
    world.wait(15)
    world.ping("ana", "and which bread goes with it")
    world.wait(15)
    assert len(world.chat.sent) == 1
    assert world.events("decision", reason="rate_limited")


@pytest.mark.parametrize("deleted_first", [False, True])
def test_an_opted_out_members_repost_stays_unread_live_quoted_edited_and_fetched(
    world, deleted_first
):
    by_webhook(world, "Vex", "an older secret", live=False)
    world.ask(requests.SetOptOut(MEMBERS["ana"], True))
    repost = proxy(world, "my secret", deleted_first=deleted_first)
    world.edit(repost, "my edited secret")
    world.wait(60)
    world.ask(requests.SetOptOut(MEMBERS["ana"], False))
    world.ping("ben", "what was that?", quoted=repost)
    world.wait(10)
    assert len(world.chat.sent) == 1
    assert "secret" not in everything_shown(world)


def test_each_part_of_an_opted_out_members_split_message_stays_unread(world):
    world.ask(requests.SetOptOut(MEMBERS["ana"], True))
    original = world.post("ana", "v: here is one long secret\nw: and there is a second secret")
    by_webhook(world, "Vex", "here is one long secret")
    world.delete(original)
    by_webhook(world, "Wren", "and there is a second secret")
    world.ping("ben", "hello")
    world.wait(30)
    assert world.chat.sent
    assert "secret" not in everything_shown(world)


def test_opting_out_later_erases_the_repost(world):
    proxy(world, "my pet is Biscuit", ping=False)
    world.ping("ben", "hello")
    world.wait(15)
    assert "my pet is Biscuit" in world.model.last_history
    world.ask(requests.SetOptOut(MEMBERS["ana"], True))
    world.ping("cai", "good day")
    world.wait(15)
    assert "Biscuit" not in str(world.model.last_history)


def test_a_bridge_speaker_who_echoes_a_member_is_still_answered(bridged):
    first = bridged.ping("ana", "good morning")
    echo = by_webhook(bridged, "Steve", "morning", mentions_me=True)
    bridged.wait(30)
    assert [sent.reply_to for sent in bridged.chat.sent] == [first.id, echo.id]


def test_speakers_on_one_bridge_have_their_own_follow_ups_and_limits(bridged):
    for question in ("soup?", "bread?", "cheese?", "tea?", "cake?", "jam?"):
        by_webhook(bridged, "Steve", question, mentions_me=True)
        bridged.wait(15)
    by_webhook(bridged, "Alex", "where did you put the iron?")
    bridged.wait(15)
    assert len(bridged.chat.sent) == 5
    asked = by_webhook(bridged, "Alex", "how are you?", mentions_me=True)
    bridged.wait(15)
    assert bridged.chat.sent[-1].reply_to == asked.id


def test_unlisting_a_bridge_erases_all_its_speakers(bridged):
    by_webhook(bridged, "Steve", "bridged words")
    bridged.set(bridges=[])
    bridged.ping("ana", "hello")
    bridged.wait(10)
    assert bridged.model.last_history == ["hello"]


def test_a_preview_that_arrives_while_a_repost_waits_is_kept(world):
    world.model.holding = True
    original = world.ping("ana", "v: seen this page?")
    repost = by_webhook(world, "Vex", "seen this page?", mentions_me=True)
    world.route(events.MessageEdited(replace(repost, extras="[link preview: Soup]")))
    world.delete(original)
    world.release_model()
    world.wait(10)
    assert world.model.last_history == ["seen this page? [link preview: Soup]"]


@pytest.mark.parametrize("deleted_first", [False, True])
def test_a_confirmed_note_outlasts_the_repost_and_goes_when_that_is_deleted(world, deleted_first):
    def notes():
        return [note.text for note in world.ask(ListNotes(MEMBERS["ana"])).notes]

    repost = proxy(world, "remember that I'm vegetarian", "{}", deleted_first)
    world.wait(60)
    assert len(world.chat.sent) == 1
    assert notes() == ["I'm vegetarian"]
    world.ping("ben", "what should we all eat?")
    assert "vegetarian" not in repr(world.model.prompts)
    world.delete(repost)
    assert notes() == []
