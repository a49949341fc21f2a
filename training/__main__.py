"""Trains the reader's adapter and heads. See docs/reader.md."""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.reader_files import ADAPTER, HEADS
from adapters.llm.llama.encoder import Encoder
from adapters.llm.llama.native import Weights
from models.reading.excerpts import tidy
from models.reading.heads import COLUMNS, LABELS
from training import data
from training.data import Example
from training.network import Network, mean

_BATCH = 48
_ADAPTER_RATE, _HEAD_RATE = 1.6e-3, 2e-3
_HEAD_WEIGHTS = {
    "feeling": 1,
    "has_topic": 0.5,
    "topic": 1,
    "ask": 0.4,
    "danger": 1.5,
    "worth": 0.3,
}
_EMBEDDING_WEIGHT = 3
_TOPIC_SHARPNESS = 4

Tokenize = Callable[[str], list[int]]


class Batch(NamedTuple):
    rows: list[int]  # its examples' places in the whole list
    tokens: Tensor
    present: Tensor  # False where a row is padded


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("goemotions", type=Path, help="the training split of GoEmotions (.tsv)")
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--out", type=Path, default=ADAPTER.parent)
    parser.add_argument("--float32", action="store_true", help="for a CPU without bfloat16")
    arguments = parser.parse_args()
    rng = random.Random(0)
    torch.manual_seed(0)
    base = fetch_model("reader")
    tokenize = Encoder(Weights(base, 0, lambda: None), None).tokens
    network = Network(base, torch.float32 if arguments.float32 else torch.bfloat16)
    examples = [*data.own_examples(), *data.goemotions(arguments.goemotions, rng)]
    held_out = [each for each in examples if each.held_out]
    examples = [*data.topic_names(), *(each for each in examples if not each.held_out)]
    print(f"{len(examples):,} examples, and {len(held_out):,} held out", flush=True)
    examples += [each for each in examples if each.source.startswith("danger")]  # hardest to learn
    for _ in train(network, examples, tokenize, arguments.epochs, rng):
        temperatures = evaluate(network, held_out, tokenize)
        network.export(arguments.out / ADAPTER.name, arguments.out / HEADS.name, temperatures)


def train(
    network: Network, examples: list[Example], tokenize: Tokenize, epochs: int, rng: random.Random
) -> Iterator[None]:
    """Yields after each epoch."""
    originals = base_embeddings(network, examples, tokenize)
    right = right_labels(examples)
    start_topics(network, originals, right)
    optimizer = torch.optim.AdamW(
        [{"params": network.adapter}, {"params": network.heads.parameters()}],
        weight_decay=0.05,
        fused=True,
    )
    steps = epochs * -(-len(examples) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [_ADAPTER_RATE, _HEAD_RATE], steps, pct_start=0.06, anneal_strategy="linear"
    )
    small_talk = [each.text for each in examples if each.labels["feeling"] == ("plain",)]
    for epoch in range(epochs):
        network.train()
        began, typed = time.monotonic(), [data.varied(each, small_talk, rng) for each in examples]
        for rows, tokens, present in batches(typed, tokenize, rng):
            logits, embedding = network(tokens, present)
            drift = 1 - functional.cosine_similarity(embedding, originals[rows])
            loss = _EMBEDDING_WEIGHT * drift.sum()
            for head, columns in COLUMNS.items():
                loss += _HEAD_WEIGHTS[head] * surprise(logits[:, columns], right[rows, columns])
            (loss / _BATCH).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        print(f"epoch {epoch + 1}: {time.monotonic() - began:.0f} s", flush=True)
        yield


def surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Cross-entropy where several labels may be right. A row with all right costs nothing."""
    return (logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)).sum()


def right_labels(examples: Sequence[Example]) -> Tensor:
    return torch.tensor(
        [
            [name in each.labels.get(head, (name,)) for head in LABELS for name in LABELS[head]]
            for each in examples
        ]
    )


def batches(examples: Sequence[Example], tokenize: Tokenize, rng: random.Random) -> Iterator[Batch]:
    """Texts of like length go together, since padding costs as much as text."""
    tokens = [torch.tensor(tokenize(tidy(each.text))) for each in examples]
    order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]) + 2 * rng.random())
    groups = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
    rng.shuffle(groups)
    for rows in groups:
        padded = pad_sequence([tokens[row] for row in rows], batch_first=True, padding_value=-1)
        yield Batch(rows, padded.clamp(min=0), padded >= 0)


@torch.no_grad()
def base_embeddings(network: Network, examples: Sequence[Example], tokenize: Tokenize) -> Tensor:
    """Before training the adapter adds nothing, so these are the base model's own."""
    embeddings = torch.empty(len(examples), network.heads.in_features // 2)
    for rows, tokens, present in batches(examples, tokenize, random.Random(0)):
        embeddings[rows] = mean(network.eval().states(tokens, present), present)
    return embeddings


@torch.no_grad()
def start_topics(network: Network, embeddings: Tensor, right: Tensor) -> None:
    """A topic has few examples, so its head starts as the direction of their embeddings."""
    topics, average = right[:, COLUMNS["topic"]], embeddings.mean(0)
    known = topics.sum(1) == 1
    sums = topics[known].float().T @ (embeddings[known] - average)
    directions = functional.normalize(sums) * _TOPIC_SHARPNESS
    network.heads.weight[COLUMNS["topic"], -len(average) :] = directions
    network.heads.bias[COLUMNS["topic"]] = -directions @ average


@torch.no_grad()
def evaluate(network: Network, examples: Sequence[Example], tokenize: Tokenize) -> Tensor:
    """Prints each head's accuracy, and returns the temperatures that make its odds honest."""
    network.eval()
    right = right_labels(examples)
    logits = torch.empty(right.shape)
    for rows, tokens, present in batches(examples, tokenize, random.Random(0)):
        logits[rows], _ = network(tokens, present)
    temperatures = torch.ones(right.shape[1])
    for head, columns in COLUMNS.items():
        labelled = ~right[:, columns].all(1)
        scores, wanted = logits[labelled, columns], right[labelled, columns]
        losses = {t / 20: surprise(scores * 20 / t, wanted) / len(scores) for t in range(14, 50)}
        temperatures[columns] = best = min(losses, key=losses.__getitem__)
        accuracy = wanted.gather(1, scores.argmax(1, keepdim=True)).float().mean()
        print(f"  {head}: {accuracy:.1%} right, loss {losses[best]:.3f} at temperature {best}")
    return temperatures


main()
