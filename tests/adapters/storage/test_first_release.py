"""A database and a settings file of commit a42c46a, with every field and setting that it had."""

import json
import sqlite3
import time
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from actors import requests
from adapters.config.loading import load_config
from adapters.feeds.parse import parse_feed
from adapters.storage.database import open_database, sqlite_url
from adapters.storage.shard_claim import Shards
from adapters.storage.store import open_store
from adapters.storage.tables import TABLES
from models.moment import DAY, HOUR
from tests.adapters.storage.helpers import ask
from tests.world import GUILD, NOON, World

DUMP = Path(__file__).parents[2] / "data" / "first-release.sql"
REMOVED_GUILD, REMOVED_AT = 2**62 + 1, NOON - HOUR
# What the feed held when the release noted its posts as seen.
FEED = b"""<rss version='2.0'><channel>
<item><guid>rye-1</guid><title>Rye</title><link>https://example.org/rye</link></item>
<item><title>Spelt</title><link>https://example.org/spelt?ref=rss</link></item>
</channel></rss>"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOON)
    with closing(sqlite3.connect(tmp_path / "guildmate.db")) as database:
        database.executescript(DUMP.read_text(encoding="utf-8"))
    return tmp_path


def rows(folder):
    with closing(sqlite3.connect(folder / "guildmate.db")) as database:
        found = database.execute("SELECT guild_id, state, removed_at FROM guilds").fetchall()
    states = {guild_id: (json.loads(state), removed_at) for guild_id, state, removed_at in found}
    for state, _ in states.values():
        state["opted_out"].sort()
    return states


def opened(folder):
    return open_store(sqlite_url(folder), Shards(), keep_days=30)


def world_on(store):
    ask(store.statements.run, lambda connection: None)  # the virtual clock waits for no thread
    world = World()
    world.store = store
    return world


def test_every_value_is_still_there_once_the_actor_has_written_it_back(folder):
    expected = rows(folder)
    expected[GUILD][0]["settings"]["chattiness"] = 8
    with opened(folder) as store, world_on(store) as world:
        assert store.present() == {GUILD}
        world.ask(requests.ChangeSettings({"chattiness": 8}))
    assert rows(folder) == expected


def test_every_setting_reads_as_it_was_stored(folder):
    stored = rows(folder)[GUILD][0]["settings"]
    with opened(folder) as store, world_on(store) as world:
        views = world.ask(requests.GetSettings()).settings
    shown = {view.key: view.value for view in views if view.source == "changed"}
    assert stored.pop("persona").items() <= shown.pop("persona").items()  # it has more fields now
    assert shown == stored and len(stored) == 21


def test_the_actor_behaves_by_what_was_stored(folder):
    with opened(folder) as store, world_on(store) as world:
        assert world.ask(requests.GetStatus()).status.budget_left == 6
        for reason, end in (("paused", requests.Resume()), ("asleep", requests.Wake())):
            assert world.ask(requests.SpeakNow()).refusal == reason
            world.ask(end)
        world.earlier("ana", "from before the forget", age=2 * HOUR)
        world.earlier("ana", "from after it", age=HOUR)
        world.ping("ben", "I opted out")
        world.ping("ana", "hello")
    [prompt] = world.model.prompts
    assert [line.text for line in prompt.history] == ["from after it", "hello"]
    assert prompt.persona.name == "Krümel"
    assert world.spoken(shadow=True) and world.chat.sent == []


def test_the_posts_that_it_had_seen_are_still_known(folder):
    posts = parse_feed(FEED, "https://example.org/feed")
    assert {post.key for post in posts} == set(rows(folder)[GUILD][0]["seen_posts"]["news"])


@pytest.mark.parametrize(("days", "is_kept"), [(29.9, True), (30, False)])
def test_a_removed_guilds_grace_period_runs_on(folder, monkeypatch, days, is_kept):
    monkeypatch.setattr(time, "time", lambda: REMOVED_AT + days * DAY)
    with opened(folder):
        pass
    assert (REMOVED_GUILD in rows(folder)) is is_kept


def test_an_upgrade_that_is_cut_short_leaves_the_database_as_it_was(folder):
    def fail(_connection, _cursor, statement, *_rest):
        if statement.startswith("UPDATE alembic_version"):
            raise KeyboardInterrupt

    sa.event.listen(sa.Engine, "before_cursor_execute", fail)
    try:
        with pytest.raises(KeyboardInterrupt):
            open_database(sqlite_url(folder))
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", fail)
    engine = open_database(sqlite_url(folder))
    assert {table.name for table in TABLES} < set(sa.inspect(engine).get_table_names())
    assert GUILD in rows(folder)


def test_a_settings_file_that_followed_its_manual_still_loads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = DUMP.with_suffix(".toml").read_text(encoding="utf-8")
    (tmp_path / "guildmate.toml").write_text(text, encoding="utf-8")
    card = {"name": "Pip", "description": "A lighthouse keeper.", "first_mes": "Ahoy"}
    (tmp_path / "pip.json").write_text(json.dumps(card))
    config, written = load_config(), tomllib.loads(text)

    host = json.loads(config.host.model_dump_json())
    for key in written.keys() - {"defaults", "guilds", "feeds", "database_url"}:
        assert host[key] == written[key], key
    assert config.feeds == written["feeds"]
    plain, carded, described = (config.file.resolve(guild_id, {}) for guild_id in (1, 2, 3))
    shown = plain.model_dump(mode="json")
    for key, value in written["defaults"].items():
        if key != "persona":
            expected = [*map(str, value)] if isinstance(value, list) else value
            assert shown[key] == expected, key
    assert len(written["defaults"]) == 22
    assert [each.persona.name for each in (plain, carded, described)] == ["Crumb", "Pip", "Miku"]
    assert (carded.reaction_probability, carded.sleep_hours) == (0.25, plain.sleep_hours)
    assert len(carded.banned_emoji) == 2
