"""Opens the database and brings its tables up to date. A damaged one is never replaced."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from filelock import FileLock

from adapters.config.host_settings import HostSettings
from adapters.storage.faults import DamagedError, explained
from adapters.storage.schema import guilds
from models.errors import GuildmateError, InputError

FILE_NAME = "guildmate.db"
_SIDE_FILES = ("-wal", "-shm")
_MIGRATION_LOCK = 0x6D696772
_PATIENCE_SECONDS = 10
_LOCKED_SECONDS = 2
CHECKED_WHOLE_UP_TO = 100_000_000  # bytes; checking more would hold up the start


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
    return file_url(data_dir / FILE_NAME)


def file_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path))


def file_of(url: sa.URL) -> Path | None:
    """None for PostgreSQL."""
    return Path(url.database or "").absolute() if url.get_backend_name() == "sqlite" else None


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
        if path := file_of(url):
            return _open_sqlite(path)
        engine = sa.create_engine(
            url,
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"connect_timeout": _PATIENCE_SECONDS, "tcp_user_timeout": 30_000},
        )
        with engine.begin() as connection:
            migrate(connection)
        return engine


@contextmanager
def looking_into(url: sa.URL) -> Iterator[sa.Connection]:
    """For reading beside a running bot. Nothing is created, migrated or locked."""
    options: dict[str, Any] = {"poolclass": sa.NullPool, "hide_parameters": True}
    if path := file_of(url):
        # With no bot running, even a read-only connection would leave a write-ahead log behind.
        mode = {"mode": "ro"} if Path(f"{path.resolve()}-wal").exists() else {"immutable": "1"}
        address = url.set(database=path.as_uri(), query={"uri": "true", **mode})
        engine = sa.create_engine(address, connect_args={"timeout": _PATIENCE_SECONDS}, **options)
    else:
        options["isolation_level"] = "REPEATABLE READ"  # every table as it was at one moment
        engine = sa.create_engine(
            url, connect_args={"connect_timeout": _PATIENCE_SECONDS}, **options
        )
    with explained(url), engine.connect() as connection:
        if path:
            _check(connection, path)
        yield connection


def migrate(connection: sa.Connection, revision: str = "head") -> None:
    config = Config()
    location = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", location.replace("%", "%%"))
    if connection.dialect.name == "postgresql":  # shards that start together take turns
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    else:  # the driver begins none for a change of tables, and a crash would leave half of it
        connection.exec_driver_sql("BEGIN")
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def empty_log(engine: sa.Engine) -> bool:
    """Until then, SQLite's file and its write-ahead log still hold what was deleted.

    False while another program reads the file, which a backup may do for minutes.
    """
    if engine.dialect.name != "sqlite":
        return True
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        try:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_LOCKED_SECONDS * 1000}")


def set_aside(path: Path) -> Path:
    """Renames an SQLite database with its side files, and returns its new name."""
    aside = path.with_name(f"{path.name}.old-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    for suffix in (*_SIDE_FILES, ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside


def _open_sqlite(path: Path) -> sa.Engine:
    lock = FileLock(path.with_name(f"{path.name}.lock"), timeout=30, mode=0o600)
    with lock, ExitStack() as on_failure:
        if not path.exists():
            _create_sqlite(path)
        for suffix in ("", ".lock", *_SIDE_FILES):  # a copied database may be open to everyone
            with suppress(FileNotFoundError, PermissionError):
                Path(f"{path.resolve()}{suffix}").chmod(0o600)
        _check_not_empty(path)
        engine = _sqlite_engine(path)
        on_failure.callback(engine.dispose)
        with engine.begin() as connection:
            is_large = path.stat().st_size > CHECKED_WHOLE_UP_TO
            _check(connection, path, guilds.name if is_large else None)
            migrate(connection)
        on_failure.pop_all()
        return engine


def _check_not_empty(path: Path) -> None:
    """A new database only ever appears whole, so an empty file is one that lost its contents."""
    if path.stat().st_size == 0:
        raise DamagedError(path, "it is empty")


def _check(connection: sa.Connection, path: Path, only_table: str | None = None) -> None:
    verdict = connection.exec_driver_sql(f"PRAGMA quick_check({only_table or 1})").scalar()
    if verdict != "ok":
        raise DamagedError(path, " ".join(str(verdict).split()))


def _create_sqlite(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        engine = _sqlite_engine(draft)
        with engine.begin() as connection:
            migrate(connection)
        engine.dispose()
        set_aside(path)  # SQLite would apply an earlier database's write-ahead log to this one
        draft.rename(path)


def _sqlite_engine(path: Path) -> sa.Engine:
    patience = {"timeout": _LOCKED_SECONDS}
    engine = sa.create_engine(file_url(path), hide_parameters=True, connect_args=patience)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
