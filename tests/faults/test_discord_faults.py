import re

import pytest

from adapters.discord.traffic import REFUSALS_BEFORE_PAUSE, SECONDS_ON_THE_WIRE


def test_what_was_missed_before_a_resume_is_handled_once(scene):
    bot = scene.start()
    before = scene.expect_reaction()
    scene.discord.gateway.drop()
    missed = scene.ping("did you get this?")
    bot.wait_for("gateway.resumed")
    scene.discord.sent.wait(reply_to=missed.id)
    scene.expect_reaction()
    assert (len(scene.discord.sent), len(scene.discord.identifies)) == (1, 1)
    assert len(scene.discord.requests.where(route="react", path=lambda p: str(before.id) in p)) == 1


def test_joins_outages_removals_and_a_new_session_leave_one_actor_a_guild(scene):
    left_meanwhile = scene.discord.add_guild("Fickle")
    bot = scene.start(config="reaction_interval_minutes = 0.02\nscheduled_reaction_probability = 0")
    scene.slash("guildmate mood", mood="shy")
    scene.guild.begin_outage()
    bot.wait_for("guild.unavailable")
    scene.guild.end_outage()
    scene.expect_reaction()
    scene.guild.leave()
    bot.wait_for("guild.removed", guild_id=scene.guild.id)
    scene.guild.rejoin()
    bot.wait_for("guild.joined", guild_id=scene.guild.id)
    scene.expect_reaction()

    seen = len(bot.log)
    scene.discord.gateway.drop(resumable=False)
    left_meanwhile.leave()
    bot.wait_for("guild.removed", guild_id=left_meanwhile.id)
    bot.wait_for("gateway.connected", after=seen)
    scene.discord.sent.wait(reply_to=scene.ping().id)
    assert "shy" in scene.slash("guildmate status")

    # A guild's job is due once a second, so a second actor would show as two ticks in one.
    seen = len(bot.log)
    ticks = []
    for _ in range(3):
        ticks.append(bot.wait_for("reaction.skipped", trigger="timer", after=seen))
        seen = bot.log.index(ticks[-1]) + 1
    assert {tick["guild_id"] for tick in ticks} == {str(scene.guild.id)}
    assert len({re.sub(r"\.\d+Z", "", tick["timestamp"]) for tick in ticks}) == 3
    assert len(scene.discord.sent) == 2  # the hello on being added again, and the answer


def test_a_failed_first_handshake_is_tried_again(scene):
    scene.discord.gateway.fail_handshakes(1)
    scene.start()
    scene.expect_reaction()
    assert len(scene.discord.identifies) == 1


def test_discord_being_down_at_the_start_is_waited_out(scene):
    scene.discord.faults.fail("me", 503, times=2)
    assert len(scene.start().events("gateway.failed")) == 2
    scene.expect_reaction()


def test_after_many_sessions_in_a_day_it_waits_before_another(scene):
    bot = scene.start()
    for _ in range(150):
        scene.discord.identifies.add(scene.discord.identifies[0])
    scene.discord.gateway.drop(resumable=False)
    assert bot.wait_for("gateway.throttled")["retry_in_s"] > 200
    assert len(scene.discord.identifies) == 151
    assert bot.stop(timeout=5) == 0


@pytest.mark.parametrize("is_global", [False, True], ids=["route", "global"])
def test_a_429_is_waited_out_even_if_the_work_is_dropped_meanwhile(scene, is_global):
    bot = scene.start()
    scene.discord.faults.rate_limit("typing", 1.5, is_global=is_global)
    scene.discord.faults.rate_limit("react", 1.5, is_global=is_global)
    scene.model.may_answer.clear()
    dropped = scene.ping("never mind")
    scene.discord.requests.wait(status=429)
    dropped.delete()
    bot.wait_for("message.skipped", reason="message_deleted")
    scene.model.may_answer.set()
    scene.discord.sent.wait(reply_to=scene.ping("something else").id)
    scene.expect_reaction()
    assert len(scene.discord.sent) == 1
    assert scene.discord.invalid_requests <= 2
    assert bot.events("library", detail=lambda text: "rate limited" in text)


@pytest.mark.parametrize("status", [500, 503])
def test_a_message_that_got_through_despite_a_5xx_is_not_posted_twice(scene, status):
    bot = scene.start()
    scene.discord.faults.fail("send", status, carried_out=True)
    bot.wait_for("message.sent", message_id=scene.ping().id)
    assert len(scene.discord.requests.where(route="send")) == 2
    assert len(scene.discord.sent) == 1


def test_lasting_5xx_is_logged_and_survived(scene):
    bot = scene.start()
    scene.discord.faults.fail("react", 503, times=3)
    message = scene.general.post(scene.ana, "hello")
    bot.wait_for("reaction.failed", message_id=message.id, reason="discord_error")
    scene.expect_reaction()


def test_a_channel_deleted_during_a_reply_drops_the_reply(scene):
    bot = scene.start()
    spare = scene.guild.add_channel("spare")
    scene.slash("guildmate channel", at=spare)
    scene.model.may_answer.clear()
    question = scene.ping()
    assert scene.model.asked.wait(10)
    scene.general.delete()
    bot.wait_for("message.skipped", message_id=question.id)
    scene.model.may_answer.set()
    scene.expect_reaction(spare)
    assert scene.general.mention not in scene.slash("guildmate status", at=spare)
    assert len(scene.discord.sent) == 0


def test_a_permission_taken_away_causes_no_invalid_request(scene):
    bot = scene.start()
    scene.general.deny("add_reactions", "send_messages")
    for number in range(50):
        last = scene.ping(f"number {number}")
    bot.wait_for("message.failed", message_id=last.id, code=50013)
    scene.general.clear_overwrites()
    scene.expect_reaction()
    assert scene.discord.invalid_requests == 0


def test_refusals_that_it_cannot_foresee_soon_stop_it_asking(scene):
    bot = scene.start()
    scene.discord.faults.fail("react", 403, 50013, times=None)
    for number in range(30):
        message = scene.general.post(scene.ana, f"number {number}")
        bot.wait_for("reaction.failed", message_id=message.id)
    assert scene.discord.invalid_requests == REFUSALS_BEFORE_PAUSE


def test_many_guilds_at_once_stay_under_the_global_limit(scene):
    guilds = [scene.discord.add_guild(f"Guild {number}") for number in range(120)]
    scene.start()
    for guild in guilds:
        guild.general.post(guild.owner, "hello")
    scene.discord.reactions.wait_count(120, timeout=60)
    assert scene.discord.invalid_requests == 0


def test_a_send_whose_answer_never_comes_frees_the_channel(scene):
    bot = scene.start()
    silence = scene.discord.faults.hold("send")
    lost = scene.ping("first")
    silence.wait()
    waiting = scene.ping("second", member=scene.admin)
    failure = bot.wait_for("message.failed", message_id=lost.id, reason="no_answer")
    assert SECONDS_ON_THE_WIRE <= failure["latency_ms"] / 1000 < SECONDS_ON_THE_WIRE + 10
    scene.discord.wait_until(lambda: silence.arrived == 2, "the next message")
    silence.release()
    bot.wait_for("message.sent", message_id=waiting.id)
    assert len(scene.discord.sent.where(reply_to=lost.id)) <= 1
