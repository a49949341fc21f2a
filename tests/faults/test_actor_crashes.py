import psutil

from tests.scene import assert_one_clear_line, leaving_no_process


def test_a_guild_actor_that_crashes_once_comes_back_with_its_state(scene, sabotage):
    bot = scene.start(env=sabotage.env)
    scene.slash("guildmate mood", mood="shy")
    scene.slash("optout", scene.ana)
    sabotage.begin(f"guild-{scene.guild.id}", "once")
    scene.general.post(scene.admin, "this one is lost")
    bot.wait_for("actor.restarted", guild_id=scene.guild.id)
    assert "sabotage" in bot.wait_for("actor.crashed")["exception"]
    ignored = scene.ping()
    scene.expect_reaction()
    assert "shy" in scene.slash("guildmate status")
    assert {event["reason"] for event in bot.events(message_id=ignored.id)} == {"opted_out"}


def test_a_guild_actor_that_crashes_at_its_start_is_started_again(scene, sabotage):
    sabotage.begin(f"guild-{scene.guild.id}", "once")
    scene.start(env=sabotage.env).wait_for("actor.restarted", guild_id=scene.guild.id)
    scene.expect_reaction()


def test_a_guild_actor_that_always_crashes_is_parked_and_the_others_carry_on(scene, sabotage):
    other = scene.discord.add_guild("Next door")
    sabotage.begin(f"guild-{scene.guild.id}")
    bot = scene.start(env=sabotage.env)
    bot.wait_for("actor.parked", guild_id=scene.guild.id)
    assert "crash" in scene.slash("guildmate status")
    question = scene.discord.slash(scene.admin, scene.general, "guildmate forget").wait_answer()
    assert "all members' notes" in question.text
    question.click("Forget it all").wait_answer("has forgotten")
    scene.expect_reaction(other.general, other.add_member("ben"))
    assert len(bot.events("actor.crashed")) == 5


def test_a_crashed_inference_actor_is_replaced_along_with_its_worker(scene, sabotage, tiny_gguf):
    bot = scene.start(gguf=tiny_gguf, env=sabotage.env)
    seen = len(bot.log)
    reader = bot.wait_for("reader.started")["pid"]
    sabotage.begin("inference", "once")
    lost = scene.general.post(scene.ana, "this one is lost")
    bot.wait_for("actor.restarted", actor="inference")
    bot.wait_for("reaction.failed", message_id=lost.id, reason="model_down", timeout=10)
    bot.wait_for("reader.started", after=seen)
    assert not psutil.pid_exists(reader) and not bot.events("model.started", after=seen)
    scene.expect_reaction()


def test_a_dead_supervisor_ends_the_process_with_a_failure(scene, sabotage, tiny_gguf):
    bot = scene.start(gguf=tiny_gguf, env=sabotage.env)
    with leaving_no_process(bot.pid):
        sabotage.begin("supervisor")
        scene.discord.add_guild("Newcomer")
        assert bot.wait() == 1
    assert bot.events("actor.crashed", actor="supervisor", level="critical")
    assert_one_clear_line(bot.stderr, "supervisor")
