from datetime import UTC, datetime

import pytest

from actors import requests
from models.guild.modes import Mode
from models.moment import DAY, HOUR, MINUTE
from tests.world import ELSEWHERE, GENERAL, GUILD, MEMBERS, SIDE, World


def status(world):
    return world.ask(requests.GetStatus()).status


def setting(world, key):
    view = next(view for view in world.ask(requests.GetSettings()).settings if view.key == key)
    return view.value, view.source


def test_a_mention_in_the_guilds_night_gets_silence_and_new_hours_apply_at_once():
    three_in_tokyo = datetime(2026, 6, 1, 18, tzinfo=UTC).timestamp()
    with World(start=three_in_tokyo) as world:
        world.set(sleep_hours="11pm-7am", time_zone="asia/tokyo")
        world.ping("ana", "awake?")
        assert world.chat.sent == []
        assert "23:00-07:00 (Asia/Tokyo)" in world.ask(requests.Why(GENERAL)).text
        world.set(time_zone="Europe/London")
        world.ping("ana", "and now?")
        assert len(world.chat.sent) == 1


def test_woken_in_its_sleep_hours_it_stays_up_for_that_night_only(world):
    world.set(sleep_hours="11:00-14:00")
    world.ask(requests.Wake())
    assert status(world).state == "awake"
    world.wait(DAY)
    assert status(world).mood == "asleep"


def test_new_sleep_hours_apply_even_on_a_night_that_it_was_woken(world):
    world.set(sleep_hours="11:00-14:00")
    world.ask(requests.Wake())
    world.set(sleep_hours="10:00-15:00")
    assert status(world).state == "asleep"


def test_a_pause_stops_queued_work_at_once_and_holds_over_a_restart_in_that_guild_only(world):
    unanswered = []
    world.set(reaction_probability=1)
    world.model.holding = True
    world.chat.react = lambda *arguments: unanswered.append(arguments)
    for name in MEMBERS:
        world.ping(name, f"a question from {name}")
    world.ask(requests.Pause(60))
    assert (world.model.held, world.chat.typing_in) == ({}, set())
    del world.chat.react
    unanswered[0][-1](None)  # the one that had left; the other three were still queued
    world.release_model()
    world.restart(after=30 * MINUTE)
    world.ping("ana", "still paused?")
    other = world.ping("ana", "hello", ELSEWHERE)
    assert [sent.reply_to for sent in world.chat.sent] == [other.id]
    assert world.chat.reactions == []
    world.wait(31 * MINUTE)
    world.ping("ana", "back?")
    assert len(world.sent_in()) == 1


def test_resume_ends_a_pause(world):
    world.ask(requests.Pause(60))
    world.ask(requests.Resume())
    assert status(world).state == "awake"


def test_moods_rotate_hourly_and_never_to_asleep(world):
    world.set(rotate_moods=True)
    world.wait(20 * DAY)
    moods = [event["mood"] for event in world.events("mood.changed", guild_id=str(GUILD))]
    assert len(moods) == 20 * 24
    assert len(set(moods)) == 12
    assert "asleep" not in moods


def test_rotation_neither_wakes_it_nor_undoes_a_fresh_choice(world):
    world.set(rotate_moods=True)
    world.ask(requests.SetMood(" Shy "))
    world.wait(59 * MINUTE)
    assert status(world).mood == "shy"
    world.ask(requests.SetMood("asleep"))
    world.wait(DAY)
    assert status(world).state == "asleep"


def test_the_nickname_follows_the_mood_only_when_asked(world):
    world.ask(requests.SetMood("shy"))
    world.set(mood_in_nickname=True)
    world.ask(requests.Sleep())
    world.restart()
    world.set(mood_in_nickname=False)
    assert world.chat.nicknames == ["Miku 🙈", "Miku 💤", None]


def test_a_change_wins_over_the_file_survives_a_restart_and_can_be_reset(world):
    assert setting(world, "time_zone") == ("UTC", "default")
    world.set(Chattiness="5")
    world.restart()
    assert setting(world, "chattiness") == (5, "changed")
    world.ask(requests.ResetSettings(("chattiness",)))
    assert setting(world, "chattiness") == (0, "file")


@pytest.mark.parametrize(
    ("request_", "names"),
    [
        (requests.ChangeSettings({"chattiness": 3, "time_zone": "Mars/Olympus"}), "time_zone"),
        (requests.ChangeSettings({"chatiness": 3}), "Did you mean chattiness?"),
        (requests.ChangeSettings({"feeds": "https://example.org/rss"}), "feeds"),
        (requests.ChangeSettings({"feeds": "sport"}), "Feeds: news"),
        (requests.ChangeSettings({"channels": [ELSEWHERE]}), "not a channel"),
        (
            requests.ChangeSettings({"persona": "word " * 4000}),
            "4,400 tokens, but a context of 4,096",
        ),
        (requests.ResetSettings(("nonsense",)), "no such setting"),
        (requests.SetMood("grumpy"), "bubbly"),
        (requests.Pause(float("nan")), "minutes"),
    ],
)
def test_a_bad_change_names_its_cause_and_changes_nothing(world, request_, names):
    before = world.ask(requests.GetSettings()), status(world)
    answer = world.ask(request_)
    assert answer.refusal == "invalid"
    assert names in answer.text
    assert (world.ask(requests.GetSettings()), status(world)) == before


def test_a_persona_brings_its_own_name(world):
    world.set(persona={"name": "Captain Crumb", "description": "A pirate who bakes."})
    world.post("ana", "ahoy captain crumb")
    assert world.model.prompts[-1].persona.description == "A pirate who bakes."


def test_a_react_only_channel_reacts_and_keeps_nothing(world):
    world.set(reaction_probability=1)
    world.ask(requests.SetChannel(SIDE, Mode.REACT_ONLY))
    world.post("ana", "hi Miku", SIDE)
    assert (len(world.chat.reactions), world.chat.sent) == (1, [])
    world.ping("ana", "hello?", SIDE)
    assert world.model.last_history == ["hello?"]


def test_disabling_a_channel_drops_its_work_and_leaves_the_others(world):
    world.ask(requests.SetChannel(SIDE, Mode.FULL))
    world.model.holding = True
    world.ping("ana", "hello")
    kept = world.ping("ana", "hello there", SIDE)
    world.ask(requests.SetChannel(GENERAL, Mode.OFF))
    world.release_model()
    assert [sent.reply_to for sent in world.chat.sent] == [kept.id]


def test_a_member_who_opts_out_is_left_alone_until_they_opt_in(world):
    world.set(reaction_probability=1)
    before = world.post("ana", "said before")
    world.ask(requests.SetOptOut(MEMBERS["ana"], True))
    world.ping("ben", "what did she say?", quoted=before)
    assert "said before" not in repr(world.model.prompts)
    world.restart()
    requests_before = len(world.model.requests)
    world.ping("ana", "said after")
    assert world.ask(requests.React()).refusal == "no_candidates"
    assert len(world.model.requests) == requests_before
    world.ask(requests.SetOptOut(MEMBERS["ana"], False))
    back = world.ping("ana", "I'm back")
    assert world.chat.sent[-1].reply_to == back.id


def test_what_it_was_told_to_forget_is_not_read_back_after_a_restart(world):
    world.ping("ana", "a secret")
    world.wait(1)
    world.ask(requests.Forget())
    assert world.model.forgotten
    world.restart(after=5)
    world.ping("ben", "hello")
    assert world.model.last_history == ["hello"]


def test_text_leaves_memory_after_a_day(world):
    world.ping("ana", "yesterday")
    world.wait(DAY + HOUR + 1)
    world.ping("ben", "today")
    assert world.model.last_history == ["today"]


def test_the_model_forgets_a_thread_that_newer_ones_have_pushed_out(world):
    world.ping("ana", "hello", 5000, parent_id=GENERAL)
    for thread in range(5001, 5200):
        world.post("ben", "new thread", thread, parent_id=GENERAL)
    world.wait(HOUR)
    assert world.model.forgotten == [world.model.prompts[0].conversation]


def test_shadow_mode_decides_and_logs_but_posts_nothing(world):
    world.set(shadow=True, reaction_probability=1, mood_in_nickname=True)
    world.ping("ana", "hello")
    assert world.events("reaction.added", shadow=True)
    assert world.events("message.sent", shadow=True)
    assert not (world.chat.sent or world.chat.reactions or world.chat.nicknames)
    world.set(shadow=False)
    world.ping("ben", "for real")
    assert world.model.last_history == ["hello", "for real"]


def test_why_gives_the_cause_and_the_budget(world):
    world.set(chattiness=12)
    world.wait(10 * MINUTE)
    world.post("ana", "just chatting")
    silent = world.ask(requests.Why(GENERAL)).text
    assert "the bot stayed quiet. Nobody spoke to the bot, and the talk was not lively" in silent
    assert "12 of 12" in silent
    while not world.chat.sent:
        world.wait(5)
        world.post("ben", "more chatting")
    assert "livelier than usual" in world.ask(requests.Why(GENERAL)).text
    assert "11 of 12" in world.ask(requests.Why(GENERAL)).text
    assert "not enabled" in world.ask(requests.Why(SIDE)).text
