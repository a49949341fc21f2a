"""What is stored is what was checked: for every setting, it reads back whole and the same."""

import emoji
import orjson
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from models.errors import InputError
from models.settings.guild_settings import GuildSettings, SettingsFile

FILE = SettingsFile(feed_names=("news", "a_b", ("İ" * 40).lower()))
EVERY_EMOJI = list(emoji.EMOJI_DATA)

# Pieces that some setting splits, expands, trims or changes the case of.
pieces = st.sampled_from(
    [
        *("none", "Off", "News", "a-b", "23-7", "10pm to 6am", "utc", " Long", "25%", "0,5", "1e3"),
        *("<#12>", ":pizza:", "<a:pog:1>", "pog=so good", "👩‍👩‍👧", "🏽", "🇩", "1️⃣", "İ" * 40),
        *("7", "ß", "ﷺ", "\ud83d", "\0", "\x1c", "\xa0", '"', "[", "two words", "true"),
    ]
) | st.text(max_size=6)
counts = st.sampled_from([1, 2, 10, 51, 101, 501, 1100, 5000])
separators = st.sampled_from(["", " ", ",", ";", "\n"])
runs = st.one_of(
    st.lists(pieces, max_size=4),
    st.builds(lambda piece, count: [piece] * count, pieces, counts),
    st.builds(
        lambda form, count: [form.format(n) for n in range(10, 10 + count)],
        st.sampled_from(["{}", "e{}", "e{}=x", "a {}"]),
        counts,
    ),
    counts.map(lambda count: EVERY_EMOJI[:count]),
)
texts = pieces | st.builds(str.join, separators, runs)
numbers = st.integers(-1, 200) | st.integers() | st.floats() | st.floats(0, 1) | st.booleans()
values = st.one_of(
    texts,
    runs,
    numbers,
    st.none(),
    st.lists(texts | numbers, max_size=3),
    st.dictionaries(pieces, texts, max_size=2),
    st.fixed_dictionaries({"name": pieces, "description": texts}),
)


def assert_reads_back(key, value):
    stored = orjson.loads(orjson.dumps(FILE.check({key: value})))
    assert FILE.resolve(1, stored) == GuildSettings.model_validate({key: value})
    assert FILE.check(stored) == stored
    return stored[key]


@pytest.mark.parametrize("key", GuildSettings.model_fields)
@settings(max_examples=60)
@given(value=values)
@example(value="".join(EVERY_EMOJI[:1500]))
@example(value=[" ".join(EVERY_EMOJI[n : n + 30]) for n in range(0, 1500, 30)])
@example(value=[f"a{n},b{n}" for n in range(501)])
@example(value="İ" * 40)
def test_a_value_that_passes_the_check_reads_back_the_same(key, value):
    try:
        FILE.check({key: value})
    except InputError:
        return
    assert_reads_back(key, value)


def test_1100_emoji_without_spaces_are_all_banned():
    single = [each for each in EVERY_EMOJI if len(each) == 1 and not "🏻" <= each <= "🏿"][:1100]
    assert assert_reads_back("banned_emoji", "".join(single)) == single


def test_every_emoji_there_is_can_be_banned_but_only_1000_names():
    names = [f"name{n}" for n in range(1001)]
    assert len(assert_reads_back("banned_emoji", EVERY_EMOJI + names[1:])) > 6000
    with pytest.raises(InputError, match="1,000 custom"):
        FILE.check({"banned_emoji": names})


def test_a_name_that_grows_too_long_in_lower_case_is_refused():
    with pytest.raises(InputError, match="feeds"):
        FILE.check({"feeds": "İ" * 40})


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("darn,  Oh   My ,DARN,", ["darn", "Oh My"]),
        ("чёрт возьми\r\nばか、あほ，笨蛋", ["чёрт возьми", "ばか", "あほ", "笨蛋"]),
        ('["don\'t ask", "f*ck"]', ["don't ask", "f*ck"]),
        (["none", 420, "a, b"], ["none", "420", "a", "b"]),
        (" None ", []),
        ("x" * 100, ["x" * 100]),
    ],
)
def test_blocked_words_are_phrases_in_any_script(typed, stored):
    assert assert_reads_back("blocked_words", typed) == stored


@pytest.mark.parametrize(
    ("typed", "words"),
    [("x" * 101, "100 characters"), (list(range(1001)), "1000 items"), ({"a": 1}, "commas")],
)
def test_blocked_words_past_their_limits_are_refused(typed, words):
    with pytest.raises(InputError, match=f"^blocked_words: .*{words}"):
        FILE.check({"blocked_words": typed})


def test_a_feeds_name_may_have_vowel_signs():
    assert SettingsFile(feed_names=("हिंदी",)).check({"feeds": "हिंदी"}) == {"feeds": ["हिंदी"]}
