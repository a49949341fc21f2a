"""Members' reactions as feedback, and the counts that are kept of them."""

import random

import pytest

from actors import events, requests
from actors.note_requests import ListNotes
from models.emoji.choice import choose_emoji
from models.emoji.ranking import Candidate, Ranking
from models.moment import DAY, HOUR, MINUTE
from tests.actors.test_channels import THREAD, chatter, why
from tests.world import GENERAL, GUILD, MEMBERS, SIDE, World


def react(world, member, message, emoji, own=True, **fields):
    member_id = MEMBERS.get(member, member)
    world.route(
        events.ReactionChanged(
            message.channel_id, message.id, member_id, emoji, on_own_message=own, **fields
        )
    )


def take_back(world, member, message, emoji):
    react(world, member, message, emoji, own=False, added=False)


def stats(world):
    return world.ask(requests.GetStats()).stats


def counts(world):
    return next(each for each in stats(world).channels if each.id == GENERAL)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("marked", [0, -1])
@pytest.mark.parametrize(
    ("member", "moderator", "removes"),
    [("ana", False, True), ("ben", True, True), ("ben", False, False)],
)
def test_a_cross_mark_removes_every_part_for_the_asker_or_a_moderator_only(
    restarts, marked, member, moderator, removes
):
    with World(reply_length="long") as world:
        world.model.replies = ["An earlier answer."]
        world.ping("cai", "hello there")
        lines = (f"print({number} * {'7' * 60})" for number in range(40))
        world.model.replies = ["```py\n" + "\n".join(lines) + "\n```"]
        world.ping("ana", "write me some python code")
        earlier, *parts = world.chat.sent
        assert len(parts) > 1
        if restarts:
            world.restart(after=MINUTE)
        react(world, member, parts[marked], "❌", by_moderator=moderator)
        assert earlier.id in world.chat.messages
        assert {part.id in world.chat.messages for part in parts} == {not removes}
        assert len(world.events("message.removed")) == removes * len(parts)


def test_a_removed_line_leaves_the_context_and_a_members_message_is_never_removed(world):
    world.model.replies = ["Zorblax is a fine name."]
    asked = world.ping("ana", "name my pet")
    react(world, "ana", asked, "❌", own=False, by_moderator=True)
    react(world, "ana", world.chat.sent[0], "❌")
    world.ping("ana", "what was that name?")
    assert asked.id in world.chat.messages
    assert "Zorblax" not in repr(world.model.prompts[-1])


def test_a_thumbs_down_ends_the_exchange_and_one_member_cannot_keep_it_quiet():
    with World(chattiness=200, open_topics=False) as world:
        world.ping("ana", "hello")
        line = world.chat.sent[0]
        react(world, "ana", line, "👎🏽")
        world.post("ana", "and what do you sing?")
        world.wait(10 * MINUTE)
        assert len(world.chat.sent) == 1
        assert chatter(world) == 0
        assert "thumbs down" in why(world)
        world.wait(2 * HOUR)
        take_back(world, "ana", line, "👎🏽")
        react(world, "ana", line, "👎")
        assert chatter(world) == 1
        assert counts(world).thumbs_down == 1
        for member_id in range(500, 600):
            react(world, member_id, line, "👎")
        assert "for another 8 hours" in why(world)


def test_stats_count_for_a_week_over_a_restart_with_threads_in_their_channel():
    with World(reaction_probability=1) as world:
        world.ping("ana", "hello")
        world.post("ana", "and what do you sing?")
        world.ping("ben", "hello from a thread", THREAD, parent_id=GENERAL)
        first, _, in_thread = world.chat.sent
        react(world, "ana", first, "👍🏿")
        react(world, "ben", in_thread, "👍", parent_id=GENERAL)
        assert (counts(world).said, counts(world).answered, counts(world).ignored) == (3, 1, 0)
        world.wait(11 * MINUTE)
        react(world, "cai", first, "👎")
        world.restart()
        found = counts(world)
        assert (found.said, found.answered, found.ignored, found.reactions) == (3, 1, 2, 3)
        assert (found.thumbs_up, found.thumbs_down) == (2, 1)
        world.wait(7 * DAY + HOUR)
        assert counts(world).said == 0
        assert "daily_counts" not in world.store.load(GUILD)


def test_favourites_are_counted_without_ids_or_a_write_for_each_until_forget(world):
    message, elsewhere = world.post("ana", "good news"), world.post("ana", "news", SIDE)
    world.ask(requests.SetOptOut(MEMBERS["cai"], True))
    world.set(ignored_roles=[900])
    stored = world.store.load(GUILD)
    for member, emoji in ((424242, "🙌🏽"), ("ben", "🙌"), ("ben", "🙌"), ("ben", "pog:78")):
        react(world, member, message, emoji, own=False)
    react(world, "ben", message, "foreign:5", own=False)
    react(world, "ben", elsewhere, "🍕", own=False)
    react(world, "cai", message, "🍕", own=False)
    react(world, "dee", message, "🍕", own=False, role_ids=(900,))
    react(world, "ana", message, "🍩", own=False)
    take_back(world, "ana", message, "🍩")
    take_back(world, "dee", message, "🙌")
    assert stats(world).favourite_emoji == (("🙌", 2), (":pog:", 1))
    assert world.store.load(GUILD) == stored
    world.wait(6 * MINUTE)
    assert "🙌" in world.store.load(GUILD)
    assert "424242" not in world.store.load(GUILD)
    world.set(reaction_probability=1)
    world.post("ana", "I got the job")
    assert world.chat.reactions[-1][1] == "🙌"
    for code in range(0x1F400, 0x1F500):
        react(world, "ben", message, chr(code), own=False)
    world.restart()
    assert stats(world).favourite_emoji[0] == ("🙌", 2)
    assert world.store.load(GUILD).count('":1') <= 205
    world.ask(requests.Forget())
    assert stats(world).favourite_emoji == ()


@pytest.mark.parametrize(
    ("scores", "chosen"),
    [
        ({"😂": 0.9, "🤣": 0.89}, "🤣"),
        ({"😂": 0.9, "🤣": 0.5}, "😂"),
        ({"😤": 0.9, "🙄": 0.9}, "😤"),
        ({"🫂": 0.5, "🤣": 0.5}, "🫂"),
        ({"💙": 0.5, "kek:1": 0.5}, "💙"),
    ],
)
def test_a_favourite_only_breaks_a_tie_and_never_for_a_hurtful_emoji(scores, chosen):
    ranking = Ranking(tuple(Candidate(*each) for each in scores.items()), True)
    favourites = {"🤣": 50, "🙄": 90, "kek:1": 90}
    assert choose_emoji(ranking, [], random.Random(0), favourites) == chosen


@pytest.mark.parametrize(("member", "removes"), [("ana", True), ("ben", False)])
def test_a_cross_mark_works_after_the_member_has_deleted_their_question(world, member, removes):
    world.delete(world.ping("ana", "name my pet"))
    react(world, member, world.chat.sent[0], "❌")
    assert (world.chat.sent[0].id not in world.chat.messages) == removes


def test_a_cross_mark_removes_a_notes_confirmation_and_leaves_the_note(world):
    world.ping("ana", "remember that I'm vegetarian")
    react(world, "ana", world.chat.sent[0], "❌")
    assert world.chat.sent[0].id not in world.chat.messages
    assert len(world.ask(ListNotes(MEMBERS["ana"])).notes) == 1


def test_status_and_resume_tell_of_a_back_off(world):
    world.ping("ana", "hello")
    react(world, "ana", world.chat.sent[0], "👎")
    assert world.ask(requests.GetStatus()).status.channels[0].shushed_for == 2 * HOUR
    assert "asked for quiet in #general" in world.ask(requests.Resume()).text
    world.ask(requests.Resume(GENERAL))
    assert world.ask(requests.GetStatus()).status.channels[0].shushed_for == 0


@pytest.mark.parametrize("ends_by", ["time", "opt_out", "forget"])
def test_whom_an_answer_was_for_is_not_kept_past_a_day_or_an_erasure(world, ends_by):
    world.delete(world.ping("ana", "name my pet"))
    if ends_by == "time":
        world.wait(DAY + HOUR)
    else:
        opt_out = requests.SetOptOut(MEMBERS["ana"], True)
        world.ask(opt_out if ends_by == "opt_out" else requests.Forget())
    react(world, "ana", world.chat.sent[0], "❌")
    assert world.chat.sent[0].id in world.chat.messages
