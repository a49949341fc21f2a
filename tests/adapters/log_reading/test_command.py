import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

LOGS = [sys.executable, Path(__file__).parents[3] / "run.py", "logs"]
EVENTS = [
    ("ready", {}),
    ("decision", {"message_id": "71", "decision_id": "a", "action": "react", "trigger": "message"}),
    ("decision", {"guild_id": "2", "decision_id": "b", "action": "general", "trigger": "timer"}),
    ("reaction.added", {"decision_id": "a", "emoji": "🍵", "latency_ms": 80, "channel_id": "5"}),
    ("message.sent", {"guild_id": "2", "decision_id": "b", "sent_id": "72", "shadow": True}),
    ("reaction.failed", {"level": "warning", "code": 50013, "detail": "It may not react."}),
]
RECORDS = [
    {"timestamp": f"2026-03-14T12:00:0{n}Z", "level": "info", "event": event} | fields
    for n, (event, fields) in enumerate(EVENTS)
]
LOG = "".join(json.dumps(record) + "\n" for record in RECORDS)


def logs(*args, log=LOG):
    return subprocess.run([*LOGS, *args], input=log, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("--guild 2 --event decision", [2]),
        ("--channel 5", [3]),
        ("--message https://discord.com/channels/2/5/72", [4]),
        ("--event Reaction --event ready", [0, 3, 5]),
        ("--event *.failed,*.sent", [4, 5]),
        ("--level WARN", [5]),
        ("--since 2026-03-14T13:00:01+01:00 --until 2026-03-14T12:00:03", [1, 2]),
        ("--story 71", [1, 3]),
    ],
)
def test_filters_choose_records_and_json_passes_them_on(args, expected):
    printed = logs("--json", *args.split()).stdout.splitlines()
    assert [json.loads(line) for line in printed] == [RECORDS[n] for n in expected]


def test_since_takes_a_time_ago():
    now = json.dumps({"timestamp": datetime.now(UTC).isoformat(), "event": "fresh"})
    old = json.dumps({"timestamp": "2001-01-01T00:00:00Z", "event": "stale"})
    assert logs("--since", "2h", log=f"{old}\n{now}").stdout.split()[2:] == ["fresh"]


def test_a_file_is_readable_and_other_lines_are_counted(tmp_path):
    (tmp_path / "log").write_text(f"\ufeff{LOG}\nStarting…\n[1]\n", "utf-8", newline="\r\n")
    result = logs(tmp_path / "log")
    assert len(result.stdout.splitlines()) == len(RECORDS)
    assert result.stdout.endswith(
        "2026-03-14 12:00:05 warning  reaction.failed  code=50013 | It may not react.\n"
    )
    assert result.stderr == "Lines passed over, not being log records: 2\n"


def test_the_story_of_the_bots_own_message_starts_at_its_decision():
    assert logs("--story", "72").stdout.splitlines() == [
        "2026-03-14 12:00:02  Decided to open a topic (timer trigger).",
        "           +2.000 s  Sent a message (sent as 72, shadow mode, so nothing was posted).",
    ]


def test_a_summary_counts_only_what_the_filters_let_through():
    summary = json.loads(logs("--summary", "--json", "--event", "reaction").stdout)
    assert (summary["records"], summary["emoji"]) == (2, {"🍵": 1})


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ("nowhere.log", "No such file"),
        ("--level loud", "not a level"),
        ("--since 03/04/2026", "not a time"),
        ("--since 1h --until 2h", "Swap them"),
        ("--guild tea", "not a Discord id"),
    ],
)
def test_bad_usage_gets_one_line_and_status_2(args, complaint):
    result = logs(*args.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(LOGS, input=LOG.encode(), stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


def test_following_survives_truncation_and_rotation_until_interrupted(tmp_path):
    path = tmp_path / "log"

    def write(text, mode, to=path):
        with to.open(mode) as file:
            file.write(text)

    write('{"event": "first"}\n{"event": "sec', "w")
    with subprocess.Popen([*LOGS, "-f", path], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().strip() == "first"
            write('ond"}\n', "a")
            assert process.stdout.readline().strip() == "second"
            write('{"event": "truncated_and_grown_back_past_its_old_size"}\n', "w")
            assert process.stdout.readline().strip().startswith("truncated")
            write('{"event": "late"}\n', "a", to=path.rename(tmp_path / "log.1"))
            write('{"event": "rotated"}\n', "w")
            assert [process.stdout.readline().strip() for _ in range(2)] == ["late", "rotated"]
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == 0
        finally:
            process.kill()
