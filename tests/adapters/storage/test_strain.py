"""A database that is large, full, or being read by another program."""

import itertools
import queue
import resource
import sqlite3
from contextlib import closing, contextmanager

import pytest
import sqlalchemy as sa
from structlog.testing import capture_logs

from adapters.storage import database
from adapters.storage.database import FILE_NAME, looking_into, open_database, sqlite_url
from adapters.storage.decisions import Kind, Row, decisions
from adapters.storage.faults import DamagedError
from adapters.storage.guild_rows import ids_in
from adapters.storage.memory_database import MemoryDatabase
from models.memory.notes import WhichNotes
from models.why_not import Failure
from tests.adapters.storage.helpers import ask, contents, fill_every_table, note, opened

GUILD = 2**62 + 1


def damage(folder, table):
    with closing(sqlite3.connect(folder / FILE_NAME)) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        (page,) = connection.execute(query, [table]).fetchone()
    with (folder / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@contextmanager
def files_limited_to(size):
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


def test_the_start_checks_a_small_file_whole_and_of_a_large_one_the_states(tmp_path, monkeypatch):
    url = sqlite_url(tmp_path)
    fill_every_table(url, GUILD)
    damage(tmp_path, "decisions_by_reason")
    with pytest.raises(DamagedError):
        open_database(url)
    monkeypatch.setattr(database, "CHECKED_WHOLE_UP_TO", 1000)
    open_database(url).dispose()
    with pytest.raises(DamagedError), looking_into(url):  # as `doctor` and `backup` do
        pass
    damage(tmp_path, "guilds")
    with pytest.raises(DamagedError):
        open_database(url)


def test_finding_the_guilds_in_a_table_does_not_read_their_rows():
    memory, numbers, steps = MemoryDatabase(decisions), itertools.count(), []

    def cost(rows_each, connection):
        rows = [
            Row(guild, Kind.SPOKE, next(numbers), "decision", "info", "mention")._asdict()
            for guild in (0, 5, GUILD) * rows_each
        ]
        connection.execute(decisions.insert(), rows)
        steps.clear()
        assert ids_in(connection, decisions) == {0, 5, GUILD}
        return len(steps)

    def compare(connection):
        assert ids_in(connection, decisions) == set()
        connection.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 1)
        assert cost(1, connection) * 1.2 > cost(500, connection)

    memory.run(compare)


def test_a_full_disk_is_reported_once_and_notes_can_still_be_read(tmp_path):
    url = sqlite_url(tmp_path)
    with opened(url) as store, capture_logs() as logs:
        ask(store.notes.save, GUILD, [note(1)])
        with files_limited_to(0):
            for _ in range(3):
                assert isinstance(ask(store.notes.save, GUILD, [note(2)]), Failure)
                found = ask(store.notes.load, GUILD, 7)
                assert found == ask(store.notes.load, GUILD, 7) == (note(1),)
        ask(store.notes.save, GUILD, [note(3)])
        assert ask(store.notes.load, GUILD, 7) == (note(1), note(3))
    assert [line["event"] for line in logs] == ["store.failed", "store.recovered"]
    assert contents(url)["guilds"] == []


def test_the_store_does_not_wait_for_a_program_that_reads_the_file(tmp_path):
    patience = queue.SimpleQueue()

    def note_patience(_connection, cursor, statement, *_):
        if "wal_checkpoint" in statement:
            patience.put(cursor.connection.execute("PRAGMA busy_timeout").fetchone())

    with opened(sqlite_url(tmp_path)) as store:
        ask(store.notes.save, GUILD, [note(1)])
        engine = ask(store.statements.run, lambda connection: connection.engine)
        sa.event.listen(engine, "before_cursor_execute", note_patience)
        with looking_into(sqlite_url(tmp_path)) as reading:
            reading.exec_driver_sql("BEGIN")
            reading.exec_driver_sql("SELECT * FROM notes").all()
            assert ask(store.notes.erase, GUILD, WhichNotes(7)) == 1
            assert [patience.get(timeout=20) for _ in range(2)] == [(0,), (0,)]
        later = ask(store.statements.run, lambda c: c.scalar(sa.text("PRAGMA busy_timeout")))
        assert later > 0
