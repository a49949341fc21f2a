"""The commands and their options, and how the program ends."""

import io
import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from adapters.cli import options
from adapters.cli.logs import logs
from adapters.terminal_text import one_line
from adapters.version import VERSION
from models.errors import GuildmateError

if TYPE_CHECKING:
    from adapters.config.loading import Config

Flags = dict[str, str | bool | None]

app = typer.Typer(
    help="Guildmate, a self-hosted Discord companion. With no command, the bot runs on Discord "
    "if DISCORD_TOKEN is set, and in the terminal if not.",
    add_completion=False,
    pretty_exceptions_enable=False,  # those print local variables, and with them the token
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"guildmate {VERSION}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    # A terminal or a pipe that is not UTF-8 gets each emoji's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="namereplace")


@app.command()
@options.shared(*options.ALL)
def serve(flags: Flags) -> None:
    """Run on Discord, with JSON logs on standard output."""
    settings = _settings(flags)
    from adapters.cli.serve import run_serve

    run_serve(settings)


@app.command()
@options.shared(*options.MODEL, *options.ON_DEMAND, *options.FILES, *options.PANEL)
def sandbox(flags: Flags) -> None:
    """Try the bot in the terminal, without Discord."""
    from adapters.cli.sandbox import run_sandbox

    run_sandbox(_settings(flags))


@app.command()
@options.shared(*options.FILES, *options.PANEL)
def panel(
    flags: Flags,
    token: Annotated[bool, typer.Option("--token", help="Print the token alone.")] = False,
) -> None:
    """Print the link that signs a browser in to the control panel."""
    from adapters.cli.panel import run_panel

    run_panel(_settings(flags).host, token_only=token)


@app.command()
@options.shared(*options.ALL)
def doctor(
    flags: Flags,
    guild: Annotated[
        list[int] | None, typer.Option(help="Check this server's channels alone.", metavar="ID")
    ] = None,
    all_guilds: Annotated[
        bool, typer.Option("--all-guilds", help="Check every server, however long it takes.")
    ] = False,
) -> None:
    """Check the set-up, and say how to mend it. Safe beside a running bot."""
    from adapters.doctor.examination import run_doctor
    from adapters.doctor.permissions import Scope

    raise typer.Exit(run_doctor(flags, Scope(frozenset(guild or ()), all_guilds)))


@app.command()
@options.shared(*options.MODEL, *options.FILES)
def pick(flags: Flags) -> None:
    """Read one message a line, and print one emoji a line."""
    from adapters.cli.pick import run_pick

    run_pick(_settings(flags))


@app.command()
@options.shared(*options.MODEL, *options.FILES)
def replay(
    flags: Flags,
    file: Annotated[Path, typer.Argument(help="DiscordChatExporter's JSON or CSV, or JSON Lines.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same decisions.")] = 0,
    no_model: Annotated[bool, typer.Option("--no-model", help="Skip text and emoji.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the log events.")] = False,
    guild: Annotated[int | None, typer.Option(help="Use this server's settings.")] = None,
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first", help="How to read 01/02/2026.", show_default=False
        ),
    ] = None,
) -> None:
    """Show what the bot would have done in an exported chat."""
    from adapters.cli.replay import run_replay
    from adapters.replay.chat_log import read_chat_log

    log = partial(read_chat_log, file, day_first)
    run_replay(_settings(flags), log, seed, guild, use_model=not no_model, as_json=as_json)


@app.command("model")
def fetch(
    name: Annotated[
        str, typer.Argument(help="A preset, reader, lore, vision, a path or owner/repo:file.")
    ],
) -> None:
    """Fetch a model if needed, and print the path of its GGUF."""
    from adapters.llm.files.fetch import fetch_model

    print(fetch_model(name))


@app.command("copy-state")
@options.shared(*options.DATABASE)
def copy_state(
    flags: Flags,
    target: Annotated[str, typer.Argument(help="The URL of an empty database.")],
) -> None:
    """Copy all that is stored into another database, such as from SQLite to PostgreSQL."""
    from adapters.cli.stored_data import run_copy_state

    run_copy_state(_settings(flags).host, target)


@app.command()
@options.shared(*options.DATABASE)
def backup(
    flags: Flags,
    file: Annotated[
        str, typer.Argument(help="A new file, or a folder to put a dated file in.")
    ] = ".",
) -> None:
    """Save the database in one file. Safe beside a running bot."""
    from adapters.cli.stored_data import run_backup

    run_backup(_settings(flags).host, file)


@app.command()
@options.shared(*options.DATABASE)
def restore(
    flags: Flags,
    file: Annotated[Path, typer.Argument(help="A file that `backup` made.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard what the database holds now.")
    ] = False,
) -> None:
    """Put a backup into the database. Notes that were deleted since the backup come back."""
    from adapters.cli.stored_data import run_restore

    run_restore(_settings(flags).host, file, replace=replace)


app.command()(logs)


def main() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _leave)
    try:
        app(_with_command(sys.argv[1:]))
    except GuildmateError as error:
        print(f"guildmate: {one_line(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
    except BrokenPipeError:  # whoever read the output has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _leave(*_signal: object) -> NoReturn:
    sys.exit(0)


def _with_command(arguments: list[str]) -> list[str]:
    if arguments and (not arguments[0].startswith("--") or arguments[0] in ("--help", "--version")):
        return arguments
    from adapters.config.loading import has_token

    if has_token():
        return ["serve", *arguments]
    print("DISCORD_TOKEN is not set, so this is the sandbox.", file=sys.stderr)
    return ["sandbox", *arguments]


def _settings(flags: Flags) -> "Config":
    from adapters.config.loading import load_config

    return load_config(**flags)
