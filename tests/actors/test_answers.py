"""A command's answer tells what really happened, and what is still in the way."""

from dataclasses import replace

import pytest

from actors import requests
from models.emoji.shortcodes import emoji_named
from models.moment import DAY, HOUR, MINUTE
from models.settings.guild_settings import SettingsFile
from models.why_not import Failure
from tests.actors.test_channels import chatter, why
from tests.actors.test_controls import setting
from tests.world import GUILD, World


@pytest.mark.parametrize(
    ("key", "typed", "words"),
    [
        ("reaction_probability", "10", "write 10% or 0.1"),
        ("scheduled_reaction_probability", 50, "write 50% or 0.5"),
        ("reaction_probability", "150%", "from 0% to 100%"),
        ("sleep_hours", "11-7", "23:00-07:00 for the night or 11:00-19:00 for the day"),
        ("sleep_hours", "12:30 to 8", "00:30-08:00 for the night"),
        ("sleep_hours", "23:75-7", "no minute 75"),
        ("chattiness", "lots", "give a whole number"),
        ("chattiness", 900, "give 200 or less"),
        ("shadow", "maybe", "give on or off"),
        ("ignored_members", "ana", "Copy ID"),
        ("banned_emoji", "💀 :sligth_smile:", "no emoji called sligth_smile"),
        ("banned_emoji", ":cry::nosuch:", "no emoji called nosuch"),
        ("banned_emoji", "blobcta", "Did you mean blobcat?"),
    ],
)
def test_an_unclear_value_is_refused_in_plain_words(world, key, typed, words):
    answer = world.ask(requests.ChangeSettings({key: typed}))
    assert answer.refusal == "invalid"
    assert words in answer.text


@pytest.mark.parametrize("typed", ["23-7", "1-7", "11:00-07:00", "11pm-7am", "0-8"])
def test_clear_sleep_hours_are_taken(world, typed):
    assert "on the 24-hour clock" in world.ask(requests.ChangeSettings({"sleep_hours": typed})).text


def test_discords_shortcodes_and_the_servers_own_names_are_banned(world):
    world.set(banned_emoji=":fingers_crossed: :Slight_Smile:, cry :upside_down: :pog: <:joy:5>")
    assert set(setting(world, "banned_emoji")[0]) == {"🤞", "🙂", "😢", "🙃", "pog", "joy"}
    assert (emoji_named("thumbsup_tone3"), emoji_named("flag_jp")) == ("👍", "🇯🇵")
    world.set(banned_emoji=":thumbsup::skin-tone-2:")
    assert setting(world, "banned_emoji")[0] == ["👍"]


def test_what_an_earlier_release_took_still_loads_and_its_names_now_ban():
    held = SettingsFile().check({"sleep_hours": "11-7", "banned_emoji": ["typo", "tada"]})
    assert held == {"sleep_hours": "11:00-07:00", "banned_emoji": ["typo", "tada"]}
    with World(reaction_probability=1, banned_emoji=held["banned_emoji"]) as world:
        world.post("ana", "I got the job")
        assert world.chat.reactions[0][1] != "🎉"
        world.set(banned_emoji=["typo", "tada", "💀"])


def test_sleep_and_pause_answers_say_what_they_changed_and_what_still_holds(world):
    world.ask(requests.Pause(DAY / MINUTE))
    assert "shortens a pause that had 24 hours to go" in world.ask(requests.Pause(5)).text
    world.ask(requests.Sleep())
    assert "paused the bot for another 5 minutes" in world.ask(requests.Wake()).text
    world.ask(requests.Sleep())
    assert "asleep until an admin wakes it" in world.ask(requests.Resume()).text
    answer = world.ask(requests.SetMood("shy")).text
    assert "this woke it up" in answer
    assert "still" not in answer


def test_why_gives_the_limit_that_held_in_lively_talk():
    with World(chattiness=1) as world:
        assert chatter(world) == 1
        assert chatter(world, count=20) == 0
        assert "stayed quiet. The bot speaks without being asked at most 1 time a day" in why(world)


def test_sharing_nothing_gives_the_true_cause(world):
    def cause():
        return world.ask(requests.SharePost()).text

    assert "No feed is chosen" in cause()
    world.set(feeds="news")
    assert "not been able to read the feed news" in cause()
    world.feeds["news"] = ()
    assert "has no posts" in cause()
    world.guilds.dismiss(GUILD)
    world.runtime.settle()
    world.guilds.admit(world.info, replace(world.ports, feed_error=lambda name: "secret address"))
    assert "news is failing" in cause()
    assert "secret" not in cause()


def test_a_refused_rename_is_tried_again_also_after_a_restart(world):
    world.chat.rename_failures = [Failure("discord_rate_limit", "Too fast.")] * 3
    world.set(nickname_follows_persona=True)
    assert world.ask(requests.AwaitIdle())
    world.restart()
    assert (world.chat.nicknames, len(world.chat.rename_failures)) == ([], 1)
    world.wait(DAY + HOUR)
    assert world.chat.nicknames == ["Miku"]


def test_a_typed_character_does_not_take_over_the_built_in_examples(world):
    world.ping("ana", "hello")
    assert world.model.prompts[-1].persona.examples
    world.set(persona={"name": "Grub", "description": "A gruff dwarf."})
    world.ping("ben", "good morning")
    assert not world.model.prompts[-1].persona.examples
