import queue
import stat
import time

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from adapters.storage.database import open_database, parse_url, sqlite_url
from adapters.storage.schema import metadata
from adapters.storage.shard_claim import Shards
from models.errors import GuildmateError
from models.guild.state import GuildState
from models.moment import DAY
from models.settings.guild_settings import SettingsFile
from tests.adapters.storage.helpers import opened

GUILD = 2**62 + 1


def test_the_migrations_build_the_schema(url):
    with open_database(url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_the_last_state_saved_is_the_one_read_back(url):
    with opened(url) as store:
        for number in range(200):
            store.save(GUILD, f"'; DROP TABLE guilds; -- é {number}")
    with opened(url) as store:
        assert store.load(GUILD) == "'; DROP TABLE guilds; -- é 199"


def test_a_removed_guild_is_deleted_after_the_grace_period_unless_it_comes_back(url, monkeypatch):
    def days_later(days):
        monkeypatch.setattr(time, "time", lambda: started + days * DAY)
        with opened(url) as store:
            written = queue.SimpleQueue()
            store.save(9, "{}", written.put)
            assert written.get(timeout=10) is None
        with opened(url) as store:
            return store.load(1), store.load(2)

    started = time.time()
    with opened(url) as store:
        for guild in (1, 2):
            store.save(guild, "{}")
            store.note_removed(guild)
        store.note_present(2)
    assert days_later(29) == ("{}", "{}")
    assert days_later(31) == (None, "{}")


def test_different_shards_share_a_database_and_each_sees_its_own_guilds(url):
    with opened(url, Shards(2, (0,))) as even, opened(url, Shards(2, (1,))) as odd:
        even.save(2 << 22, "even")
        odd.save(3 << 22, "odd")
    with opened(url, Shards(3, (0,))) as store:
        assert store.present() == {3 << 22}


def test_a_database_from_a_newer_version_is_refused(url):
    with open_database(url).begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(GuildmateError, match="newer Guildmate"):
        open_database(url)


@pytest.mark.parametrize("was_public", [False, True])
def test_the_files_are_for_their_owner_alone(tmp_path, was_public):
    if was_public:
        open_database(sqlite_url(tmp_path)).dispose()
        for path in tmp_path.iterdir():
            path.chmod(0o644)
    with opened(sqlite_url(tmp_path)):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert "guildmate.db-wal" in modes and set(modes.values()) == {0o600}


def test_a_server_that_is_down_is_named_without_the_password(tmp_path):
    url = parse_url(f"postgres://me:hunter22@/db?host={tmp_path}")
    with pytest.raises(GuildmateError, match="Check that the server runs") as refusal:
        open_database(url)
    assert "hunter22" not in str(refusal.value)


def test_a_state_in_format_0001_opens_whole():
    stored = """{
        "settings": {"channels": ["5"], "sleep_hours": "23:00-07:00", "banned_emoji": ["💀"],
                     "persona": {"name": "Crumb", "description": "A baker."}},
        "opted_out": [7], "mood": "shy", "mood_held_until": 1.0, "asleep": true,
        "awake_until": 2.0, "paused_until": 3.0, "nickname": "Crumb 💤",
        "unprompted": [[4.0, 5]], "awaiting_person": [5], "ignored": 1, "engaged": {"8": 4.0},
        "recent_topics": ["pets"], "seen_posts": {"news": ["a"]}, "shared_posts": ["a"],
        "forgotten_at": 1.5
    }"""
    state = GuildState.model_validate_json(stored, extra="forbid")
    assert SettingsFile().resolve(1, state.settings).persona.name == "Crumb"
    assert (state.opted_out, state.engaged, state.asleep) == ({7}, {8: 4.0}, True)
