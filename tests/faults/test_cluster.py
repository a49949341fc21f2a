"""Several processes on a real PostgreSQL and a real llama-server."""

import subprocess

from tests.scene import GUILDMATE, Scene, assert_one_clear_line, clean_environment


def start_shards(scene, count, *options):
    shard = ("--shard-count", count, "--shard-ids")
    bots = [scene.launch(*options, *shard, number) for number in range(count)]
    for bot in bots:
        bot.wait_for("ready", timeout=120)
    bots[0].wait_for("commands.registered")
    return bots


def test_resharding_from_two_to_three_serves_every_guild_once_with_its_settings(
    tmp_path, postgres, llama_server_url
):
    options = ("--database-url", postgres.new_database(), "--model-url", llama_server_url)
    with Scene(tmp_path) as scene:
        guilds = [scene.guild, *(scene.discord.add_guild(f"Guild {n}") for n in range(5))]
        two = start_shards(scene, 2, *options)
        for number, guild in enumerate(guilds):
            change = {"key": "chattiness", "value": str(number + 1)}
            assert "Saved" in scene.slash(
                "guildmate settings", guild.owner, guild.general, **change
            )

        for count, words in ((2, "shard 1 of 2"), (3, "shard count of 2")):
            intruder = scene.launch(*options, "--shard-count", count, "--shard-ids", 1)
            assert intruder.wait() == 1
            assert_one_clear_line(intruder.stderr, words)
        assert [bot.stop() for bot in two] == [0, 0]

        three = start_shards(scene, 3, *options)
        assert [bot.wait_for("ready")["count"] for bot in three] == [2, 2, 2]
        for number, guild in enumerate(guilds):
            message = guild.general.post(guild.owner, "thank you all so much")
            three[guild.shard(3)].wait_for("reaction.added", message_id=message.id)
            assert [bool(bot.events(guild_id=guild.id)) for bot in three].count(True) == 1
            status = scene.slash("guildmate status", guild.owner, guild.general)
            assert f"of {number + 1} unprompted" in status
        scene.discord.sent.wait(reply_to=scene.ping("how are you?").id, timeout=60)
        assert len(scene.discord.sent) == 1
        assert not any(bot.events("guild.removed") for bot in two + three)


def test_state_moves_from_sqlite_and_outlives_a_restart_of_postgresql(scene, postgres):
    url = postgres.new_database()
    copy = [*GUILDMATE, "copy-state", url, "--data-dir", scene.data_dir]
    options = {
        "env": clean_environment(),
        "cwd": scene.folder,
        "capture_output": True,
        "text": True,
    }
    scene.start()
    scene.slash("guildmate mood", mood="shy")
    assert "Stop it first" in subprocess.run(copy, **options).stderr
    scene.bot.stop()
    assert subprocess.run(copy, **options).stdout == "Copied 1 server.\n"
    assert "already holds" in subprocess.run(copy, **options).stderr

    bot = scene.start("--database-url", url)
    assert "shy" in scene.slash("guildmate status")
    postgres.control("stop")
    try:
        assert "could not store" in scene.slash("guildmate mood", mood="cozy")
        scene.expect_reaction()
    finally:
        postgres.control("start")
    bot.wait_for("store.recovered")
    assert scene.launch("--database-url", url).wait() == 1
    bot.kill()
    scene.start("--database-url", url)
    assert "cozy" in scene.slash("guildmate status")
