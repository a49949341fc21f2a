"""Opens the database and brings its tables up to date. A damaged one is never replaced."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock

from adapters.config.host_settings import HostSettings
from models.errors import GuildmateError, InputError

FILE_NAME = "guildmate.db"
_MIGRATION_LOCK = 0x6D696772
_RESTORE = "Restore a backup, or move the file away to start afresh."
_SQLITE_REFUSALS = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_CONSTRAINT)
_POSTGRESQL_REFUSALS = ("0A", "21", "22", "23", "42", "54")  # classes of SQLSTATE
_NO_PRIVILEGE = "42501"


def prepare_data_dir(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise GuildmateError(
            f"The data folder {folder} cannot be written ({error.strerror}). "
            "Mend its permissions, or choose another with --data-dir."
        ) from None


def database_url(host: HostSettings) -> sa.URL:
    if host.database_url is None:
        return sqlite_url(host.data_dir)
    return parse_url(host.database_url.get_secret_value())


def sqlite_url(data_dir: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(data_dir / FILE_NAME))


def parse_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text.strip())
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    backend = url.get_backend_name().lower()
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database:
        return url
    raise InputError("database_url: write postgresql://user@host/name or sqlite:///path.")


def open_database(url: sa.URL) -> sa.Engine:
    with explained(url):
        if url.get_backend_name() == "sqlite":
            return _open_sqlite(Path(url.database or ""))
        engine = sa.create_engine(
            url,
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"connect_timeout": 10, "tcp_user_timeout": 30_000},
        )
        _migrate(engine)
        return engine


def cause(error: Exception) -> str:
    """The driver's own words, without the statement."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


def may_pass(error: Exception) -> bool:
    """Whether the fault lies with the database, so that the same statement may succeed later."""
    if not isinstance(error, sa.exc.DBAPIError):
        return False
    if code := getattr(error.orig, "sqlite_errorcode", None):
        return code & 0xFF not in _SQLITE_REFUSALS
    if state := getattr(error.orig, "sqlstate", None):
        return state == _NO_PRIVILEGE or not state.startswith(_POSTGRESQL_REFUSALS)
    return error.connection_invalidated


@contextmanager
def explained(url: sa.URL) -> Iterator[None]:
    name = url.database if url.get_backend_name() == "sqlite" else url.set(query={})
    try:
        yield
    except ImportError:
        raise InputError('PostgreSQL needs its driver. Run: pip install ".[postgres]"') from None
    except CommandError:
        raise GuildmateError(
            f"The database {name} was written by a newer Guildmate. Upgrade this one."
        ) from None
    except (sa.exc.SQLAlchemyError, OSError) as error:
        why = cause(error)
        if url.get_backend_name() != "sqlite":
            remedy = "Check that the server runs, and the URL given to --database-url."
        elif "locked" in why:
            remedy = "Close the program that holds it, and start again."
        elif "malformed" in why or "not a database" in why or "no such table" in why:
            remedy = _RESTORE
        else:
            remedy = "Check the folder's permissions and its free space."
        raise GuildmateError(f"The database {name} cannot be used ({why}). {remedy}") from None


def _open_sqlite(path: Path) -> sa.Engine:
    with FileLock(path.with_name(f"{path.name}.lock"), timeout=30):
        if not path.exists():
            _create_sqlite(path)
        # A new database only ever appears whole, so an empty file is one that lost its contents.
        if path.stat().st_size == 0:
            raise GuildmateError(f"The database {path} is damaged (it is empty). {_RESTORE}")
        engine = _sqlite_engine(path)
        with engine.connect() as connection:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        if verdict != "ok":
            flaw = " ".join(str(verdict).split())
            raise GuildmateError(f"The database {path} is damaged ({flaw}). {_RESTORE}")
        _migrate(engine)
        return engine


def _create_sqlite(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        engine = _sqlite_engine(draft)
        _migrate(engine)
        engine.dispose()
        draft.rename(path)


def _sqlite_engine(path: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": 2})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _migrate(engine: sa.Engine) -> None:
    config = Config()
    location = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", location.replace("%", "%%"))
    with engine.begin() as connection:
        if engine.dialect.name == "postgresql":  # shards that start together take turns
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
