"""Runs every check in turn, whatever became of those before it."""

import asyncio
import os
from collections.abc import Mapping
from typing import Any

from adapters.config.loading import Config, load_config
from adapters.doctor.account import check_account
from adapters.doctor.host import check_data_folder, check_panel, read_changed_settings
from adapters.doctor.model import check_model
from adapters.doctor.permissions import Scope
from adapters.doctor.report import Report
from adapters.feeds.watcher import FeedWatcher
from adapters.llm.factory import open_models
from adapters.logs import event_log
from models.errors import GuildmateError, InputError
from models.moment import counted
from models.settings.guild_settings import Values

_SHORTEST_HIDDEN_SECRET = 8  # a shorter one would blank out ordinary words


def run_doctor(flags: Mapping[str, Any], scope: Scope) -> int:
    """Returns the exit status."""
    event_log.configure()
    report = Report()
    config = _check_settings(report, flags)
    bad_settings = report.failed
    if config is not None:
        secrets = config.host.secret_values()
        report.secrets = [each for each in secrets if len(each) >= _SHORTEST_HIDDEN_SECRET]
        _examine(report, config, scope)
    report.conclude()
    if bad_settings:
        return InputError.exit_status
    return GuildmateError.exit_status if report.failed else 0


def _check_settings(report: Report, flags: Mapping[str, Any]) -> Config | None:
    with report.checking("settings"):
        config = load_config(**flags)
        found = (
            f"{config.path} is valid."
            if config.path
            else "There is no settings file, so the defaults apply."
        )
        report.ok("settings", found)
        return config
    try:
        config = load_config(**{**flags, "config": os.devnull})
    except InputError:
        report.skip("the rest", "The other checks need valid options and environment variables.")
        return None
    report.skip("settings", "The checks below go without the settings file.")
    return config


def _examine(report: Report, config: Config, scope: Scope) -> None:
    host = config.host
    changed: Mapping[int, Values] = {}
    with report.checking("data folder"):
        check_data_folder(report, host.data_dir)
    with report.checking("database"):
        changed = read_changed_settings(report, host)
    with report.checking("panel"):
        asyncio.run(check_panel(report, host))
    asyncio.run(check_account(report, config, changed, scope))
    asyncio.run(_check_feeds(report, config.feeds))
    with report.checking("model"):
        asyncio.run(check_model(report, config, changed, open_models(host, "medium")))


async def _check_feeds(report: Report, urls: Mapping[str, str]) -> None:
    watcher = FeedWatcher(urls, interval_seconds=0)
    await watcher.read_all()
    if not urls:
        report.ok("feeds", "No feeds are listed.")
    for name in urls:
        if name in watcher.errors:
            report.fail("feeds", f"{name}: {watcher.errors[name]}")
        elif posts := watcher.posts.get(name):
            report.ok("feeds", f"{name} has {counted(len(posts), 'post')}.")
        else:
            report.warn("feeds", f"{name} has no posts with a link. Check its address.")
