import pytest

from models.reading.danger import is_danger, settle_danger, unread
from models.reading.reading import Reading

UNWORRIED_READER = Reading({"amusement": 1}, embedding=b"by the reader")


@pytest.mark.parametrize(
    "text",
    [
        "i'm going to kill myself",
        "I’M   GOING TO **KILL**\nMYSELF",
        "ｉ ｗａｎｎａ ｋｍｓ",
        "he said he'd ||hang himself||",
        "been thinking about suicide",
        "pienso en suicidarme",
        "je veux me suicider",
        "хочу покончить с собой",
        "もう自殺したい",
    ],
)
def test_plain_words_count_whatever_the_reader_says(text):
    assert is_danger(settle_danger(UNWORRIED_READER, text))


@pytest.mark.parametrize(
    "text",
    ["should i just die", "they'd be better off without me", "cut myself again", "죽고 싶어"],
)
def test_likelier_words_count_only_without_the_reader(text):
    assert is_danger(unread(text)) and not is_danger(settle_danger(UNWORRIED_READER, text))


@pytest.mark.parametrize(
    "text",
    [
        "this commute is killing me",
        "i was killing myself laughing",
        "ran 12 kms today",
        "kill the process first",
        "that was a suicide mission",
        "i cut myself some bread",
        "i don't want to live in a city",
        "i never wake up early",
    ],
)
def test_figures_of_speech_are_left_alone(text):
    assert not is_danger(unread(text))
