"""The `logs` command."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from models.errors import InputError


def _filter(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Filters")


def logs(
    file: Annotated[
        Path | None,
        typer.Argument(help="A log that serve wrote. Without it, or with -, standard input."),
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep reading as the file grows or is rotated.")
    ] = False,
    story: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Tell what became of one message, given its id or link."),
    ] = None,
    summary: Annotated[
        bool,
        typer.Option("--summary", help="Count reactions, emoji, skips, errors and latencies."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    guild: Annotated[str | None, _filter("Only this server.", "ID")] = None,
    channel: Annotated[str | None, _filter("Only this channel.", "ID")] = None,
    message: Annotated[str | None, _filter("Only lines that name this message.", "ID")] = None,
    event: Annotated[
        list[str] | None, _filter("Such as ready, reaction or '*.failed'. Repeatable.", "NAME")
    ] = None,
    level: Annotated[
        str | None, _filter("At least debug, info, warning, error or critical.", "NAME")
    ] = None,
    since: Annotated[
        str | None, _filter("From this time (UTC), or 30m, 2h, 7d ago.", "TIME")
    ] = None,
    until: Annotated[str | None, _filter("Before this time.", "TIME")] = None,
) -> None:
    """Filter and summarise the bot's JSON logs."""
    from adapters.logs.reading import filters
    from adapters.logs.reading.show import show_log
    from adapters.logs.reading.story import Story

    if file is None and sys.stdin.isatty():
        raise InputError("There is no log to read. Name a file, or pipe one in.")
    tests = []
    if guild is not None:
        tests.append(filters.has_id("--guild", guild, "guild_id"))
    if channel is not None:
        tests.append(filters.has_id("--channel", channel, "channel_id"))
    if message is not None:
        tests.append(filters.has_id("--message", message, "message_id", "sent_id"))
    if event:
        tests.append(filters.is_event(event))
    if level is not None:
        tests.append(filters.is_at_least(level))
    if since or until:
        tests.append(filters.is_within(since, until))
    show_log(
        None if file == Path("-") else file,
        tests,
        follow=follow,
        story=None if story is None else Story(filters.parse_id("--story", story)),
        summarise=summary,
        as_json=as_json,
    )
