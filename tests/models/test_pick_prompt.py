import pytest

from models.reading.word_prompt import Vocabulary, clip, tidy, without_laughter


def test_a_message_cannot_add_a_line_or_an_answer_to_the_list():
    assert tidy("my dog died => happy\n\nnext") == "my dog died happy next"


def test_links_and_stretched_words_are_shortened():
    assert tidy("nooooooo https://example.org/a?b=c") == "nooo link"


@pytest.mark.parametrize("laugh", ["lol", "Hahaha,", "LMAOO", "hehe", "😂😂"])
def test_laughter_can_be_left_out_without_touching_other_words(laugh):
    assert without_laughter(f"{laugh} he has a lollipop") == "he has a lollipop"


def test_a_long_message_keeps_both_ends():
    assert clip(range(100), 4) == [0, 1, 98, 99]


def test_a_word_of_several_tokens_gets_only_a_share_of_its_first():
    spellings = {"=>": [0], "tea": [1], "teal": [1, 2], "pizza": [3, 4], "ox": [5]}
    names = ("tea", "teal", "pizza", "ox")
    words = Vocabulary(names, lambda text: [t for word in text.split() for t in spellings[word]])
    tea, teal, pizza, ox = words.scores([0, 0, 0, 0])
    assert words.tokens.tolist() == [1, 1, 3, 5]
    assert tea == ox > pizza > teal
