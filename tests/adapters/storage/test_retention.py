"""What the store deletes by itself, since a parked or removed guild has no actor to do it."""

import queue
import time

import pytest

from adapters.storage.database import sqlite_url
from adapters.storage.shard_claim import Shards
from adapters.storage.store import open_store
from models.guild.state import GuildState
from models.moment import DAY, MINUTE

GUILD, OTHER_GUILD, GREETED, OPTED_OUT = 1, 2, 777000777000, 555000555000


class Disk:
    def __init__(self, folder):
        self.folder, self.now = folder, time.time()

    def open(self, keep_days=30):
        return open_store(sqlite_url(self.folder), Shards(), keep_days)

    def greet(self, store):
        save(
            store, GUILD, GuildState(engaged={GREETED: self.now}, opted_out={OPTED_OUT}).to_stored()
        )

    def ids(self, store):
        """Those that any file holds once the store has done a round of its work."""
        save(store, OTHER_GUILD, "{}")
        files = b"".join(path.read_bytes() for path in self.folder.glob("*.db*"))
        return {id_ for id_ in (GREETED, OPTED_OUT) if b"%d" % id_ in files}


def save(store, guild_id, state):
    written = queue.SimpleQueue()
    store.save(guild_id, state, written.put)
    assert written.get(timeout=10) is None


@pytest.fixture
def disk(tmp_path, monkeypatch):
    disk = Disk(tmp_path)
    monkeypatch.setattr(time, "time", lambda: disk.now)
    return disk


def test_a_greeted_id_goes_within_a_day_with_no_actor_running(disk):
    with disk.open() as store:
        disk.greet(store)
        disk.now += DAY - MINUTE
        assert disk.ids(store) == {GREETED, OPTED_OUT}
        disk.now += MINUTE
        assert disk.ids(store) == {OPTED_OUT}


def test_a_greeted_id_goes_when_the_bot_is_removed(disk):
    with disk.open() as store:
        disk.greet(store)
        store.note_removed(GUILD)
        assert disk.ids(store) == {OPTED_OUT}
        disk.greet(store)  # as the guild's actor stops
        assert disk.ids(store) == {OPTED_OUT}


def test_a_greeted_id_that_fell_due_meanwhile_goes_at_the_start(disk):
    with disk.open() as store:
        disk.greet(store)
    disk.now += DAY
    with disk.open() as store:
        assert disk.ids(store) == {OPTED_OUT}


def test_a_deleted_guild_is_in_no_file_and_only_a_new_join_brings_it_back(disk):
    with disk.open(keep_days=0) as store:
        disk.greet(store)
        store.note_removed(GUILD)
        assert disk.ids(store) == set()
        disk.greet(store)  # as the guild's actor stops
        assert (disk.ids(store), store.load(GUILD)) == (set(), None)
        store.note_present(GUILD)
        disk.greet(store)
        assert disk.ids(store) == {GREETED, OPTED_OUT}
