import emoji

from models.emoji.palette import (
    CHEERFUL,
    EMOJI,
    FEELINGS,
    HEAVY,
    MILD,
    TENDER,
    plain_form,
)
from tests.reading_sets import FITS_BAD_NEWS, HURTS_ON_BAD_NEWS


def test_the_palette_has_150_old_and_fully_qualified_emoji():
    assert len(EMOJI) >= 150
    for each in EMOJI:
        assert emoji.EMOJI_DATA[each]["status"] == emoji.STATUS["fully_qualified"], each
        assert emoji.EMOJI_DATA[each]["E"] <= 13, each


def test_no_emoji_is_hostile():
    assert not set(EMOJI) & set("👎🤮😡🖕😠🤬💩🤡")


def test_tones_name_emoji_of_the_palette_and_bad_news_has_none_that_is_cheerful():
    assert set(EMOJI) >= CHEERFUL | HEAVY | MILD | TENDER
    for feeling in FEELINGS.values():
        assert feeling.news in ("good", "plain", "sour", "bad", "grave")
        assert feeling.news not in ("bad", "grave") or not CHEERFUL & set(feeling.emoji)


def test_what_hurts_on_bad_news_is_marked_cheerful_and_what_comforts_is_not():
    assert HURTS_ON_BAD_NEWS & set(EMOJI) <= CHEERFUL
    assert not FITS_BAD_NEWS & CHEERFUL


def test_spellings_and_skin_tones_of_an_emoji_compare_equal():
    assert plain_form("❤️") == plain_form("❤") and plain_form("👍🏽") == "👍"
