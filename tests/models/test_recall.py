import numpy as np
import pytest

from models.memory.lore_index import without_address
from models.memory.recall import Index


def vector(*values):
    return np.array(values, np.float16).tobytes()


def test_meaning_and_words_both_count_and_embeddings_may_be_missing():
    index = Index(
        ["I am vegetarian", "My locker is 42", "Cafés close early", "Odd"],
        [vector(1, 0), vector(0, 1), b"", vector(1, 0, 0)],
    )
    assert index.best("what do I eat?", vector(1, 0), 1) == [(0, 1, 0)]
    assert index.best("my lockers?", b"", 1) == [(1, 0, 1)]
    assert index.best("is the CAFE closing", vector(0.5, 0), 1) == [(2, 0, 1)]
    assert len(index.best("", b"odd", 9)) == 4
    assert Index([], []).best("anything", vector(1, 0), 3) == []


@pytest.mark.parametrize(
    ("asked", "position"),
    [("猫はどこ？", 0), ("我的生日是哪天", 1), ("사물함이 어디야", 2), ("พริก", 3)],
)
def test_words_are_found_in_languages_without_spaces(asked, position):
    index = Index(["うちの猫の名前はタマ", "生日是五月", "사물함은 42번", "ฉันไม่กินพริก"], [b""] * 4)
    first, second = index.best(asked, b"", 2)
    assert first.position == position
    assert first.words > second.words


def test_a_rare_word_counts_for_more_than_a_common_one():
    texts = [f"The town siege {n}" for n in range(100)] + ["Dunhollow"]
    assert Index(texts, [b""] * 101).best("town of Dunhollow", b"", 1)[0].position == 100


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("Miku, who rules?", "who rules?"),
        ("hey miku who rules", "who rules"),
        ("who rules, Miku?", "who rules?"),
        ("@Miku", ""),
        ("who is Miku?", "who is Miku?"),
        ("Miku's age?", "Miku's age?"),
    ],
)
def test_calling_the_bot_by_name_is_not_asking_about_it(said, left):
    assert without_address(said, ["Miku"]) == left
