import random

from adapters.in_memory.lore import MemoryLore
from adapters.storage.database import sqlite_url
from models.memory.lore import Embeddings
from models.memory.passages import from_entry, from_text
from tests.adapters.storage.helpers import ask, opened
from tests.adapters.storage.test_notes import file_bytes

GUILDS = (2**62 + 1, 2)
EMBEDDERS = ("a", "b", "a+b", "_")
NAMES = ("Rules", "rules", "'; DROP TABLE lore_sources; -- 💀", "half \ud83d\0")


def test_it_answers_as_the_lore_in_memory_does_and_outlives_a_restart(url):
    rng, memory = random.Random(1), MemoryLore()

    def any_call():
        name, embedder, after = rng.choice(NAMES), rng.choice(EMBEDDERS), rng.randrange(4)
        text = "Some text.\0 " * rng.randrange(1, 99)
        return rng.choice(
            [
                ("put", from_entry(name, text, rng.choice(["", "a, b"]), rng.random() < 0.5)),
                ("put", from_entry(name, text)),
                ("remove", name),
                ("text", name),
                ("passages", after, 3),
                ("to_embed", embedder, after, 3),
                ("count_to_embed", embedder),
                ("set_embeddings", {after: Embeddings(embedder, b"\0\1", b"\2\3\4\5")}),
            ]
        )

    with opened(url) as store:
        for _ in range(150):
            guild, (call, *given) = rng.choice(GUILDS), any_call()
            stored, expected = (ask(getattr(s, call), guild, *given) for s in (store.lore, memory))
            assert stored == expected
            assert store.lore.may_hold(guild) == memory.may_hold(guild)
    with opened(url) as store:
        for guild in GUILDS:
            assert set(ask(store.lore.summaries, guild)) == set(ask(memory.summaries, guild))
            assert store.lore.may_hold(guild)
        assert not store.lore.may_hold(3)


def test_removed_and_replaced_lore_leaves_the_files(tmp_path):
    with opened(sqlite_url(tmp_path)) as store:
        for name in ("removed", "replaced", "kept"):
            text = "".join(f"Secret-{name} {n}.\n\n" for n in range(200))
            ask(store.lore.put, 1, from_text(name, text))
        ask(store.lore.remove, 1, "removed")
        assert b"Secret-removed" not in file_bytes(tmp_path)
        ask(store.lore.put, 1, from_text("replaced", "Nothing."))
        ask(store.lore.remove, 1, "missing")  # answered after the round's checkpoint
        assert b"Secret-replaced" not in file_bytes(tmp_path)
        assert b"Secret-kept" in file_bytes(tmp_path)
