import json
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.logs.reading import filters, lines
from adapters.logs.reading.records import MAX_LINE_CHARACTERS, RecordReader
from adapters.logs.reading.story import Story
from adapters.logs.reading.summary import MAX_DISTINCT_NAMES, Summary

TEXT = st.text(st.sampled_from("a1 \n\r\t\x1b\x07\x7f\x9b\u202e\u2028🍵{}"))
VALUES = TEXT | st.none() | st.booleans() | st.integers(-9, 10**12) | st.lists(TEXT, max_size=2)
KEYS = ["timestamp", "level", "emoji", "reason", "detail", "exception", "latency_ms", "decision_id"]
ODD_RECORDS = st.builds(
    lambda event, fields: fields | {"event": event},
    TEXT | st.sampled_from(["decision", "reaction.added", "message.skipped", "message.failed"]),
    st.dictionaries(st.sampled_from(KEYS) | TEXT, VALUES),
)


def read(*chunks):
    reader = RecordReader()
    return [record for batch in reader.batches(chunks) for record in batch], reader.passed_over


def summarise(records):
    summary = Summary()
    for record in records:
        summary.add(record)
    return summary


@settings(derandomize=True, deadline=None)
@given(ODD_RECORDS)
def test_any_record_is_shown_without_a_crash_or_a_control_character(record):
    story = Story("1")
    assert story.select([record]) == []
    assert not filters.is_within("2026-01-01", None)(record)
    assert not filters.is_at_least("debug")(record)
    shown = [lines.readable(record), story.tell(record), summarise([record]).as_text()]
    for character in "".join(shown).replace("\n", "") + lines.as_json(record):
        assert unicodedata.category(character) not in ("Cc", "Cf", "Zl")
    assert json.loads(lines.as_json(record)) == record


def test_a_value_cannot_forge_a_line_but_a_traceback_keeps_its_own():
    record = {"event": "library", "detail": "one\ntwo 🧑‍🍳", "exception": "Traceback\nKeyError"}
    first, *rest = lines.readable(record).splitlines()
    assert first.endswith("one\\u000atwo 🧑‍🍳")
    assert rest == ["    Traceback", "    KeyError"]


@settings(derandomize=True)
@given(st.integers(0, 40))
def test_a_chunk_may_end_anywhere(at):
    data = '{"event": "🍵"}\n{"event": "b"}'.encode()
    assert read(data[:at], data[at:]) == ([{"event": "🍵"}, {"event": "b"}], 0)


def test_overlong_deep_and_binary_lines_are_passed_over():
    long = [b'{"event": "', b"x" * MAX_LINE_CHARACTERS, b"x" * 100, b'"}\n']
    deep = b'{"event": "e", "x": ' + b"[" * 1000 + b"]" * 1000 + b"}\n"
    assert read(*long, deep, b'\xff\x00\n{"event": "ok"}') == ([{"event": "ok"}], 3)


def test_a_summary_gives_counts_reasons_and_percentiles():
    added = {"event": "reaction.added", "trigger": "timer", "emoji": "🍵"}
    summary = summarise(
        [
            *(added | {"latency_ms": ms} for ms in range(100, 0, -1)),
            {"event": "reaction.skipped", "reason": "asleep"},
            {"event": "decision", "action": "none", "reason": "budget"},
            {"event": "message.failed", "code": 50013},
            {"event": "library", "level": "error", "logger": "discord"},
        ]
    )
    figures = summary.as_dict()
    assert figures["reactions"] == {"timer": 100}
    assert figures["skips"] == {"reaction.skipped asleep": 1}
    assert figures["silences"] == {"budget": 1}
    assert figures["errors"] == {"message.failed 50013": 1, "library discord": 1}
    assert figures["latency_ms"] == {
        "reaction.added": {"count": 100, "p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}
    }
    assert "Top emoji (100)\n        100  100%  🍵" in summary.as_text()


def test_a_summary_of_endless_names_stays_bounded_and_loses_no_count():
    figures = summarise({"event": f"e{n}", "latency_ms": n} for n in range(3000)).as_dict()
    assert len(figures["events"]) == len(figures["latency_ms"]) == MAX_DISTINCT_NAMES + 1
    assert figures["records"] == 3000
