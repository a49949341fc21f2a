"""A backup is an SQLite file, whichever database it was made from or is restored to."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from alembic.migration import MigrationContext
from pydantic import ValidationError

from adapters.storage import database, transfer
from adapters.storage.faults import DamagedError, NewerError, cause, explained
from adapters.storage.schema import guilds, notes
from adapters.storage.shard_claim import ShardClaim, Shards
from adapters.storage.tables import TABLES
from models.chat.consent import opt_out
from models.errors import GuildmateError, InputError
from models.guild.state import GuildState


class Restored(NamedTuple):
    servers: int
    damaged_file: Path | None  # where the database that could not be opened is now


def back_up(source: sa.URL, file: Path) -> int:
    """Returns the number of servers. It migrates nothing, so an older version can use the file."""
    transfer.check_exists(source)
    try:
        if os.path.lexists(file):
            raise FileExistsError
        with _draft_in(file.parent) as draft:
            servers = _write_copy(source, draft)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            file.touch(mode=0o600, exist_ok=False)  # renaming would overwrite
            draft.replace(file)
    except FileExistsError:
        raise InputError(f"{file} exists already. Name a new file.") from None
    except OSError as error:
        raise InputError(
            f"{file} cannot be written ({error.strerror}). Check its folder."
        ) from None
    return servers


def restore(file: Path, target: sa.URL, scratch: Path, *, replace: bool) -> Restored:
    """All or nothing, and only while no bot runs on the target. The backup is never changed."""
    path = database.file_of(target)
    if not os.path.isfile(file):  # noqa: PTH113 - Path's raises where it may not look
        raise InputError(f"There is no file {file}. Name one that `guildmate backup` made.")
    with explained(target), ExitStack() as stack:
        if path and path.exists() and path.samefile(file):
            raise InputError(f"{file} is the database in use. Name a backup.")
        backup = _open_copy(file, stack.enter_context(_draft_in(scratch)))
        stack.callback(backup.dispose)
        # Claimed before an SQLite file is opened, so that no running bot's is set aside.
        engine = sa.create_engine(target) if path else database.open_database(target)
        stack.callback(engine.dispose)
        claim, aside = ShardClaim(engine, Shards()), None
        claim.renew()
        stack.callback(claim.release)
        if path:
            engine, aside = _open_or_renew(path, may_renew=replace)
            stack.callback(engine.dispose)
        with backup.connect() as reading, engine.begin() as writing:
            if not replace and transfer.holds_anything(writing):
                raise InputError(
                    "The database already holds servers, and restoring would discard them. "
                    "Save them with `guildmate backup` if you may want them, then add --replace."
                )
            opted_out = _opt_outs(writing)
            for table in reversed(TABLES):
                writing.execute(table.delete())
            transfer.copy_rows(TABLES, reading, writing)
            _opt_out_again(writing, opted_out)
            return Restored(transfer.count_servers(writing), aside)


def _opt_outs(connection: sa.Connection) -> dict[int, GuildState]:
    found = {}
    for row in connection.execute(guilds.select()):
        with suppress(ValidationError):  # which may be why it is being restored
            found[row.guild_id] = GuildState.from_stored(row.state)
    return {guild_id: state for guild_id, state in found.items() if state.opted_out}


def _opt_out_again(connection: sa.Connection, newest: dict[int, GuildState]) -> None:
    """A member's opt-out is not the host's to undo."""
    for guild_id, later in newest.items():
        row = guilds.c.guild_id == guild_id
        stored = connection.execute(sa.select(guilds.c.state).where(row)).scalar()
        state = GuildState.from_stored(stored)
        for member_id in later.opted_out - state.opted_out:
            opt_out(state, member_id, later.last_opt_out_at)
            theirs = notes.c.guild_id == guild_id, notes.c.owner_id == member_id
            connection.execute(notes.delete().where(*theirs))
        if stored is None:
            connection.execute(guilds.insert().values(guild_id=guild_id, state=state.to_stored()))
        else:
            connection.execute(guilds.update().where(row).values(state=state.to_stored()))


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".guildmate-", dir=folder) as own:
        draft = Path(own, "draft.db").absolute()
        draft.touch(mode=0o600)
        yield draft


def _write_copy(source: sa.URL, draft: Path) -> int:
    with database.looking_into(source) as reading:
        revision = MigrationContext.configure(reading).get_current_revision()
        if revision is None:
            raise _NothingStoredError
        servers = transfer.count_servers(reading)
        try:
            if database.file_of(source):
                reading.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            else:
                _copy_tables(reading, draft, revision)
        except sa.exc.OperationalError as error:
            raise GuildmateError(
                f"The copy could not be finished ({cause(error)}). "
                f"Check the free space in {draft.parents[1]}, and try again."
            ) from None
        return servers


def _copy_tables(reading: sa.Connection, draft: Path, revision: str) -> None:
    engine = sa.create_engine(database.file_url(draft), poolclass=sa.NullPool, hide_parameters=True)
    with engine.begin() as writing:
        database.migrate(writing, revision)
        as_it_was = sa.MetaData()
        as_it_was.reflect(writing, only=lambda name, _: name != "alembic_version")
        transfer.copy_rows(as_it_was.sorted_tables, reading, writing)


def _open_copy(file: Path, draft: Path) -> sa.Engine:
    url = database.file_url(draft)
    try:
        _write_copy(database.file_url(file), draft)
        database.open_database(url).dispose()  # which migrates it
        with database.looking_into(url) as connection:
            for table in TABLES:
                connection.execute(table.select().limit(1)).all()
        return sa.create_engine(url)
    except (DamagedError, _NothingStoredError):
        problem = "is damaged, or is not a backup that `guildmate backup` made"
    except NewerError:
        problem = "was made by a newer Guildmate. Upgrade this one to restore it"
    raise InputError(f"{file} {problem}. Nothing was changed.")


def _open_or_renew(path: Path, *, may_renew: bool) -> tuple[sa.Engine, Path | None]:
    try:
        return database.open_database(database.file_url(path)), None
    except DamagedError:
        if not may_renew:
            raise
    aside = database.set_aside(path)
    return database.open_database(database.file_url(path)), aside


class _NothingStoredError(InputError):
    def __init__(self) -> None:
        super().__init__("The bot has stored nothing in that database, so no backup was made.")
