from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import InputError
from models.settings.guild_settings import SettingsFile, keeping_persona
from models.settings.macros import resolved
from models.settings.persona import Example, Persona

MORNING = datetime(2026, 6, 1, 8, tzinfo=UTC)
GRUB = {"name": "Grub", "description": "A gruff dwarf."}
RUSSIAN = "Старый смотритель маяка не любит гостей, но всегда наливает им горячего чаю. "


def described(text, now=MORNING, seed=1):
    return resolved(Persona(name="Grub", description=text), now, seed).description


def stored(**parts):
    return SettingsFile().check({"persona": GRUB | parts})["persona"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("{{ Char }}, <BOT>, {{user}}, <USER>", "Grub, Grub, the user, the user"),
        ("a{{// for {{char}},\nonly {{roll:6}} }}b{{comment: c}}{{hidden_key:d}}", "ab"),
        ("{{weekday}}, {{DATE}} ({{isodate}})", "Monday, June 1, 2026 (2026-06-01)"),
        (r"{{random:a\,b}} {{pick::c,d::c,d}} {{random: {{char}}, <bot>}}", "a,b c,d Grub"),
        ("{{roll:3d1+2}} {{roll 1}} {{roll:999999999d1}}{{roll:d0}}", "5 1 999999999"),
        ("{{reverse:abc}}{{newline}}{{getvar::x}}{{original}}!", "cba\n!"),
        ("{ {{ 7*7 }} }} {{ open", "{ {{ 7*7 }} }} {{ open"),
    ],
)
def test_macros_are_resolved(text, plain):
    assert described(text) == plain


def test_the_text_holds_for_a_day_and_a_pick_for_longer():
    text = "{{time}} {{roll:d1000000}} {{random:a,b,c}}"
    assert described(text) == described(text, MORNING + timedelta(hours=15))
    assert described(text) != described(text, MORNING + timedelta(days=1))
    assert described(text) != described(text, seed=2)
    week = [MORNING + timedelta(days=day) for day in range(7)]
    assert len({described("{{pick:a,b,c,d}}", day) for day in week}) == 1


def test_examples_speak_to_the_user_and_not_of_them():
    lines = ["hi {{char}} => Go, {{user}}. *takes {{user}}'s hat from {{user}}*", "{{// to do}}"]
    examples = resolved(Persona(**GRUB, examples=lines), MORNING, 1).examples
    assert examples == (Example("hi Grub", "Go. *takes your hat from you*"),)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["{{", "}}", "random", "roll", ":", ",", "d", "0", "9", "//"])))
def test_any_mix_of_macros_resolves(pieces):
    assert described("a" + "".join(pieces)).startswith("a")


@pytest.mark.parametrize(
    "typed",
    [
        "hi => Go away. | Hmph.",
        " hi->Go away.\r\n\r\nHmph.\r\n",
        "{{user}}: hi {{char}}: Go away. {{char}}: Hmph.",
        [["hi", "Go away."], "Hmph."],
        [{"said": " hi", "answer": "Go away. "}, {"answer": "Hmph."}],
    ],
)
def test_examples_are_taken_as_people_type_them(typed):
    expected = [{"said": "hi", "answer": "Go away."}, {"said": "", "answer": "Hmph."}]
    assert stored(examples=typed)["examples"] == stored(examples=expected)["examples"] == expected


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"examples": ["a"] * 9}, "at most 8"),
        ({"examples": ["a", "b" * 301]}, "example 2 has over 300"),
        ({"examples": "hi =>"}, "no answer"),
        ({"other_names": list("abcdefghijklmnopq")}, "at most 16"),
        ({"description": RUSSIAN * 200}, "tokens"),
        ({"name": "G" * 60, "description": "{{char}} " * 500}, "tokens"),
    ],
)
def test_what_is_past_a_limit_is_refused(parts, cause):
    with pytest.raises(InputError, match=f"^persona.*{cause}"):
        stored(**parts)


@pytest.mark.parametrize(
    "text", [RUSSIAN * 24, "灯台守は客が嫌いだ。" * 150, "a{{// " + "b " * 9000 + "}}"]
)
def test_a_description_that_fits_is_stored_as_it_came(text):
    assert stored(description=text.strip()) == GRUB | {"description": text.strip()}


@pytest.mark.parametrize("change", [{"name": "Grob"}, GRUB, "A kind dwarf."])
def test_a_change_keeps_the_parts_that_it_leaves_out(change):
    current = Persona(**GRUB, examples="Hmph.", other_names="Grubby")
    changed = SettingsFile().resolve(1, keeping_persona({"Persona": change}, current)).persona
    assert (changed.examples, changed.other_names) == (current.examples, ("Grubby",))
