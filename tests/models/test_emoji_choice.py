import random

from models.emoji.choice import FALLBACK, choose_emoji
from models.emoji.ranking import Candidate, Ranking


def ranking(scores):
    return Ranking(tuple(Candidate(*pair) for pair in scores.items()), sure=True)


def test_an_invalid_answer_becomes_the_blue_heart():
    assert choose_emoji(ranking({}), [], random.Random(0)) == FALLBACK == "💙"


def test_the_best_is_chosen_when_the_channel_has_not_seen_it_lately():
    assert choose_emoji(ranking({"😂": 0.9, "🤣": 0.89}), ["🤣", "🍕"], random.Random(0)) == "😂"


def test_near_equals_take_turns_and_a_worse_emoji_never_does():
    scores, recent, rng = {"😂": 0.9, "🤣": 0.89, "😆": 0.88, "👀": 0.5}, [], random.Random(0)
    for _ in range(9):
        recent.append(choose_emoji(ranking(scores), recent, rng))
    assert sorted(recent) == sorted("😂🤣😆" * 3)


def test_an_equal_score_with_another_meaning_is_no_near_equal():
    assert choose_emoji(ranking({"🥺": 0.4, "😤": 0.4}), ["🥺"], random.Random(0)) == "🥺"


def test_a_custom_emoji_takes_turns_with_the_palettes():
    assert choose_emoji(ranking({"kek:1": 0.9, "😂": 0.88}), ["kek:1"], random.Random(0)) == "😂"
