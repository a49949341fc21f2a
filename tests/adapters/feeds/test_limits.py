"""Feeds that are built to be costly are read or refused within the stated time and memory."""

import pytest

from adapters.feeds import parse
from models.errors import InputError
from tests.adapters.feeds.test_parse import URL, item, rss
from tests.fuzzing import run_capped

STATED_MEGABYTES = 250

_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
_EXPANDING = f'<!DOCTYPE rss [<!ENTITY e0 "tea">{_ENTITIES}]>' + rss("<title>&e9;</title>").decode()


def read(data):
    return [post.link.rpartition("/")[2] for post in parse.parse_feed(data, URL)]


def test_entities_are_never_expanded_in_any_encoding():
    feeds = [
        f'<?xml version="1.0" encoding="{name}"?>{before}{_EXPANDING}'.encode(name)
        for name in ("utf-8", "utf-16", "utf-16-be", "utf-32", "utf-32-le", "cp037", "shift_jis")
        for before in ("", "<!-- <a> -->")
    ]
    in_utf7 = _EXPANDING.replace("<!ENTITY", "+ADw-!ENTITY")
    feeds.append(f'<?xml version="1.0" encoding="utf-7"?>{in_utf7}'.encode())
    feeds.append(b'<!DOCTYPE rss [<!ATTLIST item a CDATA "tea">]>' + rss(item(1)))
    for result in run_capped(read, feeds, seconds=1, megabytes=20):
        assert "declares XML entities" in str(result)


def test_a_costly_entry_is_read_or_skipped_and_the_next_is_read():
    attributes = " ".join(f'a{n}=""' for n in range(60_000))
    readable = [
        "".join(f"<category>{n}</category>" for n in range(60_000)),
        "<title>tea</title>" * 60_000,
        f"<description>{'<b>tea</b>' * 60_000}</description>",
        f"<description><![CDATA[<p>{'<a b=' * 60_000}]]></description>",
        f"<title {attributes}>tea</title>",
        f'<x xmlns="{"n" * 1_000_000}">{"<y/>" * 60_000}</x>',
        f"<pubDate>{'1 ' * 60_000}</pubDate>",
    ]
    skipped = ["<a>" * 60_000 + "</a>" * 60_000, "<a " * 60_000]
    feeds = [rss(more + item(1), item(2)) for more in (*readable, *skipped)]
    results = run_capped(read, feeds, megabytes=STATED_MEGABYTES)
    assert [sorted(links) for links in results] == [["1", "2"]] * 7 + [["2"]] * 2


def test_a_costly_feed_is_refused_with_the_cause():
    feeds = {
        "1,000,000 tags": rss("<a/>" * 1_000_000),
        "200 deep": b"<rss>" + b"<a>" * 60_000,
        "broken XML": rss("<!--" * 60_000),
        "not RSS": b'<?xml version="1.0" encoding="punycode"?>-' + b"a" * 2_000_000,
    }
    results = run_capped(read, feeds.values(), megabytes=STATED_MEGABYTES)
    for cause, result in zip(feeds, results, strict=True):
        assert cause in str(result)


def test_reading_stops_at_the_time_limit(monkeypatch):
    monkeypatch.setattr(parse, "MAX_CPU_SECONDS", 0.05)
    with pytest.raises(InputError, match=r"takes more than 0\.05 s"):
        read(rss(*map(item, range(10_000))))
