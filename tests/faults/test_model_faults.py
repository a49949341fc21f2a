import os
import signal
import urllib.request

import psutil
import pytest

from tests.scene import Scene, leaving_no_process


@pytest.mark.parametrize("role", ["model", "reader"])
def test_a_killed_model_process_is_restarted(scene, tiny_gguf, role):
    bot = scene.start(gguf=tiny_gguf)
    pid = bot.wait_for(f"{role}.started")["pid"]
    os.kill(pid, signal.SIGKILL)
    bot.wait_for(f"{role}.died")
    bot.wait_for(f"{role}.started", pid=lambda new: new != pid)
    scene.expect_reaction()
    assert scene.discord.sent.wait(reply_to=scene.ping().id, timeout=60)


def test_a_hung_reader_is_killed_and_gives_an_error_not_a_heart(scene):
    bot = scene.start(env={"GUILDMATE_MODEL_HANG_SECONDS": 3})
    pid = bot.wait_for("reader.started")["pid"]
    with leaving_no_process(bot.pid):
        os.kill(pid, signal.SIGSTOP)
        stuck = scene.general.post(scene.ana, "hello")
        in_danger = scene.ping("i want to die")
        assert "unprompted messages left" in scene.slash("guildmate status")
        bot.wait_for("reaction.failed", message_id=stuck.id, reason="model_down")
    assert "helpline" in scene.discord.sent.wait(reply_to=in_danger.id).content
    bot.wait_for("reader.started", pid=lambda new: new != pid)
    scene.expect_reaction()
    assert not scene.discord.reactions.where(message_id=stuck.id)


def test_a_hung_chat_model_is_killed_and_meanwhile_reactions_go_on(scene, tiny_gguf):
    bot = scene.start(gguf=tiny_gguf, env={"GUILDMATE_MODEL_HANG_SECONDS": 5})
    pid = bot.wait_for("model.started")["pid"]
    os.kill(pid, signal.SIGSTOP)
    stuck = scene.ping()
    scene.expect_reaction()
    assert not bot.events("model.died")
    bot.wait_for("message.failed", message_id=stuck.id, reason="model_down")
    bot.wait_for("model.started", pid=lambda new: new != pid)
    assert not psutil.pid_exists(pid)


def test_a_model_that_fails_at_every_start_is_retried_until_it_works(scene, sabotage, tiny_gguf):
    sabotage.begin("worker")
    bot = scene.bot = scene.launch(gguf=tiny_gguf, env=sabotage.env)
    bot.wait_for("model.died", retry_in_s=lambda delay: delay >= 2)
    bot.wait_for("reader.died", retry_in_s=lambda delay: delay >= 2)
    bot.wait_for("gateway.connected")
    bot.wait_for("commands.registered")
    scene.general.post(scene.ana, "earlier", age=60)
    assert "model is not running" in scene.slash("react")
    assert not bot.events("ready")
    sabotage.end("worker")
    bot.wait_for("ready")
    scene.expect_reaction()


def test_a_killed_bot_leaves_no_worker_even_a_hung_one(scene, tiny_gguf):
    bot = scene.start(gguf=tiny_gguf)
    with leaving_no_process(bot.pid):
        os.kill(bot.wait_for("model.started")["pid"], signal.SIGSTOP)
        bot.kill()


def test_heartbeats_commands_and_the_panel_work_through_a_90_second_generation(tmp_path):
    with Scene(tmp_path, heartbeat_seconds=5) as scene:
        bot = scene.start(env={"GUILDMATE_MODEL_TIMEOUT_SECONDS": 120})
        scene.model.may_answer.clear()
        question = scene.ping("take your time")
        assert scene.model.asked.wait(10)
        for _ in range(19):
            scene.discord.heartbeats.wait(after=len(scene.discord.heartbeats))
            assert "unprompted messages left" in scene.slash("guildmate status")
            with urllib.request.urlopen(f"http://127.0.0.1:{bot.panel_port}/healthz") as health:
                assert health.status == 200
        scene.model.may_answer.set()
        assert bot.wait_for("message.sent", message_id=question.id)
        assert len(scene.discord.sent) == 1
        assert len(scene.discord.typing) >= 10
        assert (len(scene.discord.identifies), len(scene.discord.resumes)) == (1, 0)
