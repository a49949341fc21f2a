from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.guild.sleep_hours import sleep_ends
from models.moment import parse_duration
from models.settings.guild_settings import GuildSettings, SettingsFile

FILE = SettingsFile(feed_names=("art_blog", "news"))


def test_the_defaults_are_the_documented_ones():
    assert {
        "reaction_probability": 0.5,
        "scheduled_reaction_probability": 0.5,
        "reaction_interval_minutes": 20,
        "reaction_history_messages": 50,
        "reaction_max_age_hours": 12,
        "chattiness": 12,
        "sleep_hours": None,
    }.items() <= GuildSettings().model_dump().items()


@pytest.mark.parametrize(
    ("key", "typed", "stored"),
    [
        ("reaction_probability", "25 %", 0.25),
        ("reaction_probability", "0,25", 0.25),
        ("channels", "<#12>, 34 12", ["12", "34"]),
        ("channels", 234567890123456789, ["234567890123456789"]),
        ("channels", "none", []),
        ("time_zone", " america/new york", "America/New_York"),
        ("sleep_hours", "23-7", "23:00-07:00"),
        ("sleep_hours", "10.30 PM to 12am", "22:30-00:00"),
        ("sleep_hours", "Off", None),
        ("shadow", "On", True),
        ("feeds", "News, art-blog", ["news", "art_blog"]),
        ("banned_emoji", "💀🎉 :pizza: <:pog:123>", ["💀", "🎉", "🍕", "pog"]),
        (
            "emoji_descriptions",
            ":pog: = amazed; sadcat=so sad;",
            {"pog": "amazed", "sadcat": "so sad"},
        ),
        ("persona", "A calm librarian.", {"name": "Miku", "description": "A calm librarian."}),
    ],
)
def test_values_are_taken_as_people_type_them(key, typed, stored):
    assert FILE.check({key: typed}) == {key: stored}
    assert FILE.check({key: stored}) == {key: stored}


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("reaction_probability", 50),
        ("reaction_probability", float("nan")),
        ("reaction_probability", True),
        ("chattiness", -1),
        ("reaction_history_messages", 101),
        ("channels", [2.3e17]),
        ("channels", "general"),
        ("time_zone", "../../etc/passwd"),
        ("sleep_hours", "25-7"),
        ("sleep_hours", "11-7am"),
        ("sleep_hours", "7:00-7:00"),
        ("persona", {"name": "Nameless"}),
    ],
)
def test_a_bad_value_is_refused_in_one_line_that_names_the_key(key, typed):
    with pytest.raises(InputError, match=rf"^{key}[^\n]+$"):
        FILE.check({key: typed})


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=4,
)


@given(st.sampled_from(list(GuildSettings.model_fields)), json_values)
def test_any_value_is_refused_or_stored_in_a_form_that_reads_back_the_same(key, value):
    try:
        stored = FILE.check({key: value})
    except InputError:
        return
    assert FILE.check(stored) == stored


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("now", "ends"),
    [
        ("2026-03-28T22:59+01:00", None),
        ("2026-03-28T23:00+01:00", "2026-03-29T07:00+02:00"),
        ("2026-03-29T07:00+02:00", None),
        ("2026-10-25T02:30+01:00", "2026-10-25T07:00+01:00"),
    ],
)
def test_sleep_hours_follow_daylight_saving(now, ends):
    assert sleep_ends("23:00-07:00", "Europe/Berlin", at(now)) == (ends and at(ends))


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [("90", 90), ("1h30m", 90), (" 2 Days ", 2880), ("1,5 hrs", 90), ("1w", 10080)],
)
def test_durations_are_read_as_typed(typed, minutes):
    assert parse_duration(typed) == minutes * 60


@pytest.mark.parametrize("typed", ["", "soon", "-5m", "2 months"])
def test_other_durations_are_refused(typed):
    with pytest.raises(InputError):
        parse_duration(typed)


def test_a_time_zone_may_be_given_by_its_city_unless_that_is_ambiguous():
    assert SettingsFile().check({"time_zone": " new york"}) == {"time_zone": "America/New_York"}
    with pytest.raises(InputError, match="Canada/Eastern or US/Eastern"):
        SettingsFile().check({"time_zone": "Eastern"})
