"""The whole program with the real vision model and reader."""

import re

import psutil

from adapters.llm.files.fetch import fetch_model
from tests.drawings import cat, png_that_claims, saved


def test_pictures_from_the_switch_to_a_reaction_and_an_answer(scene, small_gguf):
    fetch_model("vision")
    bot, media, general, ana = (
        scene.start(gguf=small_gguf),
        scene.discord.media,
        scene.general,
        scene.ana,
    )
    photo = saved(cat(), "JPEG")

    def post(text="", file=photo, **options):
        return general.post(ana, text, attachments=[media.attachment(file, **options)])

    def reaction_to(message):
        return scene.discord.reactions.wait(message_id=message.id, timeout=120).emoji

    def answer_about(message, words):
        question = f"{scene.guild.me.mention} {words}"
        asked = general.post(scene.admin, question, reply_to=message)
        return scene.discord.sent.wait(reply_to=asked.id, timeout=90).content.lower()

    earlier = post()
    scene.expect_reaction()
    assert media.requests == bot.events("vision.started") == []

    scene.slash("guildmate settings", key="pictures", value="true")
    pid = bot.wait_for("vision.started")["pid"]
    post(name="SPOILER_photo.jpg")
    general.post(ana, "||https://gifs.example/view/1||", embeds=[media.gif_preview(photo)])
    bomb = post(file=png_that_claims(50_000, 50_000))
    assert reaction_to(post()) == "🐱"
    assert len(media.requests) == 2
    assert not any("Authorization" in headers for _, headers in media.requests)
    (unseen,) = bot.events("picture.unseen")
    assert (unseen["message_id"], unseen["reason"]) == (str(bomb.id), "picture_too_large")

    gif = media.gif_preview(saved(cat(), "GIF"))
    assert reaction_to(general.post(ana, gif["url"], embeds=[gif]))
    assert len(media.requests) == 3

    media.expire_links()
    assert re.search(r"n['’]t|\b(no|not|cannot|unable|only)\b", answer_about(bomb, "what's this?"))
    assert bot.events("picture.unseen")[-1]["reason"] == "picture_gone"

    media.expire_links(*earlier.parts["attachments"])
    # A small chat model strays from the point now and then.
    questions = "what's this?", "what animal is this?", "what is in this picture?"
    assert any(re.search(r"\b(cat|kitt)", answer_about(earlier, each)) for each in questions)

    scene.slash("guildmate settings", key="pictures", value="false")
    bot.wait_for("vision.stopped")
    assert not psutil.pid_exists(pid)
    assert not bot.events("vision.died")
