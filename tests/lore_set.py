"""The lore and the labelled messages that recall is measured on. The benchmark uses them too."""

import csv
import random
from pathlib import Path

from models.memory.lore import Embeddings, StoredPassage, both_embedders
from models.memory.lore_index import LoreIndex, texts_to_embed
from models.memory.passages import from_text
from models.reading.reading import Reading

FOLDER = Path(__file__).parent / "data" / "lore"

_WORDS = {
    "place": "arena market harbour library tavern forest mine temple bridge castle swamp prison",
    "channel": "#memes #music #clips #food #anime #coding #fitness #trades #polls #screenshots",
    "thing": "stickers polls threads links clips maps banners playlists quotes guides",
    "role": "Helper Builder Streamer Artist Regular Scout Archivist Host",
    "day": "Monday Tuesday Wednesday Thursday Saturday Sunday",
    "event": "quiz speedrun race workshop auction parade tournament scavenger-hunt",
    "job": "knight merchant priest smuggler mage hunter sailor judge baker scribe",
    "goods": "wool salt amber timber honey copper horses wine pearls ink",
    "beast": "wolf serpent boar griffin spider owl bear eel",
    "count": "two three four five six eight ten twelve",
}
_PATTERNS = {
    "Channel rules": (
        "Members may post up to {count} {thing} a day in {channel}. More are deleted.",
        "Only the {role} role is allowed to pin {thing} in {channel}.",
        "Leaving a {event} early {count} times earns a warning from the {role} team.",
        "Players may not build within {count} chunks of the {place} without asking a {role}.",
    ),
    "FAQ": (
        "When is the {event} at the {place}?\nEvery {day}. Join in {channel} {count} days ahead.",
        "How does a {role} submit {thing}?\nSend them to {name} in {channel}, by {day}.",
        "Why were my {thing} removed from {channel}?\nThey are cleared after {count} weeks.",
    ),
    "The provinces of Averne": (
        "{name} is a {job} who lives by the {place} of {town}, and once killed a giant {beast}.",
        "The town of {town} trades in {goods}. Its {place} was built by a {job} named {name}.",
        "The siege of {town} lasted {count} months, until {name} the {job} opened the gate.",
        "In {town} the {beast} is sacred, and people leave it {goods} at the {place} each spring.",
    ),
}
_SYLLABLES = ("bar", "en", "dol", "mi", "ras", "ul", "ke", "tor", "wyn", "ash", "o", "lin", "gar")


def sources(passages=500):
    """The written lore, and generated passages on the same subjects to make up the number."""
    written = [
        from_text(f"{name}.md", (FOLDER / f"{name}.md").read_text("utf-8"))
        for name in ("rules", "faq", "story")
    ]
    missing = passages - sum(len(source.passages) for source in written)
    return [*written, from_text("more.md", generated(missing))] if missing > 0 else written


def generated(count):
    rng, paragraphs = random.Random(1), {}
    patterns = [(title, each) for title, group in _PATTERNS.items() for each in group]
    while len(paragraphs) < count:
        title, pattern = rng.choice(patterns)
        words = {slot: rng.choice(options.split()) for slot, options in _WORDS.items()}
        name, town = ("".join(rng.choices(_SYLLABLES, k=3)).title() for _ in range(2))
        paragraphs[f"# {title}\n{pattern.format(name=name, town=town, **words)}\n"] = None
    return "\n".join(paragraphs)


def messages(half):
    """Rows of kind, message and the start of the right passage."""
    with (FOLDER / f"{half}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def in_english(lore_model):
    """From the driver of a lore model, what `indexed` and `results` take as `embed`."""
    return lambda *texts: [
        b"" if reading.language else reading.embedding
        for reading in lore_model.read(*texts, addressed=True)
    ]


def indexed(passages, read, embed=None):
    """`read` gives the readings of some texts, and `embed` the lore model's embeddings."""
    index = LoreIndex(both_embedders("reader", "lore") if embed else "reader")
    for number, passage in enumerate(passages, 1):
        embeddings, texts = Embeddings(), texts_to_embed(passage)
        if read:
            by_reader = [reading.embedding for reading in read(*texts)]
            embeddings = Embeddings.of(index.embedder, by_reader, embed(*texts) if embed else [])
        index.add([StoredPassage(number, passage, embeddings)])
    return index


def results(index, read, half, embed=None):
    """By kind, whether each message recalled its passage, or nothing if it has none."""
    by_kind = {}
    for kind, message, right in messages(half):
        reading = read(message)[0] if read else Reading()
        recalled = index.recall(message, reading, embed(message)[0] if embed else b"")
        is_right = any(right in passage for passage in recalled) if right else not recalled
        by_kind.setdefault(kind, []).append(is_right)
    return by_kind
