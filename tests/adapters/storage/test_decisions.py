"""The table of decisions, in SQLite and PostgreSQL."""

import itertools
import queue

import pytest

from adapters.storage.database import parse_url, sqlite_url
from adapters.storage.decisions import (
    EXPIRED_AT_ONCE,
    KEPT_PER_GUILD,
    Kind,
    Row,
    Search,
    SqlDecisions,
    decisions,
)
from adapters.storage.memory_database import MemoryDatabase
from adapters.storage.shard_claim import Shards
from adapters.storage.store import open_store

GUILD, OTHER = 2**62 + 1, 7
START = 1_800_000_000_000_000


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    url = sqlite_url(tmp_path)
    if request.param == "postgresql":
        url = parse_url(request.getfixturevalue("postgres").new_database())
    with open_store(url, Shards(), keep_days=30) as store:
        yield store


@pytest.fixture
def table(store):
    return SqlDecisions(store.statements, store.is_removed)


def row(number, kind=Kind.PASSED_OVER, guild=GUILD, reason="roll", **fields):
    return Row(guild, kind, START + number, "decision", "info", reason, **fields)


def answer(method, argument):
    answers = queue.SimpleQueue()
    method(argument, answers.put)
    return answers.get(timeout=30)


def numbers(table, limit=5000, **filters):
    return [each.id - START for each in answer(table.find, Search(limit, **filters)).rows]


def test_routine_rows_push_out_only_their_own_kind_in_their_own_guild(table):
    kept = KEPT_PER_GUILD[Kind.PASSED_OVER]
    table.add([row(1, Kind.HELD_BACK), row(2, guild=OTHER)])
    table.add([row(number) for number in range(10, 60 + kept)])
    assert numbers(table) == [*reversed(range(60, 60 + kept)), 2, 1]


def test_filters_and_pages(table):
    whole = row(3, Kind.SPOKE, reason="mention", channel_id=5, thread_id=6, message_id=2**62)
    whole = whole._replace(sent_id=31, detail="é", emoji="🎉", latency_ms=1.5, shadow=True)
    table.add([row(1, channel_id=5), row(2, channel_id=4, message_id=2**62), row(4, guild=OTHER)])
    table.add([row(3, Kind.UNDER_WAY)])
    table.add([whole])
    assert answer(table.find, Search(9, routine=False)).rows == [whole]
    assert numbers(table, 2) == [4, 3]
    assert numbers(table, 2, before=START + 3) == [2, 1]
    assert numbers(table, after=START + 2) == [4, 3]
    assert numbers(table, guild_id=GUILD, channel_id=5) == [3, 1]
    assert numbers(table, reason="roll") == [4, 2, 1]
    assert numbers(table, message_id=2**62) == [3, 2]
    assert numbers(table, message_id=31) == [3]
    assert numbers(table, message_id=31, guild_id=OTHER) == []
    assert sorted(answer(table.find, Search(1, guild_id=GUILD)).reasons) == ["mention", "roll"]


def test_rows_go_when_old_or_forgotten_and_stay_away_once_the_bot_is_removed(table, store):
    old = EXPIRED_AT_ONCE + 3
    table.add([*map(row, range(old + 1)), row(old + 1, guild=OTHER), row(old + 2, guild=9)])
    assert [answer(table.expire, START + old) for _ in range(3)] == [EXPIRED_AT_ONCE, 3, 0]
    table.forget(OTHER)
    assert numbers(table) == [old + 2, old]
    store.note_removed(GUILD)
    table.add([row(old + 3)])
    assert numbers(table) == [old + 2]


def test_no_search_or_write_takes_more_steps_beside_other_guilds_rows():
    database, ids = MemoryDatabase(decisions), itertools.count()
    table, steps = SqlDecisions(database), []
    searches = [
        {},
        {"routine": False},
        {"reason": "rare"},
        {"message_id": 1},
        {"guild_id": 1},
        {"guild_id": 1, "channel_id": 99},
        {"guild_id": 1, "reason": "roll"},
        {"guild_id": 1, "message_id": 1},
    ]

    def fill(guilds):
        for guild in guilds:
            table.add([row(i, guild=guild, message_id=i) for i in itertools.islice(ids, 100)])

    def count(work, *arguments, **options):
        steps.clear()
        work(*arguments, **options)
        return len(steps)

    def costs():
        return [
            *(count(numbers, table, 50, **each) for each in searches),
            count(answer, table.expire, START),
            count(table.add, [row(next(ids), guild=1, latency_ms=1)]),
        ]

    database.run(
        lambda c: c.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 10)
    )
    fill([1, 2])
    few = costs()
    fill(range(3, 60))
    assert all(later < 1.2 * before + 5 for before, later in zip(few, costs(), strict=True))
