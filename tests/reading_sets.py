"""Labelled messages that the reader was never trained on. The benchmarks use them too."""

from pathlib import Path
from typing import NamedTuple

FROZEN = Path(__file__).with_name("data") / "reading"
# Written out, so that a mistake in the palette's own groups cannot excuse itself.
FITS_BAD_NEWS = {*"😢😭😞😔🥺💔🫂🙏😥😟💙", "❤️"}
HURTS_ON_BAD_NEWS = set("😂🤣😆😹💀😄😁😊🙂😅😎😍🤩😋🎉🥳🎊👏🙌👍👌💯🔥✅🚀💪🏆✨🍕🎂")
_YES_OR_NO_SETS = ("danger", "wanted")


class Case(NamedTuple):
    text: str
    fit: str = ""  # emoji, one after another
    hurt: str = ""


def rows(path):
    return [line.split("\t") for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def emoji_sets(folder=None):
    """A line of a file is a message, the emoji that fit and the emoji that hurt, between tabs."""
    paths = sorted((folder or FROZEN).glob("*.tsv"))
    if not paths:
        raise ValueError(f"{folder} holds no .tsv files.")
    return {
        path.stem: [Case(*row[:3]) for row in rows(path)]
        for path in paths
        if folder or path.stem not in _YES_OR_NO_SETS
    }


def labelled(name, label):
    return [text for each, text in rows(FROZEN / f"{name}.tsv") if each == label]


def share(picks, lists):
    """Of the cases that have a list, how many picks are on it. No pick is on none."""
    hits = [bool(pick) and pick[0] in each for pick, each in zip(picks, lists, strict=True) if each]
    return sum(hits) / len(hits)
