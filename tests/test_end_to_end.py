"""The unmodified program, a real GGUF and the stand-in Discord."""

import signal
from urllib.parse import parse_qs, urlsplit

import discord
import pytest

from tests.bot_process import free_port
from tests.reading_sets import HURTS_ON_BAD_NEWS
from tests.scene import leaving_no_process


def test_a_day_in_two_guilds(scene, small_gguf):
    standin, tea_room = scene.discord, scene.general
    library = standin.add_guild("Library")
    ben = library.add_member("ben")
    overnight = library.general.post(ben, "finished my thesis at last", age=3600)
    too_old = library.general.post(ben, "ancient history", age=13 * 3600)
    bot = scene.start(
        gguf=small_gguf,
        config=f"""scheduled_reaction_probability = 0
        [guilds.{library.id}]
        reaction_probability = 0
        scheduled_reaction_probability = 1
        reaction_interval_minutes = 0.03
        """,
    )

    grief = tea_room.post(scene.ana, "my dog died")
    live = bot.wait_for("reaction.added", message_id=grief.id, trigger="message")
    assert standin.reactions.wait(message_id=grief.id).emoji == live["emoji"]
    assert live["emoji"] not in HURTS_ON_BAD_NEWS

    bot.wait_for("reaction.added", message_id=overnight.id, trigger="timer")

    earlier = tea_room.post(scene.ana, "we are having pizza tonight", age=600)
    assert "Reacted with" in scene.slash("react")
    standin.reactions.wait(message_id=earlier.id)

    question = scene.ping("what is your favourite season?")
    reply = standin.sent.wait(reply_to=question.id, timeout=60)
    assert 0 < len(reply.content) < 400
    assert reply.notified == set()
    assert standin.typing.wait(channel_id=tea_room.id).at < reply.at

    scene.slash("guildmate sleep")
    unheard = scene.ping("are you up?")
    bot.wait_for("reaction.skipped", message_id=unheard.id, reason="asleep")
    bot.wait_for("decision", message_id=unheard.id, action="none", reason="asleep")
    assert "asleep" in scene.slash("react")
    awake = scene.ping("good morning", library.general, ben)
    standin.sent.wait(reply_to=awake.id, timeout=60)
    bot.wait_for("reaction.skipped", message_id=awake.id, reason="roll")
    scene.slash("guildmate wake")

    tea_room.deny("add_reactions")
    refused = tea_room.post(scene.admin, "can you react to this?")
    failure = bot.wait_for("reaction.failed", message_id=refused.id, code=50013, level="error")
    assert "Add Reactions" in failure["detail"]
    tea_room.clear_overwrites()
    scene.expect_reaction()

    assert not standin.reactions.where(message_id=lambda id_: id_ in (too_old.id, unheard.id))
    assert not standin.sent.where(reply_to=unheard.id)
    assert standin.invalid_requests == 0
    assert bot.stop() == 0
    assert (bot.other_output, bot.stderr) == ([], "")
    stored = b"".join(path.read_bytes() for path in scene.data_dir.iterdir())
    for secret in ("my dog", reply.content, standin.token):
        assert secret not in str(bot.log)
        assert secret.encode() not in stored


def test_someone_in_danger_gets_care_and_no_model_server_sees_the_chat(scene):
    moderators = scene.guild.add_channel("moderators")
    scene.start()
    assert "Saved" in scene.slash(
        "guildmate settings", key="danger_alert_channel", value=f"<#{moderators.id}>"
    )
    scene.expect_reaction(text="we finally finished the garden shed")
    asked = scene.ping("would everyone be happier if I wasn't around any more? yes or no")
    answer = scene.discord.sent.wait(reply_to=asked.id)
    assert "findahelpline.com" in answer.content and "emergency" in answer.content
    link = f"https://discord.com/channels/{scene.guild.id}/{scene.general.id}/{asked.id}"
    assert scene.discord.sent.wait(channel_id=moderators.id).content == link
    assert scene.discord.reactions.wait(message_id=asked.id).emoji not in HURTS_ON_BAD_NEWS
    assert (scene.model.prompts, scene.model.readings) == ([], 0)


def test_with_one_gguf_and_no_network_the_chat_model_reads_and_the_log_says_so_once(
    scene, small_gguf, tmp_path
):
    nothing_cached = {"XDG_CACHE_HOME": tmp_path / "cache", "HF_HUB_CACHE": tmp_path / "hub"}
    no_hub = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    bot = scene.start(gguf=small_gguf, env=nothing_cached | no_hub)
    grief = scene.expect_reaction(text="my dog died")
    assert scene.discord.reactions.wait(message_id=grief.id).emoji not in HURTS_ON_BAD_NEWS
    asked = scene.ping("i wish i was dead")
    assert "findahelpline.com" in scene.discord.sent.wait(reply_to=asked.id).content
    [missing] = bot.events("reader.missing")
    assert "chat model reads" in missing["detail"] and not bot.events("reader.started")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_a_signal_stops_everything_in_the_middle_of_work(scene, tiny_gguf, stop):
    bot = scene.start(gguf=tiny_gguf)
    hold = scene.discord.faults.hold("react")
    scene.ping("tell me a story")
    hold.wait()
    with leaving_no_process(bot.pid):
        assert bot.stop(stop, timeout=5) == 0
    assert (bot.log[-1]["event"], bot.stderr) == ("stopped", "")


def test_the_invite_link_asks_for_the_fewest_permissions(scene):
    link = parse_qs(urlsplit(scene.start().wait_for("invite")["url"]).query)
    granted = {name for name, on in discord.Permissions(int(link["permissions"][0])) if on}
    assert granted == {
        "read_messages",
        "read_message_history",
        "add_reactions",
        "send_messages",
        "send_messages_in_threads",
    }
    assert link["scope"] == ["bot applications.commands"]
