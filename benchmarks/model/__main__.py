import argparse
from pathlib import Path

from rich.console import Console
from rich.table import Table

from adapters.llm.files.fetch import fetch_model
from benchmarks.model import danger, gateway, picks, pictures, quality, replies
from benchmarks.model.baseline import Baseline
from benchmarks.model.messages import chat_messages
from models.errors import GuildmateError
from tests.reading_sets import emoji_sets

SPEED = {
    "picks": picks.measure,
    "replies": replies.measure,
    "gateway": gateway.measure,
    "pictures": pictures.measure,
}


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.model",
        description="Measures a model's emoji quality, care and speed. Run nothing else meanwhile.",
    )
    parser.add_argument(
        "--model",
        action="append",
        help="a GGUF, owner/repo:file.gguf or preset. Default: small, and the replies of medium",
    )
    parser.add_argument("--reactions", type=Path, help="a folder of labelled messages (.tsv)")
    parser.add_argument("--chat", type=Path, help="a chat log in JSON Lines, for the timings")
    parser.add_argument("--only", action="append", choices=["quality", "danger", *SPEED])
    arguments = parser.parse_args()
    parts = arguments.only or ["quality", "danger", *SPEED]
    try:
        path, *others = map(fetch_model, arguments.model or ["small", "medium"])
        sets = emoji_sets(arguments.reactions)
        messages = chat_messages(arguments.chat)
    except (GuildmateError, OSError, ValueError) as error:
        parser.error(str(error))
    report(path, parts, sets, messages)
    for other in others:
        wanted = (
            parts if arguments.model else [each for each in parts if each in ("replies", "gateway")]
        )
        report(other, wanted, sets, messages)


def report(path, parts, sets, messages):
    baseline = Baseline(path)
    if "quality" in parts:
        show(f"Emoji quality: {path.stem}", quality.COLUMNS, quality.measure(path, baseline, sets))
    if "danger" in parts:
        show(f"Danger: {path.stem}", danger.COLUMNS, danger.measure(path))
    rows = [
        (work, f"{theirs * 1000:,.1f}", f"{ours * 1000:,.1f}", f"{theirs / ours:.2f}x")
        for part, measure in SPEED.items()
        if part in parts
        for work, theirs, ours in measure(path, baseline, messages)
    ]
    if rows:
        show(f"Speed: {path.stem}", ("Work", "Baseline, ms", "Guildmate, ms", "Ratio"), rows)


def show(title, columns, rows):
    table = Table(*columns, title=title)
    for row in rows:
        table.add_row(*row)
    Console(width=100).print(table)


main()
