"""The table of faults in docs/deployment.md, row by row, and the deadlines below it."""

import asyncio
from types import SimpleNamespace

import pytest

from actors import requests
from actors.ports import Place
from adapters.cli.lifetime import in_background
from adapters.discord.failures import refusal
from adapters.discord.traffic import SECONDS_ON_THE_WIRE, Traffic
from models.moment import HOUR, MINUTE
from tests import claims
from tests.world import GENERAL, GUILD, World

FAULTS, _BOUNDS, DEADLINES = (
    block
    for block in claims.page("deployment.md").split("## Faults\n")[1].split("\n\n")
    if block.startswith("|")
)
TESTS = {
    "A server's actor crashes": [
        "a_guild_actor_that_crashes_once_comes_back_with_its_state",
        "an_opt_out_during_a_restart_survives_the_messages_after_it",
        "a_guild_actor_that_always_crashes_is_parked_and_the_others_carry_on",
        "restarts_slow_down_and_the_fifth_crash_parks_it_for_an_hour",
        "an_opt_out_and_a_forget_are_carried_out_while_it_is_parked",
    ],
    "A model's actor crashes": ["a_crashed_inference_actor_is_replaced_along_with_its_worker"],
    "The supervisor crashes": ["a_dead_supervisor_ends_the_process_with_a_failure"],
    "The chat model or the reader dies": [
        "a_killed_model_process_is_restarted",
        "a_hung_reader_is_killed_and_gives_an_error_not_a_heart",
        "a_hung_chat_model_is_killed_and_meanwhile_reactions_go_on",
        "a_model_that_keeps_dying_is_tried_less_and_less_often",
        "phrases_catch_it_when_no_model_runs",
        "a_file_that_is_no_gguf_or_is_cut_short_is_one_clear_line",
    ],
    "The vision model dies": ["a_model_that_cannot_be_had_is_tried_again_and_text_goes_on"],
    "A model has more work": [
        "under_overload_it_delivers_near_capacity",
        "a_noisy_server_leaves_the_quiet_ones_their_share",
        "in_a_swamped_channel_the_newest_mentions_go_first",
    ],
    "A background task": ["a_background_task_that_raises_is_started_again_and_ends_nothing"],
    "A subscriber": ["a_subscriber_that_raises_crashes_nothing"],
    "The bot is killed": [
        "a_killed_bot_leaves_no_worker_even_a_hung_one",
        "fifty_kills_in_the_middle_of_writing_lose_no_acknowledged_opt_out",
        "a_note_that_was_confirmed_outlives_kill_9",
    ],
    "The connection to Discord drops": [
        "what_was_missed_before_a_resume_is_handled_once",
        "a_deletion_that_it_was_not_told_of_leaves_the_context",
        "after_many_sessions_in_a_day_it_waits_before_another",
    ],
    "Discord answers 429 or 5xx": [
        "a_429_is_waited_out_even_if_the_work_is_dropped_meanwhile",
        "a_message_that_got_through_despite_a_5xx_is_not_posted_twice",
    ],
    "An answer from Discord or a model never comes": [
        "a_step_that_gets_no_answer_ends_at_its_deadline",
        "a_send_whose_answer_never_comes_frees_the_channel",
        "a_share_that_may_have_arrived_is_not_made_again",
    ],
    "A permission is missing": [
        "a_permission_taken_away_causes_no_invalid_request",
        "refusals_that_it_cannot_foresee_soon_stop_it_asking",
        "three_refusals_leave_that_channel_alone_for_a_minute",
        "a_thousand_invalid_requests_in_ten_minutes_hold_all_requests",
    ],
    "The disk is full": [
        "on_a_full_disk_it_says_so_carries_on_and_stores_the_change_later",
        "a_locked_database_holds_up_no_reaction_and_loses_nothing",
        "state_moves_from_sqlite_and_outlives_a_restart_of_postgresql",
        "an_erasure_outlasts_a_locked_database_and_nothing_overtakes_it",
    ],
    "The database refuses a statement": ["what_can_never_succeed_holds_nothing_else_up"],
    "The database is damaged": ["a_damaged_database_stops_the_start_and_is_left_as_it_is"],
    "The clock jumps": [
        "a_clock_jump_neither_stalls_nor_hurries_anything",
        "timers_run_on_through_the_end_of_daylight_saving",
    ],
    "The log's reader": ["a_log_reader_that_stalls_or_closes_does_not_stop_the_bot"],
}


def test_every_row_names_its_tests():
    assert claims.gaps(FAULTS, TESTS) == []


@pytest.fixture
def world():
    with World() as world:
        yield world


def test_restarts_slow_down_and_the_fifth_crash_parks_it_for_an_hour(world):
    world.expects_crashes, world.chat.obstacle = True, lambda place, use: 1 / 0
    outages = []
    for _ in range(5):
        world.ask(requests.SpeakNow())
        crashed = world.clock.now()
        while world.guilds.summary(GUILD).health != "running":
            world.wait(0.05)
        outages.append(world.clock.now() - crashed)
    assert outages[0] < outages[1] < outages[2] < outages[3] < MINUTE
    assert outages[4] == pytest.approx(HOUR, abs=1)


def test_a_background_task_that_raises_is_started_again_and_ends_nothing(world, monkeypatch):
    delays = []

    async def sleep(seconds):
        delays.append(seconds)

    async def run():
        recovered = asyncio.Event()

        async def work():
            if len(delays) < 12:
                raise OverflowError
            recovered.set()

        task = asyncio.create_task(in_background("feeds", work))
        await asyncio.wait_for(recovered.wait(), 10)
        assert not task.done()

    monkeypatch.setattr(asyncio, "sleep", sleep)
    asyncio.run(run())
    assert delays == [*(2**n for n in range(10)), 600, 600]
    assert len(world.events("background.failed", reason="feeds")) == 12


@pytest.mark.parametrize(
    ("silent", "asked", "row"),
    [
        ("read", requests.React(), "Fetching"),
        ("reader", requests.React(), "Reading"),
        ("react", requests.React(), "Posting"),
        ("send", requests.SpeakNow(), "Posting"),
    ],
)
def test_a_step_that_gets_no_answer_ends_at_its_deadline(world, silent, asked, row):
    world.earlier("ana", "good news")
    world.chat.holding, world.reader.holding = {silent}, silent == "reader"
    answers = []
    world.route(requests.Ask(asked, answers.append))
    world.wait(claims.period(DEADLINES, row) - 1)
    assert answers == []
    world.wait(2)
    assert [answer.refusal in ("no_answer", "too_late") for answer in answers] == [True]
    world.chat.holding, world.reader.holding = set(), False
    question = world.ping("ben", "hello")
    assert [sent.reply_to for sent in world.chat.sent] == [question.id]
    assert f"{SECONDS_ON_THE_WIRE} s for each try" in DEADLINES


def test_three_refusals_leave_that_channel_alone_for_a_minute(world):
    traffic, place = Traffic(world.clock), Place(GUILD, GENERAL)
    for _ in range(3):
        assert traffic.obstacle(place, "send") is None
        traffic.note(place, "send", refusal(50013))
    world.wait(MINUTE - 1)
    assert traffic.obstacle(place, "send").code == 50013
    assert traffic.obstacle(Place(GUILD, GENERAL + 1), "send") is None
    world.wait(2)
    assert traffic.obstacle(place, "send") is None


def test_a_thousand_invalid_requests_in_ten_minutes_hold_all_requests(world):
    traffic, place = Traffic(world.clock), Place(GUILD, GENERAL)
    [on_response] = traffic.trace.on_request_end
    forbidden = SimpleNamespace(response=SimpleNamespace(status=403, headers={}))

    async def refuse():
        for _ in range(1000):
            assert traffic.obstacle(place, "react") is None
            await on_response(None, None, forbidden)

    asyncio.run(refuse())
    world.wait(10 * MINUTE - 1)
    assert traffic.obstacle(place, "react").reason == "cooling_off"
    world.wait(2)
    assert traffic.obstacle(place, "react") is None
