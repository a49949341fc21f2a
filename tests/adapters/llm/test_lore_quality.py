"""Recall with the real models, on the written lore and the messages that it was never tuned on."""

from functools import cache
from statistics import mean

import pytest

from adapters.llm.factory import open_lore_model, open_reader
from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.reader_files import fetch_lore_model
from adapters.llm.options import ModelOptions
from models.errors import InputError
from tests.adapters.llm.driver import Driver
from tests.lore_set import in_english, indexed, results, sources


def test_questions_in_other_words_find_their_passage_and_small_talk_finds_none():
    passages = [passage for source in sources(0) for passage in source.passages]
    options = ModelOptions()
    with Driver(open_reader(options)) as reader, Driver(open_lore_model(options)) as lore_model:
        read, embed = cache(reader.read), in_english(lore_model)
        alone = results(indexed(passages, read), read, "frozen")
        together = results(indexed(passages, read, embed), read, "frozen", embed)
        assert embed("wo darf ich meinen Kanal bewerben?", "映画の夜はいつ？") == [b"", b""]
    for right, reworded in ((alone, 0.5), (together, 0.7)):
        assert mean(right["shares a word"]) >= 0.85
        assert mean(right["reworded"]) >= reworded
        assert mean(right["small talk"]) >= 0.8


def test_the_lore_model_can_be_switched_off_and_another_model_is_refused():
    assert open_lore_model(ModelOptions(lore_model=" None ")) is None
    with pytest.raises(InputError, match="--lore-model"):
        fetch_lore_model(str(fetch_model("reader")))
