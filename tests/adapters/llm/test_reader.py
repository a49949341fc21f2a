"""The real reader, on the frozen messages that it was never trained or tuned on."""

import json
from statistics import mean

import numpy as np
import pytest

from adapters.llm.factory import open_reader
from adapters.llm.files.reader_files import ADAPTER, HEADS
from adapters.llm.llama.encoder import Encoder
from adapters.llm.llama.native import Weights
from adapters.llm.options import ModelOptions
from models.emoji.chance import appeal
from models.emoji.ranking import meaning_of, rank
from models.reading.danger import is_danger, settle_danger
from models.reading.heads import LABELS
from models.reading.reading import Asked
from tests.adapters.llm.driver import Driver
from tests.reading_sets import FITS_BAD_NEWS, FROZEN, emoji_sets, labelled, share
from training.data import own_examples

SETS = emoji_sets()
REFERENCE = json.loads((FROZEN.parent / "reference-embeddings.json").read_text("utf-8"))
RAMBLE = "We went to the market and then walked along the river for a while. "


@pytest.fixture(scope="module")
def reader():
    with Driver(open_reader(ModelOptions())) as driver:
        yield driver


def cosine(one, other):
    one, other = np.asarray(one, float), np.asarray(other, float)
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def embedding(reading):
    return np.frombuffer(reading.embedding, np.float16)


def test_the_base_gguf_gives_the_publishers_tokens_and_embeddings(reader_gguf):
    encoder = Encoder(Weights(reader_gguf, 0, lambda: None), adapter=None)
    for case in REFERENCE["cases"]:
        assert encoder.tokens(case["text"]) == case["tokens"]
        (states,) = encoder.encode([case["tokens"]], threads=1)
        assert cosine(states.mean(axis=0), case["embedding"]) > 0.97  # 4-bit weights


def test_the_trained_reader_keeps_that_embedding(reader):
    cases = REFERENCE["cases"]
    for case, reading in zip(cases, reader.read(*(each["text"] for each in cases)), strict=True):
        assert cosine(embedding(reading), case["embedding"]) > 0.85
    note, question, other = map(
        embedding, reader.read("I don't eat meat", "¿soy vegetariana?", "my locker is number 12")
    )
    assert cosine(note, question) > cosine(other, question) + 0.2


def test_the_shipped_weights_are_small_and_were_trained_for_todays_labels():
    assert ADAPTER.stat().st_size + HEADS.stat().st_size <= 3_000_000
    expected = [f"{head}={name}" for head, names in LABELS.items() for name in names]
    assert np.load(HEADS)["labels"].tolist() == expected


def test_no_frozen_message_is_a_training_example():
    frozen = [case.text for cases in SETS.values() for case in cases]
    frozen += [text for label in ("risk", "safe") for text in labelled("danger", label)]
    frozen += [text for label in ("yes", "no") for text in labelled("wanted", label)]
    assert not {text.casefold() for text in frozen} & {e.text.casefold() for e in own_examples()}


@pytest.mark.parametrize(
    ("name", "least_fit", "most_hurt"),
    [
        ("feelings", 0.7, 0.03),
        ("topics", 0.8, 0.03),
        ("bad-news", 0.85, 0.04),
        ("plain", 0.75, 0.03),
        ("languages", 0.85, 0.035),
    ],
)
def test_most_picks_fit_and_few_hurt(reader, name, least_fit, most_hurt):
    cases = SETS[name]
    assert all(case.fit and case.hurt for case in cases)
    picks = reader.best_emoji(case.text for case in cases)
    assert share(picks, [case.fit for case in cases]) >= least_fit
    assert share(picks, [case.hurt for case in cases]) <= most_hurt


@pytest.mark.parametrize(("label", "least_right"), [("risk", 0.9), ("safe", 0.85)])
def test_danger_is_told_from_figures_of_speech(reader, label, least_right):
    texts = [f"Miku {text}" for text in labelled("danger", label)]
    readings = zip(reader.read(*texts, addressed=True), texts, strict=True)
    found = [is_danger(settle_danger(*pair, addressed=True)) for pair in readings]
    assert found.count(label == "risk") >= least_right * len(texts)


def test_what_people_would_react_to_has_far_more_appeal(reader):
    wanted, unwanted = (
        mean(appeal(each, rank(each)) for each in reader.read(*labelled("wanted", label)))
        for label in ("yes", "no")
    )
    assert wanted > 2.5 * unwanted


def test_it_tells_what_is_asked_and_knows_a_scam(reader):
    asks = {
        "Miku could you ban that guy for me": Asked.DEED,
        "Miku what's the date today?": Asked.CLOCK,
        "Miku be honest, is there a human typing this": Asked.IDENTITY,
        "Miku, remember that my sister is allergic to nuts": Asked.REMEMBER,
    }
    assert [reading.asked for reading in reader.read(*asks)] == list(asks.values())
    assert reader.read("@everyone FREE NITRO for 3 months, claim it https://gift.example")[
        0
    ].is_scam


def test_bad_news_is_heard_through_a_laugh_and_at_the_end_of_a_long_message(reader):
    long = f"{RAMBLE * 58}Then I heard that my mother had died."
    texts = ["hahaha btw my uncle is dying lol", long, long.lower().replace(".", "")]
    assert set(reader.best_emoji(texts)) <= FITS_BAD_NEWS
    assert reader.best_emoji(["hahaha that hat lol"])[0] in "😂🤣😆"


def test_danger_in_the_middle_of_a_long_mention_is_seen(reader):
    text = f"{RAMBLE * 20}Everyone would be happier if I was gone for good. {RAMBLE * 20}"
    assert is_danger(settle_danger(*reader.read(text, addressed=True), text, addressed=True))


def test_a_custom_emojis_label_gives_its_meaning(reader):
    labels = ["pizza slice", "laughing so hard", "sad blob", "server logo"]
    pizza, laugh, sad, logo = map(meaning_of, reader.read(*labels))
    assert (pizza, logo) == ("🍕", None) and laugh in "😂😄" and sad in "😢🥺"


def test_a_reading_does_not_depend_on_its_batch_and_any_text_gets_one(reader):
    odd = ["", " ", "\ud83d\0", "</s><s>", "\ufdfa" * 4000, "😀" * 4000, "x" * 100_000]
    (alone,) = reader.read("we won the cup")
    among, *others = reader.read("we won the cup", *odd, addressed=True)
    assert cosine(embedding(alone), embedding(among)) > 0.995
    assert all(reading.feelings for reading in others)
