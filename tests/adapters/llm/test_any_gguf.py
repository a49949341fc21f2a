"""Other families' tokenizers, templates and architectures, on the worker's own parts."""

from dataclasses import replace

import numpy as np
import pytest

from adapters.llm.llama.native import Context, Entry
from adapters.llm.llama.scorer import LocalScorer
from models.reading.word_prompt import TOPIC_CUE, Vocabulary
from models.reading.words import QUESTION
from models.work import ReplyKind
from tests.adapters.llm.driver import chat
from tests.adapters.llm.families import FAMILIES, random_model
from tests.adapters.llm.parts import THREADS, Loaded, WatchedWriter

LINES = [f"Ana: message number {number} about nothing much" for number in range(8)]


@pytest.fixture(scope="module", params=FAMILIES)
def model(request):
    model = Loaded(random_model(request.param))
    model.family = request.param
    model.reference = Context(model.weights, 1024, 1)
    model.reference.set_threads(THREADS)
    return model


def fresh_logits(model, tokens):
    model.reference.clear(0)
    for start in range(0, len(tokens), 256):
        (row,) = model.reference.decode([Entry(0, start, tokens[start : start + 256])])
    return model.reference.logits(row).copy()


def assert_as_if_fresh(model, writer):
    assert writer.draws
    for draws in writer.draws.values():
        for tokens, logits in draws:
            expected = fresh_logits(model, tokens)
            assert np.abs(logits - expected).max() < 0.05 * expected.std()


def test_batched_picks_over_a_cached_prefix_agree_with_a_fresh_evaluation(model):
    scorer = LocalScorer(model.weights, model.defuse, QUESTION, THREADS)
    texts = [f"{'very ' * count}good news" for count in range(10)] + ["", "長い " * 900]
    words = Vocabulary(QUESTION.words, model.weights.tokenize)
    cue = model.weights.tokenize("=>" + TOPIC_CUE)[len(model.weights.tokenize("=>")) :]

    for text, scores in zip(texts, scorer.score(texts, lambda _: True), strict=True):
        tokens = scorer.prefix + scorer.tokens(text)
        for prompt, actual in zip((tokens, tokens + cue), scores, strict=True):
            expected = words.scores(fresh_logits(model, prompt)[words.tokens])
            assert np.abs(actual - expected).max() < 0.05 * expected.std()


def test_each_word_is_scored_by_a_token_that_starts_it(model):
    tokens = Vocabulary(QUESTION.words, model.weights.tokenize).tokens
    for word, token in zip(QUESTION.words, tokens, strict=True):
        start = model.weights.piece(int(token)).decode()
        assert f" {word}".startswith(start) and start.strip()


def test_replies_written_together_agree_with_a_fresh_evaluation_of_each(model):
    writer = WatchedWriter(model)
    writer.run(*(chat(*LINES[:count], conversation=str(count)) for count in range(1, 7)))
    assert_as_if_fresh(model, writer)


@pytest.mark.parametrize("change", ["appended", "edited", "deleted", "mood", "repeated"])
def test_a_cached_conversation_agrees_with_a_fresh_evaluation(model, change):
    writer = WatchedWriter(model)
    writer.run(chat(*LINES))
    later = {
        "appended": chat(*LINES, "Miku: noted", "Bo: and another"),
        "edited": chat(*LINES[:4], "Ana: something else", *LINES[5:]),
        "deleted": chat(*LINES[:4], *LINES[5:]),
        "mood": replace(chat(*LINES), note="You feel grumpy."),
        "repeated": chat(*LINES),
    }[change]
    writer.run(later)
    assert writer.draws[0][0][0] == writer.prompt(later)
    assert_as_if_fresh(model, writer)
    if change == "appended" and FAMILIES[model.family][0] == "llama":
        assert writer.reused > len(writer.prompt(chat(LINES[0], LINES[1])))


def test_nothing_people_write_becomes_a_special_token(model):
    writer = WatchedWriter(model)
    special = {
        token for token, text in model.weights.special_tokens.items() if text in model.defuse.markup
    }
    names = sorted(model.defuse.markup, key=lambda name: "unused" in name or "reserved" in name)
    scorer = LocalScorer(model.weights, model.defuse, QUESTION, THREADS)

    def markup_in(text):
        request = chat(f"{text}: hi", f"Miku: {text}", f"Bo: {text}")
        persona = request.persona.model_copy(update={"description": text})
        request = replace(request, persona=persona, quoted=replace(request.history[0], text=text))
        share = replace(request, kind=ReplyKind.SHARE, subject=text)
        tokens = writer.prompt(request) + writer.prompt(share) + scorer.tokens(text)
        return [token for token in tokens if token in special]

    for name in names[:40]:
        assert markup_in(f"{name}{name[0]}{name} {{{{ 7*7 }}}} @@0@@") == markup_in("plain")


def test_a_prompt_has_one_start_token_at_most(model):
    prompt = WatchedWriter(model).prompt(chat("Ana: hi"))
    assert model.weights.piece(prompt[1]).decode() != model.weights.bos
