import json

import pytest

from adapters.discord.interactions import NOT_ADMIN
from tests.standin import Upload


def _subcommands(group, path):
    for each in group["options"]:
        if each["type"] == 2:
            yield from _subcommands(each, f"{path} {each['name']}")
        else:
            yield f"{path} {each['name']}", each.get("options", ())


def test_commands_are_installed_for_servers_and_only_a_members_own_work_in_dms(room):
    commands = room.discord.commands.registered
    assert all(each["integration_types"] == [0] for each in commands)
    assert {each["name"] for each in commands if each["contexts"] != [0]} == {
        *("help", "privacy", "why", "optout", "optin", "remember", "memories")
    }
    assert not any(2 in each["contexts"] for each in commands)


def test_every_admin_command_checks_the_permission_when_it_runs(room):
    [group] = [each for each in room.discord.commands.registered if each["name"] == "guildmate"]
    for path, options in _subcommands(group, "guildmate"):
        samples = {3: "x", 4: 1, 9: room.ana, 11: Upload("rules.txt", b"Be kind.")}
        required = {
            each["name"]: each["choices"][0]["value"]
            if "choices" in each
            else samples[each["type"]]
            for each in options
            if each.get("required")
        }
        assert room.slash(path, room.ana, **required) == NOT_ADMIN
    assert room.slash("react", room.ana) == NOT_ADMIN
    message = room.general.post(room.ana, "earlier", age=60)
    assert room.discord.context_menu(room.ana, "React", message).wait_answer().text == NOT_ADMIN
    assert not room.discord.reactions.where(guild_id=room.guild.id)


def test_react_takes_a_link_an_id_or_the_context_menu(room):
    one, two, three = (room.general.post(room.ana, f"earlier {n}", age=60) for n in range(3))
    assert "Reacted" in room.slash("react", message=f" {one.link} ")
    assert "Reacted" in room.slash("react", message=str(two.id))
    assert "Reacted" in room.discord.context_menu(room.admin, "React", three).wait_answer().text
    reacted = [each.message_id for each in room.discord.reactions.where(guild_id=room.guild.id)]
    assert reacted == [one.id, two.id, three.id]


def test_react_says_why_it_could_not(room):
    assert "among the newest 50" in room.slash("react")
    assert "not a message's link" in room.slash("react", message="that one")
    assert "gone" in room.slash("react", message="123456789012345678")
    assert "another server" in room.slash("react", message="https://discord.com/channels/1/2/3")
    aside = room.guild.add_channel("aside").post(room.ana, "elsewhere")
    assert "/guildmate channel" in room.slash("react", message=aside.link)
    room.general.post(room.ana, "earlier", age=60)
    room.general.deny("read_message_history")
    assert "Read Message History" in room.slash("react")


def test_react_is_acknowledged_while_discord_is_still_slow(room):
    room.general.post(room.ana, "earlier", age=60)
    hold = room.discord.faults.hold("history", channel=room.general)
    interaction = room.discord.slash(room.admin, room.general, "react")
    interaction.wait_acknowledged()
    hold.wait()
    hold.release()
    assert "Reacted" in interaction.wait_answer().text


def test_settings_are_shown_changed_refused_and_reset(room):
    assert "`reaction_probability`: 100% *(from the host's file)*" in room.slash(
        "guildmate settings"
    )
    room.slash("guildmate settings", key="Time Zone", value="europe/berlin")
    assert "no such time zone" in room.slash("guildmate settings", key="time_zone", value="Mars")
    assert "Europe/Berlin *(changed here)*" in room.slash("guildmate settings", key="time_zone")
    room.slash("guildmate reset", key="time_zone")
    assert "UTC *(default)*" in room.slash("guildmate settings", key="time_zone")


@pytest.mark.parametrize(
    ("command", "option", "typed", "others", "first"),
    [
        ("settings", "key", "chat", {}, "chattiness"),
        ("settings", "value", "berl", {"key": "time_zone"}, "Europe/Berlin"),
        ("settings", "value", "", {"key": "feeds"}, "news"),
        ("settings", "value", "", {"key": "shadow"}, "on"),
        ("settings", "value", "me", {"key": "reply_length"}, "medium"),
        ("reset", "key", "sleep", {}, "sleep_hours"),
        ("mood", "mood", "BUB", {}, "bubbly"),
    ],
)
def test_autocomplete(room, command, option, typed, others, first):
    command = f"guildmate {command}"
    found = room.discord.autocomplete(room.admin, room.general, command, option, typed, **others)
    assert found[0][1] == first


def test_mood_pause_and_status(room):
    room.slash("guildmate settings", key="mood_in_nickname", value="on")
    room.slash("guildmate mood", mood="shy")
    room.discord.nicknames.wait(guild_id=room.guild.id, nick="Miku 🙈")
    assert "Paused for 2 hours" in room.slash("guildmate pause", duration="2h")
    status = room.slash("guildmate status")
    assert all(part in status for part in ("shy", "paused", room.general.mention, "12 of 12"))
    assert "may react" not in status
    room.slash("guildmate resume")
    assert "the bot may react to an earlier message." in room.slash("guildmate status")
    room.expect_reaction()


def test_a_persona_comes_from_a_card_and_a_broken_card_leaves_it(room):
    card = {"name": "Captain *Crumb*", "description": "{{char}} bakes at sea."}
    room.slash("guildmate persona", card=Upload("card.json", json.dumps(card).encode()))
    assert "line 1" in room.slash("guildmate persona", card=Upload("card.json", b'{"name": '))
    assert r"Captain \*Crumb\* bakes at sea." in room.slash("guildmate persona")
    room.slash("guildmate persona", name="Crumb")
    room.discord.sent.wait(reply_to=room.general.post(room.ana, "ahoy crumb").id)
    assert "bakes at sea" in room.model.prompts[-1]


def test_examples_and_names_are_given_and_outlast_other_changes(room):
    def persona(**options):
        return room.slash("guildmate persona", **options)

    persona(name="Flux the Cat", examples="hi => Mrrp. | Feed me.", add_names="Floof, Sir Paws")
    changed = persona(text="A wary cat.", remove_names="flux, FLOOF")
    assert "Flux the Cat, Sir Paws, Miku\n" in changed
    assert "- hi => Mrrp.\n- Feed me." in changed
    room.discord.sent.wait(reply_to=room.general.post(room.ana, "hello sir paws").id)
    assert "does not answer to Rex" in persona(remove_names="Rex")
    assert "at most 8" in persona(examples=" | ".join("abcdefghi"))
    assert "Sir Paws, Flux, Miku\n**Examples:** none" in persona(add_names="Flux", examples="none")


def test_any_member_can_opt_out_and_ask_why(room):
    assert "opted out" in room.slash("optout", room.ana)
    ignored = room.ping()
    room.expect_reaction()
    assert not room.discord.sent.where(reply_to=ignored.id)
    assert "You have opted out" in room.slash("why", room.ana)
    room.slash("optin", room.ana)
    room.bot.wait_for("message.sent", message_id=room.ping().id)
    assert "the bot spoke." in room.slash("why", room.ana)


def test_speak_and_share(room):
    assert room.slash("guildmate speak") == "Posted a message."
    assert "No feed is chosen" in room.slash("guildmate share")
