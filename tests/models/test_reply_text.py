import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.chat.wording import near_copy, wording
from models.replies.cleaning import MESSAGE_LIMIT, clean_reply, split_message
from models.work import Completion


def clean(text, cut_off=False):
    return clean_reply(Completion(text, cut_off), "Miku", ["ana", "Ben (he)"])


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("<think>hmm</think>Hello", "Hello"),
        ("hmm</think>\n\nHello", "Hello"),
        ("<think>hmm, what if", ""),
        ("**Miku:** Hello", "Hello"),
        ('"Hello there"', "Hello there"),
        ("Sure! Ana: me too", "Sure!"),
        ("Sure\nBen (he): me too", "Sure"),
        ("Sure\nZoe: me too", "Sure"),
        ("Ana: that sounds fun", ""),
        ("[A warm reply to Ana.]", ""),
        ("(smiling) Nice one", "Nice one"),
        ("Hi! How can I help you today?", "Hi!"),
        ("That is **so good", "That is **so good**"),
        ("*waves* hi, 2 * 3 is 6 and 4*2 is 8", "*waves* hi, 2 * 3 is 6 and 4*2 is 8"),
        ("Pick one:\n* tea\n* coffee", "Pick one:\n* tea\n* coffee"),
        ("Try:\n```py\nclass A:\n    Name: str", "Try:\n```py\nclass A:\n    Name: str\n```"),
        ("Here you go.\n```python", "Here you go."),
        ("It was ||the butler", "It was ||the butler||"),
        ("Hello<|im_end|>\n<|im_start|>user", "Hello"),
        ("morning @everyone <@&55>", "morning everyone"),
        ("[free gift](https://example.org)", "[free gift] (https://example.org)"),
        ("Two things: tea and cake.", "Two things: tea and cake."),
        ("🎵", "🎵"),
        ("Yaaaaaaaaaaay!", "Yaaaaaaaaaaay!"),
        ("...", ""),
        ("the " * 30, ""),
    ],
)
def test_what_the_model_wrote_is_cleaned(written, sent):
    assert clean(written) == sent


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("I love it! It reminds me of the", "I love it!"),
        ("Good idea. Version 3.", "Good idea."),
        ("Done.\nAna: and then I", "Done."),
        ("好きです。それから", "好きです。"),
        ("It reminds me of the", ""),
    ],
)
def test_a_reply_stopped_by_the_token_limit_ends_on_a_whole_sentence(written, sent):
    assert clean(written, cut_off=True) == sent


pieces = st.sampled_from(["word", " ", ". ", "\n", "é", "x" * 700, "!", "@", "everyone", "<@1>"])


@given(st.lists(pieces, max_size=60).map("".join))
def test_splitting_loses_nothing_but_white_space(text):
    parts = split_message(text.strip())
    assert all(0 < len(part) <= MESSAGE_LIMIT for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@given(st.lists(pieces | st.text(max_size=5), max_size=30).map("".join), st.booleans())
def test_nothing_cleaned_looks_like_a_mass_mention(text, cut_off):
    assert "@everyone" not in clean(text, cut_off)


def test_near_copies_ignore_case_and_punctuation_but_not_meaning():
    assert near_copy(wording("Good morning, Miku!"), wording("good morning miku"))
    assert not near_copy(wording("what is 2 plus 2"), wording("what is 3 plus 5"))
    assert not near_copy(wording("🎉"), wording("😢"))
