"""Recall with the real reader, on the written lore and the messages that it was never tuned on."""

from statistics import mean

from adapters.llm.factory import open_reader
from adapters.llm.options import ModelOptions
from tests.adapters.llm.driver import Driver
from tests.lore_set import indexed, results, sources


def test_questions_in_other_words_find_their_passage_and_small_talk_finds_none():
    passages = [passage for source in sources(0) for passage in source.passages]
    with Driver(open_reader(ModelOptions())) as reader:
        right = results(indexed(passages, reader.read), reader.read, "frozen")
    assert mean(right["shares a word"]) >= 0.85
    assert mean(right["reworded"]) >= 0.5
    assert mean(right["small talk"]) >= 0.8
