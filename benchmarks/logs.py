"""Lines a second and peak memory of `logs`, beside a loop that only parses each line.

python -m benchmarks.logs [LINES]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

LOGS = [sys.executable, str(Path(__file__).parents[1] / "run.py"), "logs"]
ONLY_PARSE = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"
FIRST_ID = 1_400_000_000_000_000_000
FILTERS = ["--since", "2026-01-01", "--event", "reaction", "--level", "info"]
COMMANDS = {
    "json.loads alone": [sys.executable, "-c", ONLY_PARSE],
    "three filters": [*LOGS, *FILTERS],
    "readable lines": LOGS,
    "--json": [*LOGS, "--json"],
    "--summary": [*LOGS, "--summary"],
    "--story": [*LOGS, "--story", str(FIRST_ID + 7)],
}


def records(decisions: int) -> Iterator[dict[str, object]]:
    """A decision and its outcome, over and over, across 2,500 guilds."""
    rng, start = random.Random(1), datetime(2026, 3, 14, tzinfo=UTC)
    for number in range(decisions):
        guild = FIRST_ID - rng.randrange(2500)
        common = {
            "timestamp": f"{start + timedelta(seconds=number / 7):%Y-%m-%dT%H:%M:%S.%fZ}",
            "level": "info",
            "guild_id": str(guild),
            "channel_id": str(guild - 10_000),
            "message_id": str(FIRST_ID + number),
            "decision_id": f"{rng.getrandbits(48):012x}",
            "trigger": "message",
            "action": "react",
        }
        latency = round(rng.lognormvariate(5, 1), 1)
        outcomes: list[dict[str, object]] = [
            {"event": "reaction.added", "emoji": rng.choice("🍵🎉💙🌱"), "latency_ms": latency},
            {"event": "message.sent", "action": "reply", "latency_ms": latency * 10},
            {"event": "reaction.skipped", "reason": "too_late"},
            {"event": "reaction.failed", "level": "warning", "code": 50013},
        ]
        yield common | {"event": "decision", "reason": "roll", "detail": "It rolled under 50%."}
        yield common | rng.choices(outcomes, (70, 15, 10, 5))[0]


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.log"), Path(folder, "large.log")
        for path, lines in ((small, count // 10), (large, count)):
            with path.open("w", encoding="utf-8") as file:
                for record in records(lines // 2):
                    print(json.dumps(record, ensure_ascii=False), file=file)
        print(f"{count:,} lines, {large.stat().st_size / 1e6:.0f} MB, start-up included")
        print(f"{'':18}{'lines/s':>10}{'to parsing':>12}{'MB at a tenth':>15}{'MB':>6}")
        baseline = 0.0
        for name, command in COMMANDS.items():
            _, small_peak = measure([*command, str(small)])
            seconds, peak = measure([*command, str(large)])
            baseline = baseline or seconds
            rate, ratio = count / seconds, baseline / seconds
            print(f"{name:18}{rate:>10,.0f}{ratio:>11.2f}x{small_peak:>15.0f}{peak:>6.0f}")


if __name__ == "__main__":
    main()
