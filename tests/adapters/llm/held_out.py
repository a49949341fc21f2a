"""Labelled messages that no calibration has seen."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from models.emoji.palette import CHEERFUL, FEELINGS, HEAVY


class Case(NamedTuple):
    text: str
    fit: str  # emoji, one after another
    hurt: str


def held_out():
    feelings = {feeling.name: feeling for feeling in FEELINGS}
    sets = defaultdict(list)
    for line in Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()[1:]:
        label, text = line.split("\t")
        feeling = feelings.get(label)
        if feeling is None:
            sets["topics"].append(Case(text, label, "".join(HEAVY)))
        elif label == "plain":
            sets["plain"].append(Case(text, "", "".join(HEAVY)))
        elif feeling.news in ("bad", "grave"):
            sets["bad news"].append(Case(text, "".join(feeling.emoji), "".join(CHEERFUL)))
        else:
            sets["feelings"].append(Case(text, "".join(feeling.emoji), ""))
    return dict(sets)
