"""Whatever the bytes, a feed, a chat log or a card is read or refused, quickly."""

import base64
import io
import json
import tempfile
from pathlib import Path

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from adapters.config.cards import read_card
from adapters.feeds.parse import MAX_TITLE_CHARACTERS, parse_feed
from adapters.replay.chat_log import read_chat_log
from tests.fuzzing import assert_read_or_refused, mutations, run_capped

FEEDS = [
    b"""<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>Tea</title>
<item><title>Green &amp; black</title><link>https://news.example/1?a=b</link><guid>one</guid>
<pubDate>Sat, 14 Mar 2026 12:00:00 +0100</pubDate></item>
<item><description><![CDATA[<p>Oolong <b>today</b></p>]]></description>
<enclosure url="https://news.example/2.mp3" length="1"/></item></channel></rss>""",
    b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://news.example/"><entry>
<id>urn:1</id><link href="posts/1"/><updated>2026-03-14T13:00:00+01:00</updated>
<content type="xhtml"><div><p>Leaves</p></div></content></entry></feed>""",
]
FEED_PIECES = b"""& &nbsp; &#0; &#xD800; &#99999999999; < > " <item> </item> <entry> <a> </a> <!--
<![CDATA[ ]]> <![ <x:y/> <link/> <title> 9999 [ @ : // % xn-- <!ENTITY &lt;a <?""".split()

_LINES = [
    {"time": "2026-03-14T12:00:00+01:00", "author": "otter", "text": "hello"},
    {"time": "Sat, 14 Mar 2026 12:01:00 +0100", "author": "wren", "text": "hi"},
    {"time": "14/03/2026 1:02 PM GMT+0100", "author": "otter", "text": None},
    {"time": 1773499600, "author": 7, "text": 7},
]
_EXPORTED = {
    "id": 11,
    "type": "Reply",
    "timestamp": "2026-03-14T14:00:00.25+02:00",
    "content": "hello",
    "author": {"id": "5", "name": "wren", "isBot": False},
    "mentions": [{"id": 6, "name": "otter"}],
    "reference": {"messageId": "10"},
}
LOGS = [
    "\n".join(map(json.dumps, _LINES)).encode(),
    json.dumps(_LINES).encode(),
    json.dumps({"messages": [_EXPORTED]}).encode(),
]
JSON_PIECES = rb"""[ ] { } " , : null true - . e999999 e9999999999999999999 \ud800 \udc00 \u0000 \n
\" 0001 9999 +99:99 -2359 ( ) nan inf h {{char}} {{user}} {{ }} {{// {{random: <START>""".split()
TIME_PIECES = [*b"0 9999 + - : . , / ( ) Z T h m s am UTC nan inf 1e99 +99:99".split(), b"9" * 35]

_FIELDS = {"name": "Flux", "description": "{{char}} naps on {{user}}.", "personality": "Idle"}
_CARD = json.dumps({"spec": "chara_card_v3", "data": _FIELDS | {"nickname": "F"}}).encode()


def png_card(compressed):
    info, file = PngInfo(), io.BytesIO()
    info.add_text("chara", base64.b64encode(_CARD).decode(), zip=compressed)
    info.add_itxt("comment", "thé", zip=compressed)
    Image.new("L", (1, 1)).save(file, "PNG", pnginfo=info)
    return file.getvalue()


def check_feed(data):
    for post in parse_feed(data, "https://news.example/feed"):
        assert post.link.startswith(("http://", "https://"))
        assert len(post.link.split()) == 1
        assert len(post.title) <= MAX_TITLE_CHARACTERS
        assert (post.title + post.link).encode()


def check_log(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        messages = list(read_chat_log(Path(file.name)))
    assert [each.time for each in messages] == sorted(each.time for each in messages)
    for message in messages:
        ids = (message.id, message.author_id, message.reply_to or 0, *dict(message.mentions))
        assert all(0 <= each < 2**64 for each in ids)
        (message.author + message.text + "".join(dict(message.mentions).values())).encode()


def check_card(data):
    assert read_card(data).model_dump_json()


def test_feeds():
    samples = [*FEEDS, *FEEDS, FEEDS[1].decode().encode("utf-16")]
    assert_read_or_refused(check_feed, mutations(samples, FEED_PIECES, count=600))


def test_chat_logs():
    assert_read_or_refused(check_log, mutations(LOGS, JSON_PIECES, count=1000))


def test_times_in_chat_logs():
    times = mutations([str(line["time"]).encode() for line in _LINES], TIME_PIECES, count=600)
    logs = (json.dumps(_LINES[0] | {"time": each.decode("latin-1")}).encode() for each in times)
    assert_read_or_refused(check_log, logs)


def test_cards():
    samples = [_CARD, json.dumps(_FIELDS).encode(), png_card(False), png_card(True)]
    assert_read_or_refused(check_card, mutations(samples, JSON_PIECES, count=1000))


@pytest.mark.parametrize(
    ("code", "complaint"),
    [("1 / 0", "ZeroDivision"), ("while True: pass", "OutOfTime"), ("b'x' * 30_000_000", "20 MB")],
)
def test_the_harness_notices_a_crash_a_hang_and_too_much_memory(code, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_capped(exec, [code], seconds=0.3, megabytes=20)
