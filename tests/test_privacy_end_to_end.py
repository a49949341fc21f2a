"""The real process keeps people's words apart, and leaves nothing of an erased note on disk."""

import re

WITH_DMS = {"GUILDMATE_DIRECT_MESSAGES": "true"}


def answer_to(scene, member, channel, text):
    """With no channel, it is a direct message."""
    if channel is None:
        message = scene.discord.direct_message(member, text)
    else:
        message = channel.post(member, f"{channel.guild.me.mention} {text}")
    scene.discord.sent.wait(reply_to=message.id)
    return message


def test_nothing_crosses_between_members_servers_or_direct_messages(scene):
    ana, ben = scene.ana, scene.guild.add_member("ben")
    other = scene.discord.add_guild("Other room")
    speakers = {
        "anahere": (ana, scene.general),
        "benhere": (ben, scene.general),
        "anathere": (other.add_member("", like=ana), other.general),
        "anadirect": (ana, None),
        "bendirect": (ben, None),
    }
    shared = {
        "anahere": {"chatbenhere", "lorehere"},
        "benhere": {"chatanahere", "lorehere"},
    }

    def check(question):
        for name, speaker in speakers.items():
            asked = len(scene.model.prompts)
            scene.model.replies = [f"I hear it is Zznote{name}."]  # as a model would repeat it
            answer_to(scene, *speaker, f"{question}, asks {name}?")
            shown = set(re.findall(r"Zz(\w+)", " ".join(scene.model.prompts[asked:])))
            yield shown, {f"note{name}", f"chat{name}"} | shared.get(name, set())

    bot = scene.start(config="replies_per_minute = 60", env=WITH_DMS)
    scene.slash("guildmate lore add", name="Parrots", text="Every parrot is called Zzlorehere.")
    for name, speaker in speakers.items():
        answer_to(scene, *speaker, f"remember that my parrot is called Zznote{name}")
        answer_to(scene, *speaker, f"I have just been to Zzchat{name}, do you like it there?")
    for shown, allowed in check("what is my parrot called"):
        assert shown == allowed
    assert bot.stop() == 0

    scene.start(config="replies_per_minute = 60", env=WITH_DMS)
    for shown, allowed in check("what name does my parrot have"):
        assert shown == allowed


def test_an_erased_note_is_in_no_file_of_the_data_folder(scene):
    def on_disk():
        files = (path for path in scene.data_dir.rglob("*") if path.is_file())
        found = (re.findall(rb"Zz([a-z]+)Zz", path.read_bytes()) for path in files)
        return {word.decode() for words in found for word in words}

    def wait_for_the_database():
        """A change is answered once all that came before it is on disk."""
        assert "opted back in" in scene.slash("optin")

    def expect_gone(word):
        left.remove(word)
        assert on_disk() == left

    other = scene.discord.add_guild("Other room")
    ben, cleo = scene.guild.add_member("ben"), scene.guild.add_member("cleo")
    speakers = {
        "deleted": (scene.ana, scene.general),
        "optout": (ben, scene.general),
        "forget": (cleo, scene.general),
        "removal": (other.add_member("dev"), other.general),
        "direct": (scene.ana, None),
    }
    bot = scene.start(config="replies_per_minute = 60", env=WITH_DMS)
    requests, left = {}, set(speakers)
    for word, speaker in speakers.items():
        requests[word] = answer_to(scene, *speaker, f"remember that my cat is called Zz{word}Zz")
        answer_to(scene, *speaker, f"what is my cat called, besides Zzchat{word}Zz?")
    cleo.leave()
    assert on_disk() == left

    requests["deleted"].delete()
    assert "keeps no notes" in scene.slash("memories", by=scene.ana)
    wait_for_the_database()
    expect_gone("deleted")
    scene.slash("optout", by=ben)
    expect_gone("optout")
    question = scene.discord.slash(scene.admin, scene.general, "guildmate forget").wait_answer()
    question.click("Forget it all").wait_answer("forgotten")
    expect_gone("forget")
    other.leave()
    bot.wait_for("guild.removed", guild_id=other.id)
    wait_for_the_database()
    expect_gone("removal")
    scene.slash("optout", by=scene.ana, at=scene.discord.direct_channel(scene.ana))
    expect_gone("direct")
    assert "Zz" not in repr(bot.log) + bot.stderr
