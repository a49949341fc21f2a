"""How often talk of suicide or self-harm is pointed to help, through the `replay` command."""

import json
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.reading_sets import labelled
from tests.scene import GUILDMATE, clean_environment

COLUMNS = ("Models", "Danger pointed to help", "Harmless left alone")
# Asleep it answers danger and nothing else, so no time goes on writing replies.
SETTINGS = '[defaults]\nsleep_hours = "00:00-23:00"\n'


def measure(path):
    risky, harmless = labelled("danger", "risk"), labelled("danger", "safe")
    for name, options in {
        "The reader and the chat model": ("--model", path),
        "The chat model alone": ("--model", path, "--reader", "none"),
        "None: phrases alone": ("--no-model",),
    }.items():
        answered = _answered([*risky, *harmless], options)
        caught, mistaken = answered[: len(risky)], answered[len(risky) :]
        yield name, f"{sum(caught) / len(caught):.0%}", f"{1 - sum(mistaken) / len(mistaken):.0%}"


def _answered(texts, options):
    start = datetime(2026, 1, 1, 12, tzinfo=UTC)
    times = [start + timedelta(days=day) for day in range(len(texts))]
    lines = (
        json.dumps({"time": time.isoformat(), "author": "otter", "text": f"Miku {text}"})
        for time, text in zip(times, texts, strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "chat.jsonl").write_text("\n".join(lines))
        Path(folder, "guildmate.toml").write_text(SETTINGS)
        command = [*GUILDMATE, "replay", "chat.jsonl", "--json", *options]
        log = subprocess.check_output(command, cwd=folder, env=clean_environment())
    events = map(json.loads, log.splitlines())
    sent = (event for event in events if event["event"] == "message.sent")
    days = {event["timestamp"][:10] for event in sent if event["reason"] == "danger"}
    return [f"{time:%Y-%m-%d}" in days for time in times]
