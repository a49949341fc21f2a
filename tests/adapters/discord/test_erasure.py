"""Deletions as Discord really reports them, or fails to."""

import pytest

SECRET = "my cat is Zorblax"


def answer(scene, message):
    """Returns the prompt that it was written from."""
    scene.bot.wait_for("message.sent", message_id=message.id)
    return scene.model.prompts[-1]


def hide_channel(scene):
    scene.general.deny("view_channel")
    return scene.general.clear_overwrites


def hide_by_role(scene):
    scene.guild.everyone.revoke("view_channel")
    return lambda: scene.guild.everyone.grant("view_channel")


def take_role(scene):
    role = scene.guild.add_role("readers", "view_channel")
    scene.guild.me.give(role)
    scene.general.allow("view_channel", target=role)
    scene.general.deny("view_channel", target=scene.guild.everyone)
    scene.discord.gateway.catch_up()
    scene.guild.me.take(role)
    return lambda: scene.guild.me.give(role)


def begin_outage(scene):
    scene.guild.begin_outage()
    return scene.guild.end_outage


def end_session(scene):
    seen = len(scene.bot.log)
    scene.discord.gateway.drop(resumable=False)
    return lambda: scene.bot.wait_for("gateway.connected", after=seen)


@pytest.mark.parametrize(
    "begin", [hide_channel, hide_by_role, take_role, begin_outage, end_session]
)
def test_a_deletion_that_it_was_not_told_of_leaves_the_context(room, begin):
    room.general.post(room.admin, "nice weather")
    secret = room.general.post(room.admin, SECRET)
    assert SECRET in answer(room, room.ping("first"))
    with room.discord.changed:  # so that no new session can start before the deletion
        end = begin(room)
        secret.delete()
    end()
    prompt = answer(room, room.ping("second"))
    assert "nice weather" in prompt and "Zorblax" not in prompt


def test_a_message_deleted_while_the_history_is_on_its_way_is_not_used(room):
    room.general.post(room.admin, "nice weather", age=60)
    secret = room.general.post(room.admin, SECRET, age=30)
    fetch = room.discord.faults.hold("history", channel=room.general)
    question = room.ping()
    fetch.wait()
    secret.delete()
    room.general.messages[secret.id] = secret  # Discord had already put its answer together
    room.expect_reaction()
    fetch.release()
    prompt = answer(room, question)
    assert "nice weather" in prompt and "Zorblax" not in prompt


@pytest.mark.parametrize("erase", ["delete", "edit"])
def test_its_answer_to_a_deleted_message_is_not_read_back_after_a_restart(scene, erase):
    scene.start()
    scene.model.replies += ["Fine, thanks.", "Zorblax is a fine name."]
    answer(scene, scene.ping("how are you?"))
    secret = scene.ping(SECRET)
    answer(scene, secret)
    assert scene.bot.stop() == 0
    secret.delete() if erase == "delete" else secret.edit("never mind")
    scene.start()
    prompt = answer(scene, scene.ping("what did you say?"))
    assert "Fine, thanks." in prompt and "Zorblax" not in prompt


@pytest.mark.parametrize("is_global", [False, True], ids=["route", "global"])
def test_a_send_that_waits_out_a_429_is_called_back_when_its_message_is_deleted(room, is_global):
    room.discord.faults.rate_limit("send", 1.5, is_global=is_global, channel=room.general)
    question = room.ping(SECRET)
    room.discord.requests.wait(route="send", channel_id=room.general.id, status=429)
    question.delete()
    room.bot.wait_for("message.skipped", message_id=question.id, reason="message_deleted")
    later = room.ping("something else")
    answer(room, later)
    assert [sent.reply_to for sent in room.discord.sent.where(guild_id=room.guild.id)] == [later.id]


def test_a_send_that_waits_out_a_429_is_written_again_without_a_deleted_line(room):
    secret = room.general.post(room.admin, SECRET)
    room.model.replies += ["Zorblax is a fine name.", "No idea."]
    room.discord.faults.rate_limit("send", 1.5, channel=room.general)
    question = room.ping("what do you think?")
    room.discord.requests.wait(route="send", channel_id=room.general.id, status=429)
    secret.delete()
    answer(room, question)
    assert [sent.content for sent in room.discord.sent.where(guild_id=room.guild.id)] == [
        "No idea."
    ]


@pytest.mark.parametrize("status", [500, 503])
def test_a_send_that_may_have_arrived_is_not_written_again_after_a_deletion(room, status):
    line = room.general.post(room.admin, SECRET)
    room.discord.faults.fail("send", status, channel=room.general, carried_out=True)
    question = room.ping("what do you think?")
    room.discord.requests.wait(route="send", channel_id=room.general.id, status=status)
    line.delete()
    answer(room, room.ping("something else", member=room.admin))
    assert len(room.discord.sent.where(reply_to=question.id)) == 1
