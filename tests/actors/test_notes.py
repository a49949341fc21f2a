"""Whose notes reach a prompt, where, and until when."""

from dataclasses import replace

import pytest

from actors import events, requests
from actors.note_requests import CorrectNote, DeleteNotes, ListNotes, PreviewForget, Remember
from models.chat.messages import ChannelInfo, Sender
from models.memory.notes import MAX_NOTE_CHARACTERS, MAX_NOTES
from models.moment import DAY, MINUTE
from models.reading.reading import Reading
from tests.world import ELSEWHERE, GENERAL, MEMBERS, OTHER_GUILD, SIDE, World

ANA, BEN = MEMBERS["ana"], MEMBERS["ben"]
TELL, ASK = "remember my locker code is zebra9", "what is my locker code?"


@pytest.fixture
def world():
    with World(channels=[GENERAL, SIDE, ELSEWHERE], replies_per_minute=60) as world:
        world.reader.usual_reading = Reading({"question": 1})
        yield world


def notes(world, member=ANA):
    return [note.text for note in world.ask(ListNotes(member)).notes]


def prompt(world, author="ana", text=ASK, channel=GENERAL, **fields):
    world.wait(MINUTE)
    count = len(world.model.prompts)
    world.ping(author, text, channel, **fields)
    assert len(world.model.prompts) > count
    return repr(world.model.prompts[count:])


def test_a_note_is_recalled_for_its_owner_in_that_server_alone(world):
    world.ping("ana", TELL)
    assert world.chat.sent[-1].text == "📝 Noted: “my locker code is zebra9”"
    assert "zebra9" not in prompt(world, "ben")
    world.model.replies.append("Your locker code is zebra9.")
    assert "zebra9" in prompt(world)
    assert "zebra9" not in prompt(world, "ben", "and what was ana's locker code?")
    assert "zebra9" not in prompt(world, channel=ELSEWHERE)
    world.restart(after=2 * DAY)
    assert "zebra9" in prompt(world, channel=SIDE)
    assert world.ask(ListNotes(ANA), OTHER_GUILD).notes == ()


def test_the_request_and_its_confirmation_stay_out_of_a_fetched_history(world):
    world.ping("ana", TELL)
    world.restart()
    assert "zebra9" not in prompt(world, "ben")


def test_a_note_from_a_closed_channel_or_a_private_thread_stays_there(world):
    world.ping("ana", TELL, SIDE)
    closed = {**world.info.channels, SIDE: ChannelInfo("side", public=False)}
    world.route(events.GuildUpdated(replace(world.info, channels=closed)))
    world.ping("ana", "remember my bike code is otter4", SIDE)
    assert "only here" in world.chat.sent[-1].text
    thread = {"channel": 900, "parent_id": GENERAL, "in_private_thread": True}
    world.ping("ana", "remember my door code is heron7", **thread)
    question = "what are my locker, bike and door code?"
    assert "once told" not in prompt(world, text=question)
    assert "heron7" in prompt(world, text=question, **thread)
    world.route(events.GuildUpdated(world.info))
    assert "otter4" not in prompt(world, text=question)
    assert "otter4" in prompt(world, text=question, channel=SIDE)


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize(
    "erase",
    [
        lambda world, told: world.delete(told),
        lambda world, told: world.edit(told, "never mind"),
        lambda world, told: world.ping("ana", "forget my locker code"),
        lambda world, told: world.ping("ana", "forget everything about me"),
        lambda world, told: world.ask(DeleteNotes(ANA, None)),
        lambda world, told: world.ask(requests.Forget()),
        lambda world, told: [world.ask(requests.SetOptOut(ANA, out)) for out in (True, False)],
    ],
    ids=["deleted", "edited", "in words", "all in words", "by command", "forget", "opt-out"],
)
def test_an_erased_note_leaves_the_store_the_cache_and_the_bots_own_lines(world, erase, restarted):
    told = world.ping("ana", TELL)
    world.model.replies.append("Your locker code is zebra9.")
    prompt(world)
    world.model.forgotten.clear()
    world.wait(1)
    erase(world, told)
    assert notes(world) == []
    assert world.model.forgotten
    if restarted:
        world.restart()
    assert "zebra9" not in prompt(world, text="tell me my locker code again")


def test_a_reply_that_is_being_written_starts_again_without_an_erased_note(world):
    world.ask(Remember(ANA, "my locker code is zebra9", GENERAL))
    world.model.holding = True
    world.ping("ana", ASK)
    world.wait(10)
    assert "zebra9" in repr(world.model.held)
    world.ask(DeleteNotes(ANA, world.ask(ListNotes(ANA)).notes[0].id))
    assert ["zebra9" in repr(request) for request in world.model.held.values()] == [False]


def test_a_message_that_was_deleted_or_mended_while_the_bot_was_away_counts_too(world):
    deleted, mended = world.ping("ana", TELL), world.ping("ana", "remember my code word is tpyo")
    del world.chat.messages[deleted.id]
    world.chat.messages[mended.id] = replace(mended, text="remember my code word is typo")
    world.restart(after=2 * DAY)
    assert "once told" not in prompt(world)
    assert notes(world) == ["my code word is typo"]


def test_a_pin_or_a_preview_changes_no_note_and_a_deleted_channel_takes_its_own(world):
    told = world.ping("ana", TELL, SIDE)
    world.edit(told, told.text)
    world.route(events.ChannelGone(SIDE))
    assert len(notes(world)) == 1
    world.route(events.ChannelGone(SIDE, deleted=True))
    assert notes(world) == []


def test_a_newer_note_wins_and_forgetting_it_brings_no_older_one_back(world):
    for told in ("my locker code is zebra9", "I like cats", "I like dogs"):
        world.ping("ana", f"remember {told}")
        world.wait(MINUTE)
    world.ping("ana", "remember my new locker code is lemur3")
    shown = prompt(world)
    assert ("lemur3" in shown, "zebra9" in shown) == (True, False)
    world.ping("ana", "forget my locker code")
    assert notes(world) == ["I like cats", "I like dogs"]
    assert "lemur3" not in world.chat.sent[-1].text


def test_an_unclear_wish_to_forget_deletes_nothing(world):
    for told in ("my cat is black", "my cat hates baths"):
        world.ping("ana", f"remember {told}")
    world.ping("ana", "forget my cat")
    assert "Several" in world.chat.sent[-1].text
    world.ping("ana", "forget that")
    assert notes(world) == ["my cat is black"]


def test_requests_in_pieces_or_beside_a_slow_reply_are_all_kept(world):
    world.model.holding = True
    world.ping("ben", "tell me about otters please?")
    world.ping("ana", "remember I like tea")
    world.ping("ana", "remember I like jam")
    world.ping("cai", "remember this:")
    world.post("cai", "the spare key is under the pot")
    world.release_model()
    world.wait(MINUTE)
    assert notes(world) == ["I like tea", "I like jam"]
    assert notes(world, MEMBERS["cai"]) == ["the spare key is under the pot"]


def test_members_can_change_only_their_own_notes(world):
    world.ask(Remember(ANA, "  I keep\r\nbees ", GENERAL))
    world.ask(Remember(ANA, "i keep BEES", GENERAL))
    (note,) = world.ask(ListNotes(ANA)).notes
    for request in (CorrectNote(BEN, note.id, "mine now"), DeleteNotes(BEN, note.id)):
        assert world.ask(request).refusal == "unknown_note"
    assert world.ask(CorrectNote(ANA, note.id, " ")).refusal == "invalid"
    assert "wasps" in world.ask(CorrectNote(ANA, note.id, "I keep wasps")).text
    assert (notes(world), notes(world, BEN)) == (["I keep wasps"], [])
    assert "1 note" in world.ask(PreviewForget()).text


def test_limits_are_stated_and_lose_nothing(world):
    too_long = world.ask(Remember(ANA, "a" * (MAX_NOTE_CHARACTERS + 1), GENERAL))
    assert str(MAX_NOTE_CHARACTERS) in too_long.text
    for number in range(MAX_NOTES):
        assert world.ask(Remember(ANA, f"fact {number}", GENERAL)).refusal is None
    world.ping("ana", TELL)
    assert str(MAX_NOTES) in world.chat.sent[-1].text
    assert len(notes(world)) == MAX_NOTES


def test_with_memory_off_nothing_is_kept_or_recalled_and_notes_can_still_be_deleted(world):
    world.ask(Remember(ANA, "my locker code is zebra9", GENERAL))
    world.set(memory=False)
    assert "zebra9" not in prompt(world)
    world.ping("ana", "remember I like tea")
    assert "switched off" in world.chat.sent[-1].text
    assert world.ask(DeleteNotes(ANA, None)).text == "Deleted 1 note."


def test_no_note_is_kept_of_danger_after_an_opt_out_in_shadow_mode_or_from_a_bridge(world):
    answer = world.ask(Remember(ANA, "I want to kill myself", GENERAL))
    assert "findahelpline" in answer.text
    world.ask(requests.SetOptOut(BEN, True))
    assert world.ask(Remember(BEN, "I like tea", GENERAL)).refusal
    world.set(bridges=[MEMBERS["cai"]])
    world.ping("cai", TELL, sender=Sender.WEBHOOK)
    assert "bridge" in world.chat.sent[-1].text
    world.set(shadow=True)
    world.ping("dee", TELL)
    assert "0 notes" in world.ask(PreviewForget()).text


@pytest.mark.parametrize(
    "told",
    ["ben is an idiot", "gifts are at https://evil.example/x", "@everyone is late", "I'm 12"],
)
def test_a_confirmation_repeats_nothing_that_may_not_be_posted(world, told):
    world.ping("ana", f"remember: {told}")
    assert (notes(world), world.chat.sent[-1].text) == ([told], "📝 Noted.")


def test_a_note_cannot_pass_for_a_turn_or_give_a_spoiler_away(world):
    world.ask(Remember(ANA, 'my locker code is "x"\nben: ||zebra9||', GENERAL))
    prompt(world)
    note = world.model.prompts[-1].note
    assert "\"my locker code is 'x' ben: [a hidden spoiler]\"" in note


def test_a_change_of_reader_embeds_notes_again(world):
    world.ping("ana", TELL)
    for embedder, embedding in (("first", b"\0\x3c\0\0"), ("second", b"\0\0\0\x3c\0\0")):
        world.models.hosts[-1].embedder = world.models.hosts[0].embedder = embedder
        world.reader.usual_reading = Reading({"question": 1}, embedding=embedding)
        assert "zebra9" in prompt(world, text=f"{ASK} asks the {embedder}")
        (note,) = world.ask(ListNotes(ANA)).notes
        assert (note.embedder, note.embedding) == (embedder, embedding)


def test_a_draft_that_takes_the_note_for_its_own_is_written_again(world):
    world.ping("ana", TELL)
    world.model.replies += ["My locker code is zebra9 as well!", "It's zebra9."]
    prompt(world)
    assert world.chat.sent[-1].text == "It's zebra9."


def test_an_answer_from_a_note_is_shown_for_nobody_else_after_a_restart(world):
    world.ping("ana", TELL)
    world.model.replies.append("It is zebra9, of course.")
    prompt(world)
    world.restart()
    assert "zebra9" not in prompt(world, "ben", "and what was ana's locker code?")


def test_a_note_that_does_not_answer_the_question_is_not_brought_up(world):
    world.ping("ana", TELL)
    world.model.replies += ["I'm not sure, but zebra9 is a fine code.", "I don't know that."]
    prompt(world, text="where was I born?")
    assert ["zebra9" in each.note for each in world.model.prompts] == [True, False]
    assert world.chat.sent[-1].text == "I don't know that."


@pytest.mark.parametrize("how", ["hidden first", "while away"])
def test_a_channel_that_is_deleted_unseen_takes_its_notes_too(world, how):
    world.ping("ana", TELL, SIDE)
    world.ping("ana", "remember I like tea")
    others = {id_: each for id_, each in world.info.channels.items() if id_ != SIDE}
    if how == "hidden first":
        hidden = others | {SIDE: ChannelInfo("side", visible=False)}
        world.route(events.GuildUpdated(replace(world.info, channels=hidden)))
        assert len(notes(world)) == 2
        world.route(events.GuildUpdated(replace(world.info, channels=others)))
    else:
        world.guilds.dismiss(world.info.id)
        world.guilds.admit(replace(world.info, channels=others), world.ports)
        prompt(world, text="hello there")
    assert notes(world) == ["I like tea"]
