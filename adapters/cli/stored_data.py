"""`backup`, `restore` and `copy-state`."""

import os
import signal
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from adapters.config.host_settings import HostSettings
from adapters.storage import backup, database, transfer
from models.errors import GuildmateError, InputError
from models.moment import counted


def run_backup(host: HostSettings, typed: str) -> None:
    _fail_if_stopped()
    file = Path(typed)
    if os.path.isdir(file):  # noqa: PTH112 - Path's raises where it may not look
        file /= f"guildmate-backup-{datetime.now(UTC):%Y%m%d-%H%M%S}.db"
    elif typed.endswith(("/", os.sep)):
        raise InputError(f"There is no folder {typed}. Make it first, or name a file.")
    servers = backup.back_up(database.database_url(host), file)
    print(f"Saved {counted(servers, 'server')} in {file}")
    print("The file holds members' notes, so keep it private. Your settings file is not in it.")


def run_restore(host: HostSettings, file: Path, *, replace: bool) -> None:
    _fail_if_stopped()
    database.prepare_data_dir(host.data_dir)
    restored = backup.restore(file, database.database_url(host), host.data_dir, replace=replace)
    print(f"Restored {counted(restored.servers, 'server')} from {file}")
    if restored.damaged_file:
        print(f"The damaged database is now {restored.damaged_file}. Delete it when you are done.")
    print(
        "Notes and lore that were deleted after this backup was made are back. Later opt-outs hold "
        "only if the replaced database had them. Tell your servers, so that members can check."
    )


def run_copy_state(host: HostSettings, target: str) -> None:
    _fail_if_stopped()
    servers = transfer.copy_state(database.database_url(host), database.parse_url(target))
    print(f"Copied {counted(servers, 'server')}.")


def _fail_if_stopped() -> None:
    """Other commands end with status 0 then, which a script would take for a finished copy."""

    def fail(*_signal: object) -> NoReturn:
        raise GuildmateError("Stopped before the copy was finished. Run the command again.")

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, fail)
