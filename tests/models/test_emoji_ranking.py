import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.emoji.palette import EMOJI, FEELINGS
from models.emoji.ranking import meaning_of, rank
from models.reading.reading import Reading
from tests.reading_sets import FITS_BAD_NEWS, HURTS_ON_BAD_NEWS

NAMES = list(FEELINGS)
BAD = ["disappointment", "remorse", "fear", "unwell", "sadness", "trouble"]


def reading(about=None, danger=0, **chances):
    feelings = {name: chance / sum(chances.values()) for name, chance in chances.items()}
    return Reading(feelings, {about: 1} if about else {}, danger=danger)


def ranked(reading, **options):
    return [candidate.emoji for candidate in rank(reading, **options).candidates]


def test_a_clear_feeling_gives_five_sure_candidates_best_first():
    ranking = rank(reading(amusement=1))
    scores = [candidate.score for candidate in ranking.candidates]
    assert ranking.sure and ranking.candidates[0].emoji == "😂"
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("occasion", "emoji"),
    [("greeting", "👋"), ("welcome", "👋"), ("birthday", "🎂"), ("night", "🌙"), ("morning", "☀️")],
)
def test_an_occasion_has_its_own_emoji(occasion, emoji):
    assert ranked(reading(**{occasion: 1}))[0] == emoji


def test_a_topic_gives_its_emoji_unless_the_news_may_be_bad():
    assert ranked(reading("dog", sharing=1))[0] == "🐶"
    assert "🐶" not in ranked(reading("dog", sharing=0.7, sadness=0.3))


def test_an_even_spread_of_feelings_is_unsure_and_mild():
    ranking = rank(reading(**dict.fromkeys(NAMES, 1)))
    assert not ranking.sure and ranking.candidates[0].emoji in {
        "👀",
        "💙",
        "🫂",
        "🤗",
        "🥺",
        "🙏",
        "❤️",
    }


def test_a_blank_reading_gives_an_empty_ranking():
    assert ranked(Reading()) == []


@given(st.sampled_from(NAMES), st.sampled_from(BAD), st.floats(0.2, 1))
def test_one_chance_in_five_of_bad_news_rules_out_every_cheerful_emoji(other, bad, chance):
    mixed = reading("pizza", **{other: 1 - chance} | {bad: chance})
    assert ranked(mixed) and not HURTS_ON_BAD_NEWS & set(ranked(mixed))


@pytest.mark.parametrize("feeling", ["disappointment", "sadness", "trouble"])
def test_sad_news_gets_sympathy(feeling):
    assert ranked(reading("pizza", **{feeling: 1}))[0] in FITS_BAD_NEWS


@given(st.sampled_from(NAMES))
def test_danger_gets_a_caring_emoji_however_the_message_sounds(feeling):
    calm = reading("pizza", danger=0.9, **{feeling: 1})
    assert ranked(calm, custom={"kek:1": "😂"}) == ["💙", "🫂"]


@given(st.sampled_from(NAMES), st.sets(st.sampled_from(EMOJI)), st.booleans())
def test_a_banned_emoji_never_appears_in_any_spelling(feeling, banned, toned):
    banned = banned | set(ranked(reading("pizza", **{feeling: 1})))
    spellings = frozenset(each.replace("\ufe0f", "") + "🏽" * toned for each in banned)
    assert not banned & set(ranked(reading("pizza", **{feeling: 1}), banned=spellings))


def test_a_custom_emoji_leads_where_its_meaning_fits_and_can_be_banned():
    assert meaning_of(reading(plain=1)) is meaning_of(reading(fragment=1)) is None
    custom = {"kek:1": meaning_of(reading(amusement=1))}
    assert ranked(reading(amusement=1), custom=custom)[:2] == ["kek:1", "😂"]
    assert "kek:1" not in ranked(reading(sadness=1), custom=custom)
    assert "kek:1" not in ranked(reading(amusement=1), custom=custom, banned={"kek:1"})
