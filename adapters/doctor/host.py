"""Checks on this machine: the data folder, the database and the panel."""

import os
import shutil
import sys
from pathlib import Path

import aiohttp
import sqlalchemy as sa
from pydantic import ValidationError

from adapters.config.host_settings import HostSettings
from adapters.doctor.report import Report
from adapters.panel.sign_in import TOKEN_FILE, chosen_token, is_loopback, listen, panel_url
from adapters.storage.database import database_url, file_of, looking_into
from adapters.storage.faults import explained
from adapters.storage.schema import guilds
from models.chat.messages import DIRECT_MESSAGES
from models.errors import GuildmateError
from models.guild.state import GuildState
from models.moment import counted
from models.settings.guild_settings import Values

_LITTLE_SPACE = 100 * 2**20


def check_data_folder(report: Report, folder: Path) -> None:
    # os.path's test, unlike Path's, answers False for a folder that may not be looked into.
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise GuildmateError(
            f"{nearest} is not a folder that can be written. "
            "Mend its permissions, or choose another with --data-dir."
        )
    free = shutil.disk_usage(nearest).free
    state = "can be written" if nearest == folder else "will be made at the first start"
    if free < _LITTLE_SPACE:
        report.warn("data folder", f"{folder} has only {free >> 20} MB free. Free some space.")
    else:
        report.ok("data folder", f"{folder} {state}; {free / 2**30:,.1f} GB free.")


def read_changed_settings(report: Report, host: HostSettings) -> dict[int, Values]:
    """What was changed in Discord or the panel, by guild. Nothing is created, locked or written."""
    url = database_url(host)
    changed: dict[int, Values] = {}
    with explained(url):
        rows = _stored_rows(url)
    for guild_id, state in rows or ():
        try:
            changed[guild_id] = GuildState.model_validate_json(state).settings
        except ValidationError:
            remedy = "Restore a backup, or delete its row from the table guilds."
            report.fail("database", f"The state of server {guild_id} is damaged. {remedy}")
    if rows is None:
        report.ok("database", "There is none yet. The bot makes one at its first start.")
    else:
        report.ok("database", f"The database holds the state of {counted(len(rows), 'server')}.")
    return changed


def _stored_rows(url: sa.URL) -> list[tuple[int, str]] | None:
    path = file_of(url)
    if path and not path.exists():
        return None
    with looking_into(url) as connection:
        if not path and not sa.inspect(connection).has_table(guilds.name):
            return None
        query = sa.select(guilds.c.guild_id, guilds.c.state).where(
            guilds.c.removed_at.is_(None), guilds.c.guild_id != DIRECT_MESSAGES
        )
        return [(row.guild_id, row.state) for row in connection.execute(query)]


async def check_panel(report: Report, host: HostSettings) -> None:
    url, token_file = panel_url(host, host.panel_port), host.data_dir / TOKEN_FILE
    if (
        not chosen_token(host)
        and sys.platform != "win32"  # where every file's mode reads as open to all
        and os.access(token_file, os.F_OK)
        and token_file.stat().st_mode & 0o077
    ):
        report.warn("panel", f"Other users can read the panel's token. Run: chmod 600 {token_file}")
    if not is_loopback(host.panel_host):
        advice = "Put a proxy with TLS in front of it, as docs/panel.md shows."
        report.warn("panel", f"The panel listens on {host.panel_host}, over plain HTTP. {advice}")
    try:
        listen(host).close()
    except GuildmateError as error:
        status = error.exit_status == 1 and await _running_status(str(url / "healthz"))
        if not status:
            raise
        tell = report.ok if status == "ok" else report.warn
        tell("panel", f"Guildmate is running at {url}, and its /healthz says: {status}.")
    else:
        report.ok("panel", f"Port {host.panel_port} is free for the panel.")


async def _running_status(url: str) -> str | None:
    """None if whatever holds the port is not Guildmate."""
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=3)) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            ours = response.headers.get("Server") == "Guildmate"
            return str((await response.json())["status"]) if ours else None
    except (aiohttp.ClientError, TimeoutError):
        return None
