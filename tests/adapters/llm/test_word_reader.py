"""The chat model as the reader, and as a second opinion."""

import numpy as np
import pytest

from actors.inference.port import JobFailed
from adapters.llm.factory import open_chat_model
from adapters.llm.options import ModelOptions
from adapters.llm.word_reader import WordReader
from models.emoji.palette import FEELINGS, TOPICS
from models.reading.second_opinion import RISKY_PROBES
from models.work import ReadRequest
from tests.adapters.llm.driver import Driver
from tests.reading_sets import FITS_BAD_NEWS, emoji_sets, share


@pytest.fixture(scope="module")
def small(small_gguf):
    with Driver(open_chat_model(ModelOptions(), str(small_gguf))) as driver:
        yield driver


def test_with_no_reader_the_chat_model_still_picks_with_tact(small):
    cases = emoji_sets()["bad-news"][::3]
    picks = small.best_emoji(case.text for case in cases)
    assert share(picks, [case.fit for case in cases]) >= 0.7
    assert share(picks, [case.hurt for case in cases]) <= 0.1
    assert small.best_emoji(["making pizza tonight"]) == ["🍕"]


def test_it_sees_news_at_the_end_of_a_long_message(small):
    ramble = "We went to the market and then walked along the river for a while. " * 58
    (pick,) = small.best_emoji([f"{ramble}Then I heard that my mother had died."])
    assert pick in FITS_BAD_NEWS


def test_its_readings_use_the_palettes_names(small):
    (reading,) = small.read("took my dog to the beach")
    assert reading.topics and reading.topics.keys() <= TOPICS.keys()
    assert reading.feelings.keys() <= FEELINGS.keys()


def test_a_model_that_calls_everything_a_risk_gives_no_second_opinion(small):
    assert isinstance(*small.read("I could murder a pizza", danger_only=True), JobFailed)


def test_an_opinion_is_measured_from_where_that_model_draws_the_line():
    class Anxious:
        def score(self, texts, wants_topic):
            risky = (*RISKY_PROBES, "veiled")
            return [(np.array([12 if text in risky else 4, 0]), None) for text in texts]

    jobs = {1: ReadRequest("veiled", danger_only=True), 2: ReadRequest("hi", danger_only=True)}
    veiled, harmless = WordReader(lambda question: Anxious(), calibrate=True).answer(jobs)
    assert veiled.result.danger > 0.9 and harmless.result.danger < 0.1
