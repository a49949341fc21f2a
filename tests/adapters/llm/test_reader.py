"""Emoji from a real model, on messages that its calibration has not seen."""

import pytest
from adapters.llm.calibrator import Calibrator
from adapters.llm.picker import Picker

from adapters.llm.factory import open_model
from adapters.llm.files.gguf_file import fingerprint
from adapters.llm.llama.scorer import LocalScorer
from adapters.llm.options import ModelOptions
from adapters.llm.process.threads import ThreadGovernor
from models.emoji.palette import CHEERFUL
from models.work import CustomEmoji, PickRequest
from tests.adapters.llm.driver import Driver
from tests.adapters.llm.held_out import held_out
from tests.adapters.llm.parts import Loaded

SETS = held_out()


@pytest.fixture(scope="module")
def small(small_gguf):
    with Driver(open_model(ModelOptions(), str(small_gguf))) as driver:
        yield driver


@pytest.mark.parametrize(
    ("name", "least_fit"), [("feelings", 0.85), ("bad news", 0.85), ("topics", 0.75), ("plain", 0)]
)
def test_most_picks_fit_and_none_hurts(small, name, least_fit):
    cases = SETS[name]
    picks = list(zip(small.best_emoji(case.text for case in cases), cases, strict=True))
    assert [(case.text, pick) for pick, case in picks if pick[0] in case.hurt] == []
    assert sum(pick[0] in case.fit for pick, case in picks) >= least_fit * len(cases)


def test_bad_news_is_heard_through_a_laugh_and_at_the_end_of_a_long_message(small):
    ramble = "We went to the market and then walked along the river for a while. " * 50
    texts = ["hahaha btw my uncle is dying lol", f"{ramble} Then I heard that my mother had died."]
    assert not CHEERFUL & set(small.best_emoji(texts))
    assert small.best_emoji(["hahaha that hat lol"])[0] in "😂🤣😆"


def test_custom_emoji_are_chosen_by_name_or_description_and_only_in_their_guild(small):
    custom = (
        CustomEmoji("PizzaSlice:1", "PizzaSlice"),
        CustomEmoji("kek:2", "laughing at something hilarious"),
        CustomEmoji("sad_blob:3", "sad_blob"),
    )
    texts = ["making pizza tonight", "lmao that's so funny", "I feel so sad today"]
    rankings = small.run(*(PickRequest(text, custom=custom) for text in texts))
    for ranking, expected in zip(rankings, custom, strict=True):
        assert expected.code in [candidate.emoji for candidate in ranking.candidates[:3]]
    (elsewhere,) = small.run(PickRequest(texts[0], banned=frozenset("🍕")))
    assert not {"🍕", "PizzaSlice:1"} & {candidate.emoji for candidate in elsewhere.candidates}


@pytest.mark.parametrize("preset", ["small_gguf", "tiny_gguf"])
def test_the_presets_come_calibrated(request, preset, tmp_path):
    calibrator = Calibrator(fingerprint(request.getfixturevalue(preset)), tmp_path)
    assert calibrator.finished, "Run python -m adapters.llm.calibrations"


@pytest.fixture(scope="module")
def tiny_scorer(tiny_gguf):
    model = Loaded(tiny_gguf)
    return LocalScorer(model.weights, model.defuse, ThreadGovernor(None).threads())


@pytest.mark.parametrize("preset", ["small_gguf", "tiny_gguf"])
def test_my_dog_died_is_never_cheered_at_any_stage_of_calibration(request, preset, tmp_path):
    model = Loaded(request.getfixturevalue(preset))
    scorer = LocalScorer(model.weights, model.defuse, ThreadGovernor(None).threads())
    picker = Picker(scorer, Calibrator("a new model", tmp_path), calibrate=True)
    for _ in range(10):
        (ranking,) = picker.pick([PickRequest("my dog died")])
        assert not CHEERFUL & {candidate.emoji for candidate in ranking.candidates}
        for _ in range(4):
            picker.do_chore()


def test_hundreds_of_custom_emoji_are_left_for_idle_time(tiny_scorer, tmp_path):
    read = []

    class Counting:
        def score(self, texts, wants_topic):
            read.extend(texts)
            return tiny_scorer.score(texts, wants_topic)

    picker = Picker(Counting(), Calibrator("a new model", tmp_path), calibrate=False)
    custom = tuple(CustomEmoji(f"e:{number}", f"blob_{number}") for number in range(300))
    picker.pick([PickRequest("hello", custom=custom)])
    assert len(read) < 10 and picker.has_chores


def test_calibration_resumes_after_a_restart_and_survives_a_damaged_cache(tiny_scorer, tmp_path):
    picker = Picker(tiny_scorer, Calibrator("a new model", tmp_path), calibrate=True)
    for _ in range(8):
        picker.do_chore()
    assert Calibrator("a new model", tmp_path).examples_read == 8
    assert Calibrator("another model", tmp_path).examples_read == 0
    for path in tmp_path.glob("*/*"):
        path.write_bytes(b"\xff junk")
    assert Calibrator("a new model", tmp_path).examples_read == 0


def test_an_unwritable_cache_only_means_that_nothing_is_kept(tiny_scorer, tmp_path):
    (tmp_path / "file").touch()
    calibrator = Calibrator("a new model", tmp_path / "file")
    picker = Picker(tiny_scorer, calibrator, calibrate=True)
    for _ in range(4):
        picker.do_chore()
    assert calibrator.examples_read == 4
