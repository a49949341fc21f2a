from hypothesis import given
from hypothesis import strategies as st

from models.reading.excerpts import clip, combine, excerpts, tidy
from models.reading.reading import Reading

RAMBLE = "We went to the market and then walked along the river for a while. "


def test_links_line_breaks_and_stretched_words_are_shortened():
    assert tidy("nooooooo\n\nhttps://example.org/a?b=c") == "nooo link"


def test_clipping_keeps_both_ends():
    assert clip(range(100), 4) == [0, 1, 98, 99]


def test_the_last_sentence_of_a_long_message_is_read_alone():
    assert excerpts(f"{RAMBLE * 50}Then my mother died.", whole=False)[1:] == [
        "Then my mother died."
    ]


def test_the_middle_is_read_only_if_the_whole_is_asked_for():
    text = f"{RAMBLE * 20}needle {RAMBLE * 20}"
    assert ["needle" in " ".join(excerpts(text, whole)) for whole in (False, True)] == [False, True]


@given(st.text(max_size=30), st.integers(1, 3000), st.booleans())
def test_any_text_costs_a_bounded_number_of_short_excerpts(piece, repeats, whole):
    parts = excerpts(piece * repeats, whole)
    assert 1 <= len(parts) <= (40 if whole else 2) and max(map(len, parts)) <= 220


def test_grave_news_or_danger_in_any_part_outweighs_a_cheerful_opening():
    parts = [Reading({"joy": 1}), Reading({"trouble": 0.8}), Reading({"plain": 1}, danger=0.7)]
    assert combine(parts) == Reading({"trouble": 0.8}, danger=0.7)
