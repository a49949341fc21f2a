import queue
import random
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from adapters.in_memory.notes import MemoryNotes
from adapters.storage.database import parse_url, sqlite_url
from adapters.storage.statement_queue import REJECTED
from models.memory.notes import WhichNotes
from models.moment import DAY
from models.why_not import Failure, Refusal
from tests.adapters.storage.helpers import ask, contents, fill_every_table, note, opened

GUILD, OTHER_GUILD, DMS = 2**62 + 1, 2, 0


def file_bytes(folder):
    """Read by another process: closing a file here would drop SQLite's locks on it."""
    return subprocess.run(["cat", *folder.glob("*.db*")], capture_output=True, check=True).stdout


def test_it_answers_as_the_notes_in_memory_do(url):
    rng, memory = random.Random(1), MemoryNotes()

    def some(most):
        return rng.choice([None, frozenset(rng.sample(range(most), rng.randrange(3)))])

    def any_note():
        return note(
            rng.randrange(30),
            rng.choice([1, -2]),
            rng.choice(["", "a\0b", "half \ud83d", "'; DROP TABLE notes; -- 💀"]),
            time=rng.randrange(3) / 2,
            channel_id=rng.randrange(4),
            parent_id=rng.choice([None, 3]),
            message_id=rng.choice([None, 1, 2]),
            only_in=rng.choice([None, 2**63 - 1]),
            embedding=rng.randbytes(8),
            embedder="reader",
        )

    with opened(url) as store:
        for _ in range(60):
            guild_id = rng.choice([GUILD, DMS])
            for method, *rest in [
                ("erase", WhichNotes(rng.choice([None, 1]), some(30), some(3), some(4))),
                ("save", [any_note() for _ in range(rng.randrange(5))]),
                ("load", rng.choice([1, -2])),
                ("count",),
            ]:
                got, expected = (
                    ask(getattr(notes, method), guild_id, *rest) for notes in (store.notes, memory)
                )
                assert got == expected
    with opened(url) as store:
        assert ask(store.notes.load, GUILD, 1) == ask(memory.load, GUILD, 1) != ()


def test_a_note_that_was_confirmed_outlives_kill_9(tmp_path):
    script = f"""
import os, pathlib
from adapters.storage.database import sqlite_url
from tests.adapters.storage.helpers import note, opened
with opened(sqlite_url(pathlib.Path({str(tmp_path)!r}))) as store:
    store.notes.save(1, [note(1)], lambda _: os.kill(os.getpid(), 9))
"""
    root = Path(__file__).parents[3]
    assert subprocess.run([sys.executable, "-c", script], cwd=root).returncode == -signal.SIGKILL
    with opened(sqlite_url(tmp_path)) as store:
        assert ask(store.notes.load, 1, 7) == (note(1),)


def test_erased_text_and_embeddings_are_in_no_file(tmp_path):
    """So many that SQLite moves rows between pages, which is when it leaves copies behind."""
    rng, kept = random.Random(0), set()
    with opened(sqlite_url(tmp_path)) as store:
        for first in range(0, 1200, 40):
            ids = range(first, first + 40)
            notes = [
                note(i, text=f"<{i}t>" * rng.randint(1, 20), embedding=b"<%de>" % i * 9)
                for i in ids
            ]
            ask(store.notes.save, GUILD, notes)
            gone = frozenset(rng.sample(sorted(kept | set(ids)), 35))
            kept = (kept | set(ids)) - gone
            assert ask(store.notes.erase, GUILD, WhichNotes(ids=gone)) == 35
            assert set(map(int, re.findall(rb"<(\d+)[te]>", file_bytes(tmp_path)))) == kept


def test_the_old_text_of_a_corrected_note_is_in_no_file(tmp_path):
    with opened(sqlite_url(tmp_path)) as store:
        for text in ("locker 4711", "locker 12"):
            ask(store.notes.save, GUILD, [note(1, text=text)])
        assert re.findall(rb"locker \d+", file_bytes(tmp_path)) == [b"locker 12"]


def test_an_erasure_that_matches_nothing_writes_nothing(tmp_path):
    deleted, statements = WhichNotes(message_ids=frozenset({8})), []
    with opened(sqlite_url(tmp_path)) as store:
        ask(store.notes.save, GUILD, [note(1, message_id=9)])
        engine = ask(store.statements.run, lambda connection: connection.engine)
        ask(store.save, GUILD, "{}")
        sa.event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
        assert ask(store.notes.erase, OTHER_GUILD, deleted) == 0
        assert statements == []
        assert ask(store.notes.erase, GUILD, deleted) == 0
        assert [statement.split()[0] for statement in statements] == ["SELECT"]


def test_an_erasure_outlasts_a_locked_database_and_nothing_overtakes_it(tmp_path):
    with opened(sqlite_url(tmp_path)) as store:
        ask(store.notes.save, GUILD, [note(1)])
        with closing(sqlite3.connect(tmp_path / "guildmate.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            answers, queued = queue.SimpleQueue(), threading.Event()
            store.statements.run(lambda _: queued.wait(20))
            store.notes.erase(GUILD, WhichNotes(7), answers.put)
            store.notes.load(GUILD, 7, answers.put)
            store.save(GUILD, "{}", answers.put)
            queued.set()
            assert all(isinstance(answers.get(timeout=20), Failure) for _ in range(3))
        assert ask(store.save, GUILD, "{}") is None
        assert b"I keep bees" not in file_bytes(tmp_path)
        assert ask(store.notes.load, GUILD, 7) == ()


def test_an_erasure_outlasts_a_restart_of_postgresql(postgres):
    with opened(parse_url(postgres.new_database())) as store:
        ask(store.notes.save, GUILD, [note(1)])
        postgres.control("stop")
        try:
            assert isinstance(ask(store.notes.erase, GUILD, WhichNotes(7)), Failure)
        finally:
            postgres.control("start")
        assert ask(store.notes.load, GUILD, 7) == ()


def test_what_can_never_succeed_holds_nothing_else_up(url):
    with opened(url) as store:
        for statement in (
            lambda connection: connection.exec_driver_sql("DELETE FROM nowhere"),
            lambda connection: connection.execute(sa.select(sa.literal("\ud83d"))),
            lambda connection: 1 / 0,
        ):
            assert ask(store.statements.erase, statement) == REJECTED
        assert ask(store.notes.save, GUILD, [note(1), note(2**70)]) == REJECTED
        store.notes.save(GUILD, [note(3)], lambda _: 1 / 0)
        assert ask(store.notes.load, GUILD, 7) == (note(3),)


def test_an_erasure_may_name_more_channels_than_a_statement_takes_values(url):
    with opened(url) as store:
        ask(store.notes.save, GUILD, [note(1), note(2, channel_id=10**6)])
        assert ask(store.notes.erase, GUILD, WhichNotes(channel_ids=frozenset(range(40_000)))) == 1


def test_removal_takes_notes_and_decisions_at_once_and_the_rest_after_the_grace(url, monkeypatch):
    def tables_of(guild_id):
        found = contents(url).items()
        return {name for name, rows in found if any(row.guild_id == guild_id for row in rows)}

    fill_every_table(url, GUILD, OTHER_GUILD)
    everything = tables_of(GUILD)
    with opened(url) as store:
        store.note_removed(GUILD)
        assert isinstance(ask(store.notes.save, GUILD, [note(1)]), Refusal)  # as its actor stops
    assert tables_of(GUILD) == everything - {"notes", "decisions"}
    later = time.time() + 30 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    with opened(url) as store:
        ask(store.save, OTHER_GUILD, "{}")
    assert (tables_of(GUILD), tables_of(OTHER_GUILD)) == (set(), everything)


@pytest.mark.parametrize(("guild_id", "present", "left"), [(GUILD, {GUILD}, 0), (DMS, set(), 1)])
def test_a_guild_with_only_notes_can_be_found_gone_and_dms_cannot(url, guild_id, present, left):
    with opened(url) as store:
        ask(store.notes.save, guild_id, [note(1)])
    with opened(url) as store:
        assert store.present() == present
        store.note_removed(guild_id)
        store.note_present(guild_id)
        assert ask(store.notes.count, guild_id) == left
        assert ask(store.notes.save, guild_id, [note(2)]) is None
