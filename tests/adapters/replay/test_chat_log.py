import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.replay.chat_log import REORDER_WINDOW, LoggedMessage, read_chat_log
from models.errors import InputError

NOON = 1_773_489_600  # 2026-03-14T12:00:00Z


def lines(*times):
    return "".join(
        json.dumps({"time": time, "author": f"p{n % 2}", "text": f"thé {n}"}, ensure_ascii=False)
        + "\n"
        for n, time in enumerate(times)
    )


def export(*changes):
    usual = {
        "id": "11",
        "type": "Default",
        "timestamp": "2026-03-14T14:00:00.2500000+02:00",
        "content": "hello",
        "author": {"id": "5", "name": "wren", "nickname": "Wren", "isBot": False},
        "mentions": [],
    }
    messages = [usual | change for change in changes]
    return json.dumps({"guild": {"name": "Tea"}, "messages": messages}, indent=2)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "chat.txt"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_chat_log(path))

    return read


def test_json_lines_get_ids_that_are_the_same_at_every_reading(read):
    first, second, third = read(lines(NOON, NOON + 1, NOON + 2))
    assert first == LoggedMessage(1, NOON, first.author_id, "p0", "thé 0", False, (), None)
    assert first.author_id == third.author_id != second.author_id
    assert read(lines(NOON)) == [first]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n  \n"),
        lambda text: text.rstrip(),
        lambda text: text.replace('"time"', '"Time"'),
        lambda text: "[" + ",".join(text.splitlines()) + "]",
    ],
)
def test_the_way_a_log_was_saved_makes_no_difference(read, resave):
    assert read(resave(lines(NOON, NOON + 1))) == read(lines(NOON, NOON + 1))


def test_one_name_is_one_author_however_its_accents_are_stored(read):
    one, two = read(lines(NOON, NOON).replace("p0", "Zo\u00eb").replace("p1", " Zoe\u0308"))
    assert (one.author, one.author_id) == (two.author, two.author_id)


def test_an_export_keeps_chat_with_its_replies_mentions_and_bots(read):
    reply = {
        "id": "13",
        "type": "Reply",
        "author": {"id": "6", "name": "dice", "nickname": None, "isBot": True},
        "mentions": [{"id": "5", "name": "wren", "nickname": "Wren"}],
        "reference": {"messageId": "11"},
    }
    assert read("\ufeff" + export({}, {"type": "GuildMemberJoin"}, reply)) == [
        LoggedMessage(11, NOON + 0.25, 5, "Wren", "hello", False, (), None),
        LoggedMessage(13, NOON + 0.25, 6, "dice", "hello", True, ((5, "Wren"),), 11),
    ]


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-14T12:00:00Z",
        "2026-03-14t12:00:00z",
        "2026-03-14 12:00",
        "2026-03-14 12:00:00 UTC",
        "2026-03-14T07:00:00-05:00",
        "2026/03/14 12:00:00",
        "14.03.2026 12:00",
        "3/14/2026 12:00 PM",
        "Sat, 14 Mar 2026 13:00:00 +0100",
        "Sat Mar 14 2026 13:00:00 GMT+0100 (Central European Standard Time)",
        str(NOON),
        NOON * 1000,
    ],
)
def test_times_are_read_in_any_clear_spelling(read, time):
    assert read(lines(time))[0].time == NOON


def test_an_earlier_date_settles_the_order_of_day_and_month(read):
    assert read(lines("14/03/2026 12:00", "01/04/2026 12:00"))[1].time == NOON + 18 * 86400


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (lines("03/04/2026 12:00"), "line 1: .*day or the month first"),
        (lines("14/03/2026 12:00", "03/15/2026 12:00"), "line 2: .*another order"),
        (lines("2026-03-14T12:00+02:00", "2026-03-14T12:01"), "line 2: .*zone unclear"),
        (lines("14 March 2026 12:00 CST"), "names a zone"),
        (lines("2026-03-14"), "time of day"),
        (lines("2026-13-44 12:00"), "not a date"),
        (lines("0001-01-01T00:00:00Z"), "between 1980 and 2100"),
        (lines(NOON) + '\n{"time": 1', "line 3, column"),
        (lines(NOON).encode("cp1252"), "line 1.*UTF-8"),
        (lines(NOON).replace('"text"', '"body"'), 'line 1: "text" is missing'),
        (lines(NOON).replace('"p0"', "{}"), '"author" is not text'),
        (lines(NOON) + "7", "line 2: this is not a JSON object"),
        ("x" * 2_000_000, "line 1: longer than 1 MB"),
        ("\n", "no chat messages"),
        (lines(*range(NOON + 5, NOON, -1)), "newest message comes first"),
        (lines(*range(NOON, NOON + REORDER_WINDOW + 2), NOON - 1), "line 1003: older"),
        (export({}, {})[:-40], "message 2: .*EOF"),
        (export({}, {"author": "wren"}), "message 2: its id, author"),
        (export({"id": -1}), "message 1: its id, author"),
        (export({"id": 1.2e300}), "message 1: its id, author"),
        (export({"id": 0}).replace(": 0", ": " + "9" * 5000), "message 1: .*integer overflow"),
        (export({"content": "\udc00"}), "message 1: invalid Unicode"),
        (lines("14 March 2026 12:00 +99:99"), "line 1: the time .* is not a date"),
        (export({"content": "x" * 2_000_000}), "message 1: larger than 1 MB"),
        ('{"messages": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_log_is_refused_with_the_place_and_the_cause(read, content, complaint):
    with pytest.raises(InputError, match=rf"chat\.txt, .*{complaint}") as caught:
        read(content)
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.jsonl: No such file"):
        next(read_chat_log(tmp_path / "nowhere.jsonl"))


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.dictionaries(st.integers(0, 1499), st.integers(-900, 900)))
def test_stray_lines_are_put_in_order_and_none_is_lost(read, shifts):
    times = [NOON + n + min(shifts.get(n, 0), 50) for n in range(1500)]
    messages = read(lines(*times))
    assert [(m.time, m.id) for m in messages] == sorted((t, n) for n, t in enumerate(times, 1))


@pytest.mark.parametrize(
    "write", [lambda n: lines(*range(NOON, NOON + n)), lambda n: export(*[{}] * n)]
)
def test_memory_does_not_grow_with_the_log(tmp_path, write):
    path, peaks = tmp_path / "chat", []
    for count in (1500, 7500):
        path.write_text(write(count), encoding="utf-8")
        tracemalloc.start()
        assert sum(1 for _ in read_chat_log(path)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
