import sqlite3
import stat
from contextlib import closing

import pytest

from adapters.storage import transfer
from adapters.storage.backup import back_up, restore
from adapters.storage.database import file_url, parse_url, sqlite_url
from adapters.storage.transfer import copy_state
from models.errors import GuildmateError, InputError
from tests.adapters.storage.helpers import ask, contents, fill_every_table, note, opened
from tests.adapters.storage.test_first_release import DUMP


@pytest.fixture
def file(tmp_path):
    (tmp_path / "kept 100% ?#").mkdir()
    return tmp_path / "kept 100% ?#" / "backup.db"


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_a_backup_beside_a_running_bot_restores_every_table(url, file, tmp_path):
    fill_every_table(url, 0, 1, 2**62)
    with opened(url) as store:
        ask(store.notes.save, 1, [note(1, text="a\0b")])
        assert back_up(url, file) == 2
        expected = contents(url)
        ask(store.save, 9, "{}")
        with pytest.raises(GuildmateError, match="Stop it first"):
            restore(file, url, tmp_path, replace=True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    saved = file.read_bytes()

    with pytest.raises(InputError, match="--replace"):
        restore(file, url, tmp_path, replace=False)
    assert contents(url) != expected
    for target, replace in ((url, True), (file_url(tmp_path / "new.db"), False)):
        assert restore(file, target, tmp_path, replace=replace) == (2, None)
        assert contents(target) == expected
    with pytest.raises(InputError, match="exists already"):
        back_up(url, file)
    assert ([*file.parent.iterdir()], file.read_bytes()) == ([file], saved)


def test_copy_state_takes_every_table_there_and_back(postgres, tmp_path):
    first, last = file_url(tmp_path / "first.db"), file_url(tmp_path / "last.db")
    between = parse_url(postgres.new_database())
    fill_every_table(first, *range(1100))
    assert copy_state(first, between) == copy_state(between, last) == 1099
    assert contents(last) == contents(first)


def test_a_backup_of_the_first_release_stays_in_its_format_and_restores(url, file, tmp_path):
    old = tmp_path / "old.db"
    change(old, DUMP.read_text(encoding="utf-8"))
    back_up(file_url(old), file)
    for path in (old, file):
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]
    restore(file, url, tmp_path, replace=False)
    assert contents(url) == contents(file_url(old))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.unlink(), "no file"),
        (lambda file: file.write_bytes(b""), "not a backup"),
        (lambda file: file.write_text("-- PostgreSQL database dump\n" * 50), "not a backup"),
        (lambda file: file.write_bytes(file.read_bytes()[:-5000]), "damaged"),
        (lambda file: change(file, "DROP TABLE alembic_version"), "not a backup"),
        (lambda file: change(file, "DROP TABLE notes"), "damaged"),
        (lambda file: change(file, "UPDATE alembic_version SET version_num = '9'"), "newer"),
    ],
)
def test_a_bad_backup_is_named_and_changes_nothing(file, tmp_path, spoil, words):
    url = sqlite_url(tmp_path)
    fill_every_table(url, 1)
    back_up(url, file)
    fill_every_table(url, 2)
    expected = contents(url)
    spoil(file)
    with pytest.raises(InputError, match=words) as refusal:
        restore(file, url, tmp_path, replace=True)
    assert "backup.db" in str(refusal.value)
    assert contents(url) == expected


def test_a_copy_that_is_cut_short_leaves_no_backup_and_restores_nothing(
    postgres, file, tmp_path, monkeypatch
):
    def cut_short(tables, *connections):
        copy_rows(tables[:1], *connections)
        raise KeyboardInterrupt

    urls, copy_rows = (parse_url(postgres.new_database()), sqlite_url(tmp_path)), transfer.copy_rows
    fill_every_table(urls[0], 1)
    back_up(urls[0], file)
    monkeypatch.setattr(transfer, "copy_rows", cut_short)
    with pytest.raises(KeyboardInterrupt):
        back_up(urls[0], file.with_name("second.db"))
    assert [*file.parent.iterdir()] == [file]
    for url in urls:
        fill_every_table(url, 2)
        expected = contents(url)
        with pytest.raises(KeyboardInterrupt):
            restore(file, url, tmp_path, replace=True)
        assert contents(url) == expected


def test_a_damaged_database_is_not_backed_up_and_is_set_aside_by_a_restore(file, tmp_path):
    url = sqlite_url(tmp_path)
    fill_every_table(url, 1)
    back_up(url, file)
    expected = contents(url)
    (tmp_path / "guildmate.db").write_bytes(b"rubbish" * 999)
    with pytest.raises(GuildmateError, match="damaged"):
        back_up(url, file.with_name("second.db"))
    with pytest.raises(GuildmateError, match="--replace"):
        restore(file, url, tmp_path, replace=False)
    assert restore(file, url, tmp_path, replace=True).damaged_file.read_bytes() == b"rubbish" * 999
    assert contents(url) == expected


def test_a_restore_undoes_no_opt_out_that_the_replaced_database_has(url, file, tmp_path):
    with opened(url) as store:
        ask(store.save, 1, '{"mood":"shy"}')
        ask(store.notes.save, 1, [note(1, owner_id=7), note(2, owner_id=8)])
        back_up(url, file)
        for guild_id in (1, 2):
            ask(store.save, guild_id, '{"opted_out":[7]}')
    restore(file, url, tmp_path, replace=True)
    with opened(url) as store:
        assert [store.load(1), store.load(2)] == [
            '{"mood":"shy","opted_out":[7]}',
            '{"opted_out":[7]}',
        ]
        assert [len(ask(store.notes.load, 1, owner)) for owner in (7, 8)] == [0, 1]
