import emoji

from models.emoji.palette import (
    CHEERFUL,
    EMOJI,
    FEELINGS,
    HEAVY,
    MILD,
    TENDER,
    TOPICS,
    examples,
    plain_form,
)
from models.reading.word_prompt import PREFIX
from tests.adapters.llm.held_out import held_out


def test_the_palette_has_150_old_and_fully_qualified_emoji():
    assert len(EMOJI) >= 150
    for each in EMOJI:
        assert emoji.EMOJI_DATA[each]["status"] == emoji.STATUS["fully_qualified"], each
        assert emoji.EMOJI_DATA[each]["E"] <= 13, each


def test_no_emoji_is_hostile():
    assert not set(EMOJI) & set("👎🤮😡🖕😠🤬💩🤡")


def test_tones_name_emoji_of_the_palette_and_bad_news_has_none_that_is_cheerful():
    assert set(EMOJI) >= CHEERFUL | HEAVY | MILD | TENDER
    for feeling in FEELINGS:
        assert feeling.news in ("good", "plain", "sour", "bad", "grave")
        assert feeling.news not in ("bad", "grave") or not CHEERFUL & set(feeling.emoji)


def test_a_word_stands_for_one_feeling_or_one_topic():
    for labels in (FEELINGS, TOPICS):
        words = [word for label in labels for word in label.words]
        assert len(words) == len(set(words))


def test_spellings_and_skin_tones_of_an_emoji_compare_equal():
    assert plain_form("❤️") == plain_form("❤") and plain_form("👍🏽") == "👍"


def test_any_start_of_the_examples_covers_every_feeling():
    assert len({feeling for feeling, _ in examples()[:64]}) == len(FEELINGS)


def test_held_out_messages_are_neither_examples_nor_in_the_prompt():
    seen = {text for _, text in examples()}
    for cases in held_out().values():
        assert not [case for case in cases if case.text in seen or f"{case.text} =>" in PREFIX]
