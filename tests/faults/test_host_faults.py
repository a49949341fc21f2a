import contextlib
import json
import random
import resource
import sqlite3
import subprocess
from datetime import UTC, datetime

import pytest

from tests.bot_process import free_port
from tests.scene import GUILDMATE, assert_one_clear_line, clean_environment


def stored_state(scene):
    with contextlib.closing(sqlite3.connect(scene.data_dir / "guildmate.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        query = "SELECT state FROM guilds WHERE guild_id = ?"
        return json.loads(database.execute(query, [scene.guild.id]).fetchone()[0])


def test_fifty_kills_in_the_middle_of_writing_lose_no_acknowledged_opt_out(scene):
    rng, acknowledged = random.Random(9), set()
    for _ in range(50):
        bot = scene.launch("--reader", "none")  # which starts sooner
        bot.wait_for("commands.registered")
        scene.discord.gateway.wait_connected()
        scene.discord.gateway.catch_up()
        members = [scene.guild.add_member("member") for _ in range(12)]
        asked = [scene.discord.slash(member, scene.general, "optout") for member in members]
        rng.choice(asked[:6]).wait_answer("opted out")
        bot.kill()
        for member, interaction in zip(members, asked, strict=True):
            if any("opted out" in answer.text for answer in interaction.answers):
                acknowledged.add(member.id)
    assert len(acknowledged) >= 50
    assert acknowledged <= set(stored_state(scene)["opted_out"])


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_on_a_full_disk_it_says_so_carries_on_and_stores_the_change_later(scene):
    bot = scene.start()
    scene.slash("guildmate mood", mood="shy")
    unlimited = resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    assert "could not store" in scene.slash("optout", scene.ana)
    bot.wait_for("store.failed")
    scene.expect_reaction()
    resource.prlimit(bot.pid, resource.RLIMIT_FSIZE, unlimited)
    bot.wait_for("store.recovered")
    bot.kill()
    assert {"mood": "shy", "opted_out": [scene.ana.id]}.items() <= stored_state(scene).items()


def test_a_locked_database_holds_up_no_reaction_and_loses_nothing(scene):
    bot = scene.start()
    with contextlib.closing(sqlite3.connect(scene.data_dir / "guildmate.db")) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        assert "could not store" in scene.slash("optout", scene.ana)
        assert "locked" in bot.wait_for("store.failed")["detail"]
        scene.expect_reaction()
    bot.wait_for("store.recovered")
    assert stored_state(scene)["opted_out"] == [scene.ana.id]


def test_a_damaged_database_stops_the_start_and_is_left_as_it_is(scene):
    scene.start()
    scene.slash("optout", scene.ana)
    assert scene.bot.stop() == 0
    path = scene.data_dir / "guildmate.db"
    whole = path.read_bytes()
    for damaged in (
        b"",
        b"not a database" * 500,
        whole[:5000],
        whole[:4096] + b"\xff" * (len(whole) - 4096),
    ):
        path.write_bytes(damaged)
        bot = scene.launch()
        assert bot.wait() == 1
        assert_one_clear_line(bot.stderr, "guildmate.db", "Restore a backup")
        assert path.read_bytes() == damaged


@pytest.mark.parametrize("shards", [(), ("--shard-count", 2, "--shard-ids", 1)])
def test_a_second_copy_for_the_same_guilds_is_refused(scene, shards):
    scene.start()
    second = scene.launch(*shards)
    assert second.wait() == 1
    assert_one_clear_line(second.stderr, "Another Guildmate")
    scene.expect_reaction()
    assert len(scene.discord.identifies) == 1


@pytest.mark.parametrize("jump", [-86_400, 86_400])
def test_a_clock_jump_neither_stalls_nor_hurries_anything(scene, sabotage, jump):
    config = "reaction_interval_minutes = 0.03\nscheduled_reaction_probability = 1"
    bot = scene.start(env=sabotage.env, config=config)
    sabotage.begin("clock", str(jump))
    scene.discord.sent.wait(reply_to=scene.ping().id)
    earlier = scene.general.post(scene.ana, "an hour ago", age=3600)
    bot.wait_for("reaction.added", message_id=earlier.id, trigger="timer")
    assert len(scene.discord.sent) == 1


def test_a_host_whose_clock_is_a_day_ahead_judges_age_by_discords(scene, sabotage):
    sabotage.begin("clock", "86400")
    scene.start(env=sabotage.env)
    scene.expect_reaction()


def test_timers_run_on_through_the_end_of_daylight_saving(scene):
    # A zone whose clocks go back an hour in a few seconds' time.
    change = datetime.fromtimestamp(datetime.now(UTC).timestamp() + 3600 + 8, UTC)
    day = change.timetuple().tm_yday - 1
    zone = f"STD0DST,{(day + 180) % 365}/0,{day}/{change:%H:%M:%S}"
    config = "reaction_interval_minutes = 0.02\nscheduled_reaction_probability = 0"
    bot = scene.start(env={"TZ": zone}, config=config)
    afterwards = datetime.fromtimestamp(change.timestamp() - 3600 + 2, UTC).isoformat()
    assert bot.wait_for("reaction.skipped", timestamp=lambda time: time > afterwards, timeout=30)


@pytest.mark.parametrize("reader", ["stalls", "closes"])
def test_a_log_reader_that_stalls_or_closes_does_not_stop_the_bot(scene, reader):
    config = scene.folder / "guildmate.toml"
    config.write_text(f"[defaults]\nchannels = [{scene.general.id}]\nreaction_probability = 0")
    options = {
        "config": config,
        "data-dir": scene.data_dir,
        "discord-api": scene.discord.api_url,
        "discord-gateway": scene.discord.gateway_url,
        "model-url": scene.model.url,
        "panel-port": free_port(),
    }
    with subprocess.Popen(
        [*GUILDMATE, "serve", *(f"--{name}={value}" for name, value in options.items())],
        env=clean_environment(DISCORD_TOKEN=scene.discord.token),
        cwd=scene.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as bot:
        scene.callback(bot.kill)
        next(line for line in bot.stdout if b'"ready"' in line)
        if reader == "closes":
            bot.stdout.close()
        for _ in range(25):
            scene.discord.flood([scene.general], 1000, text=lambda number: f"Miku {number}")
            scene.slash("why")
        scene.discord.sent.wait(reply_to=scene.ping().id)
        if reader == "stalls":
            assert json.loads(next(line for line in bot.stdout if b"log.dropped" in line))["count"]
        bot.terminate()
        assert bot.wait(5) == 0
        assert (b"log cannot be written" in bot.stderr.read()) == (reader == "closes")
