from itertools import groupby
from statistics import mean

import pytest

from actors import requests
from actors.events import MessagePosted
from actors.guild.readings import MAX_CHATTER_WAITING
from actors.inference.port import ModelDied
from models.chat.messages import Sender
from models.moment import DAY, HOUR, MINUTE
from models.reading.reading import Reading
from models.why_not import Failure
from tests.fakes import reading
from tests.world import ELSEWHERE, GENERAL, GUILD, OTHER_GUILD, SIDE


def reacted_to(world):
    return [message_id for message_id, _ in world.chat.reactions]


def test_about_half_of_new_messages_get_a_reaction(world):
    world.set(reaction_probability=0.5)
    for number in range(1000):
        world.post("ana", f"message {number}")
    assert 450 < len(world.chat.reactions) < 550


def test_a_decision_and_its_outcome_share_an_id_and_hold_no_text(world):
    world.set(reaction_probability=1)
    message = world.post("ana", "a private matter")
    [decision] = world.events("decision", action="react")
    [added] = world.events("reaction.added", message_id=str(message.id), emoji="🎉")
    assert decision["decision_id"] == added["decision_id"]
    assert "private" not in str(world.log) + world.store.load(GUILD)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": ""},
        {"sender": Sender.BOT},
        {"sender": Sender.SELF},
        {"channel": SIDE},
        {"age": HOUR},
    ],
    ids=["sticker", "bot", "own", "not enabled", "replayed late"],
)
def test_some_messages_never_get_a_live_reaction(world, fields):
    world.set(reaction_probability=1)
    world.post("ana", **{"text": "hello"} | fields)
    assert world.reader.requests == []


def test_the_scheduled_job_runs_every_twenty_minutes_and_reacts_half_the_time(world):
    world.set(scheduled_reaction_probability=0.5)
    for number in range(600):
        world.earlier("ana", f"message {number}")
        world.wait(20 * MINUTE)
    skipped = world.events("reaction.skipped", guild_id=str(GUILD), reason="roll", trigger="timer")
    assert len(skipped) + len(world.chat.reactions) == 600
    assert 260 < len(world.chat.reactions) < 340


def test_guilds_are_staggered_and_keep_their_place_over_a_restart(world):
    def due(guild):
        return world.ask(requests.GetStatus(), guild).status.timers[f"autonomous_reaction_{guild}"]

    before = due(GUILD)
    assert abs(before - due(OTHER_GUILD)) > 1
    world.restart(after=1)
    assert due(GUILD) == pytest.approx(before - 1, abs=0.01)


def test_it_looks_back_over_the_newest_fifty_only_and_never_reacts_twice(world):
    messages = [world.earlier("ana", f"message {number}") for number in range(80)]
    answers = [world.ask(requests.React()) for _ in range(30)]
    world.restart()
    answers += [world.ask(requests.React()) for _ in range(21)]
    assert sorted(reacted_to(world)) == [message.id for message in messages[-50:]]
    assert reacted_to(world) != sorted(reacted_to(world))
    assert answers[-1].refusal == "no_candidates"


def test_it_looks_back_only_at_young_text_by_people(world):
    world.earlier("ana", "old", age=12 * HOUR + 1)
    young = world.earlier("ana", "young", age=12 * HOUR - MINUTE)
    world.earlier("ben", "a bot", sender=Sender.BOT)
    world.earlier("ben", "a webhook", sender=Sender.WEBHOOK)
    world.earlier("ben", "")
    for _ in range(3):
        world.ask(requests.React())
    assert reacted_to(world) == [young.id]


def test_an_admin_may_name_an_old_message_but_only_once(world):
    old = world.earlier("ana", "old", age=3 * DAY)
    assert "🎉" in world.ask(requests.React(GENERAL, old.id)).text
    assert world.ask(requests.React(GENERAL, old.id)).refusal == "already_reacted"


def test_a_channel_of_another_guild_cannot_be_named(world):
    foreign = world.earlier("ana", "theirs", ELSEWHERE)
    assert world.ask(requests.React(ELSEWHERE, foreign.id)).refusal == "channel_not_enabled"


def test_no_kind_of_reaction_happens_in_sleep(world):
    world.set(reaction_probability=1, scheduled_reaction_probability=1)
    world.ask(requests.Sleep())
    world.post("ana", "hello")
    world.wait(2 * HOUR)
    assert world.ask(requests.React()).refusal == "asleep"
    assert world.chat.reactions == []


def test_an_invalid_answer_becomes_the_blue_heart(world):
    world.set(reaction_probability=1)
    world.reader.usual_reading = Reading()
    message = world.post("ana", "hello")
    assert world.chat.reactions == [(message.id, "💙")]


def test_a_reader_that_is_down_gives_an_error_and_no_heart(world):
    world.set(reaction_probability=1)
    world.reader.notify(ModelDied("killed"))
    world.post("ana", "hello")
    assert world.chat.reactions == []
    assert world.events("reaction.failed", reason="model_down", level="error")


def test_an_emoji_that_discord_refuses_falls_back_and_is_not_asked_for_again(world):
    world.set(reaction_probability=1)
    world.chat.react_failures.append(Failure("unknown_emoji", "", 10014))
    first = world.post("ana", "one")
    world.post("ana", "two")
    assert world.chat.reactions[0] == (first.id, "💙")
    assert world.chat.reactions[1][1] not in ("🎉", "💙")


def test_an_author_who_blocked_it_costs_one_request_and_others_are_unaffected(world):
    world.set(reaction_probability=1)
    world.chat.react_failures.append(Failure("reaction_blocked", "", 90001))
    world.post("ana", "one")
    world.post("ana", "two")
    other = world.post("ben", "three")
    assert reacted_to(world) == [other.id]


def test_a_missing_permission_costs_no_request(world):
    world.set(reaction_probability=1)
    world.chat.obstacles["react"] = Failure("missing_permission", "", 50013)
    world.post("ana", "hello")
    assert world.events("reaction.failed", code=50013)
    assert world.chat.reactions == []


def test_it_can_stay_silent_when_unsure_except_when_asked(world):
    world.set(reaction_probability=1, silent_when_unsure=True)
    world.reader.usual_reading = Reading({"problem": 0.2})
    message = world.post("ana", "hm")
    assert world.chat.reactions == []
    world.ask(requests.React())
    assert world.chat.reactions == [(message.id, "👀")]


def test_the_guilds_bans_and_own_emoji_count(world):
    world.reader.readings = {
        "pog": reading(),
        "a cosy hug": reading("love"),
        "aww": reading("love"),
    }
    world.reader.readings["blobcat"] = reading("fragment")
    world.set(reaction_probability=1, banned_emoji="🎉 :pog:", custom_emoji=True)
    world.post("ana", "we won")
    world.post("ana", "aww")
    world.set(custom_emoji=False, emoji_descriptions="BlobCat=a cosy hug")
    world.post("ana", "aww")
    world.set(custom_emoji=True, banned_emoji="none")
    world.post("ana", "we won")
    assert [emoji for _, emoji in world.chat.reactions] == ["🙌", "❤️", "blobcat:77", "pog:78"]


def test_near_equal_emoji_vary_within_a_channel(world):
    world.set(reaction_probability=1)
    for number in range(4):
        world.post("ana", f"yay {number}")
    assert len({emoji for _, emoji in world.chat.reactions}) >= 3


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 1])
@pytest.mark.parametrize("news_every", [2, 20])
def test_the_share_holds_in_any_chat_and_goes_to_what_calls_for_it(world, share, news_every):
    world.set(reaction_probability=share)
    world.reader.readings["why?"] = reading("question", worth=0.05)
    posted = [world.post("ana", "why?" if n % news_every else "we won") for n in range(1500)]
    reacted = set(reacted_to(world))
    assert len(reacted) / len(posted) == pytest.approx(share, abs=0.03 if 0 < share < 1 else 0)
    news, questions = (
        mean(each.id in reacted for each in posted if each.text == text)
        for text in ("we won", "why?")
    )
    assert share in (0, 1) or news > min(1.9 * questions, 0.97)


def test_it_avoids_long_streaks(world):
    world.set(reaction_probability=0.5)
    posted = [world.post("ana", "we won") for _ in range(2000)]
    reacted = set(reacted_to(world))
    runs = groupby(each.id in reacted for each in posted)
    assert max(len(list(run)) for won, run in runs if won) <= 5  # an even roll gives about 11


def test_a_scheduled_reaction_prefers_good_news_and_reads_nothing_twice(world):
    world.reader.usual_reading = reading("question", worth=0.05)
    world.reader.readings["we won"] = reading()
    posted = [world.post("ana", "we won" if n % 10 == 0 else f"why {n}?") for n in range(50)]
    for _ in range(4):
        world.ask(requests.React())
    assert {each.text for each in posted if each.id in reacted_to(world)} == {"we won"}
    assert len(world.reader.requests) == 50


def test_a_scam_gets_no_reaction_of_any_kind(world):
    world.set(reaction_probability=1)
    world.reader.usual_reading = reading("scam")
    scam = world.post("ana", "free nitro at this link")
    assert world.ask(requests.React()).refusal == "no_candidates"
    assert world.ask(requests.React(GENERAL, scam.id)).refusal == "scam"
    assert world.events("reaction.skipped", reason="scam", trigger="message")
    assert world.chat.reactions == []


def test_a_search_whose_message_is_deleted_while_it_is_read_is_still_answered(world):
    message, answers = world.earlier("ana", "we won"), []
    world.reader.holding = True
    world.route(requests.Ask(requests.React(), answers.append))
    world.delete(message)
    assert [answer.refusal for answer in answers] == ["message_deleted"]


def test_a_message_is_reacted_to_by_its_words_after_an_edit_while_it_was_read(world):
    world.set(reaction_probability=1)
    world.reader.holding, world.reader.readings = True, {"we lost": reading("disappointment")}
    message = world.post("ana", "we won")
    world.edit(message, "we lost")
    world.release_model()
    assert world.chat.reactions == [(message.id, "😔")]


def test_reactions_go_on_while_the_chat_model_is_down(world):
    world.set(reaction_probability=1)
    world.model.notify(ModelDied("killed"))
    world.ping("ana", "we won")
    assert len(world.chat.reactions) == 1 and world.events("message.failed", reason="model_down")


def test_a_message_that_is_deleted_while_it_is_read_gets_no_reaction(world):
    world.set(reaction_probability=1)
    world.reader.holding = True
    world.delete(world.post("ana", "we won"))
    assert world.reader.held == {}
    world.release_model()
    assert world.chat.reactions == []


def test_a_flood_is_shed_and_leaves_room_for_another_guild_and_for_commands(world):
    world.set(reaction_probability=1)
    world.ask(requests.ChangeSettings({"reaction_probability": 1}), OTHER_GUILD)
    world.reader.holding = True
    for number in range(200):
        world.post("ana", f"flood {number}")
    assert len(world.events("reaction.skipped", reason="busy")) >= 200 - MAX_CHATTER_WAITING
    world.post("ben", "from elsewhere", ELSEWHERE)
    assert "from elsewhere" in [request.text for request in world.reader.held.values()]
    named = world.earlier("ana", "by command")
    world.ask(requests.React(GENERAL, named.id))
    world.reader.finish(next(iter(world.reader.held)))
    world.runtime.settle()
    assert world.reader.requests[-1].text == "by command"
    mention = world.ping("ben", "are you there?")
    world.release_model()
    assert [sent.reply_to for sent in world.chat.sent] == [mention.id]
    assert "are you there?" in [request.text for request in world.reader.requests]


def test_a_message_that_the_gateway_repeats_is_handled_once(world):
    world.set(reaction_probability=1)
    message = world.ping("ana", "hello")
    for _ in range(2):
        world.wait(20)
        world.route(MessagePosted(message))
    assert (len(world.chat.reactions), len(world.chat.sent)) == (1, 1)
