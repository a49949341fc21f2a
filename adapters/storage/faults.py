"""What a database's errors mean, and how to say so."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from alembic.util import CommandError

from models.errors import GuildmateError, InputError

_SQLITE_REFUSALS = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_CONSTRAINT)
_POSTGRESQL_REFUSALS = ("0A", "21", "22", "23", "42", "54")  # classes of SQLSTATE
_NO_PRIVILEGE = "42501"


class NewerError(GuildmateError):
    pass


class DamagedError(GuildmateError):
    def __init__(self, name: object, flaw: str) -> None:
        super().__init__(
            f"The database {name} is damaged ({flaw}). Restore a backup with "
            "`guildmate restore FILE --replace`, or move the file away to start afresh."
        )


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
        raise NewerError(
            f"The database {name} was written by a newer Guildmate. Upgrade this one."
        ) from None
    except (sa.exc.SQLAlchemyError, OSError) as error:
        why = cause(error)
        if url.get_backend_name() != "sqlite":
            remedy = "Check that the server runs, and the URL given to --database-url."
        elif "locked" in why:
            remedy = "Close the program that holds it, and start again."
        elif "malformed" in why or "not a database" in why or "no such table" in why:
            raise DamagedError(name, why) from None
        else:
            remedy = "Check the folder's permissions and its free space."
        raise GuildmateError(f"The database {name} cannot be used ({why}). {remedy}") from None
