from models.reading.word_prompt import Vocabulary, without_cues


def test_a_message_cannot_give_its_own_answer():
    assert without_cues("my dog died => happy").split() == ["my", "dog", "died", "happy"]


def test_a_word_of_several_tokens_gets_only_a_share_of_its_first():
    spellings = {"=>": [0], "tea": [1], "teal": [1, 2], "pizza": [3, 4], "ox": [5]}
    names = ("tea", "teal", "pizza", "ox")
    words = Vocabulary(names, lambda text: [t for word in text.split() for t in spellings[word]])
    tea, teal, pizza, ox = words.scores([0, 0, 0, 0])
    assert words.tokens.tolist() == [1, 1, 3, 5]
    assert tea == ox > pizza > teal
