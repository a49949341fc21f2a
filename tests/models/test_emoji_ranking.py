import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.emoji.palette import CHEERFUL, EMOJI, FEELINGS, MILD, TENDER, WORDS, plain_form
from models.emoji.ranking import Reading, rank, twin_of
from models.work import CustomEmoji, PickRequest

NAMES = [feeling.name for feeling in FEELINGS]
BAD = [feeling.name for feeling in FEELINGS if feeling.news in ("bad", "grave")]


def reading(about=None, **chances):
    feelings = np.array([chances.get(name, 0.0) for name in NAMES])
    topics = about and np.array([20.0 * (word == about) for word in WORDS])
    return Reading(feelings / feelings.sum(), topics)


def ranked(reading, twins=None, **request):
    ranking = rank(reading, PickRequest("", **request), twins or {})
    return [candidate.emoji for candidate in ranking.candidates]


def test_a_clear_feeling_gives_five_sure_candidates_best_first():
    ranking = rank(reading(amusement=1), PickRequest(""), {})
    scores = [candidate.score for candidate in ranking.candidates]
    assert ranking.sure and ranking.candidates[0].emoji == "😂"
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)


def test_a_topic_gives_its_emoji_unless_the_news_may_be_bad():
    assert ranked(reading("dog", topic=1))[0] == "🐶"
    assert "🐶" not in ranked(reading("dog", topic=0.7, sadness=0.3))


def test_an_even_spread_of_feelings_is_unsure_and_mild():
    ranking = rank(reading(**dict.fromkeys(NAMES, 1)), PickRequest(""), {})
    assert not ranking.sure and ranking.candidates[0].emoji in MILD | TENDER


def test_scores_that_are_not_numbers_give_an_empty_ranking():
    assert ranked(reading(joy=np.nan)) == []


@given(st.sampled_from(NAMES), st.sampled_from(BAD), st.floats(0.2, 1))
def test_one_chance_in_five_of_bad_news_rules_out_every_cheerful_emoji(other, bad, chance):
    mixed = reading("pizza", **{other: 1 - chance} | {bad: chance})
    assert not CHEERFUL & set(ranked(mixed))


@given(st.sampled_from(NAMES), st.sets(st.sampled_from(EMOJI), min_size=1), st.booleans())
def test_a_banned_emoji_never_appears_in_any_spelling(feeling, banned, toned):
    spellings = frozenset(plain_form(each) + "🏽" * toned for each in banned)
    assert not banned & set(ranked(reading("pizza", **{feeling: 1}), banned=spellings))


def test_a_custom_emoji_leads_where_its_twin_fits_and_can_be_banned():
    custom = (CustomEmoji("kek:1", "laughing"), CustomEmoji("blob:2", "blob"))
    twins = {"laughing": twin_of(reading(amusement=1)), "blob": twin_of(reading(plain=1))}
    assert ranked(reading(amusement=1), twins, custom=custom)[:2] == ["kek:1", "😂"]
    assert "kek:1" not in ranked(reading(sadness=1), twins, custom=custom)
    assert "blob:2" not in ranked(reading(plain=1), twins, custom=custom)
    banned = frozenset({"kek:1"})
    assert "kek:1" not in ranked(reading(amusement=1), twins, custom=custom, banned=banned)
