import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.feeds.parse import MAX_FEED_BYTES, parse_feed
from models.errors import InputError

URL = "https://reader:hunter2@news.example/tea/feed.xml?key=secret"
ATOM = b"""<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"><entry>
<id>urn:tea:1</id><title>1 &lt; 2 &amp; &lt;b&gt;</title><link href="posts/1"/>
<updated>2026-03-14T13:00:00+01:00</updated></entry></feed>"""


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>Tea</title>{body}</channel></rss>'.encode()


def item(number, more=""):
    return f"<link>https://news.example/{number}</link>{more}"


def title_of(more):
    return parse_feed(rss(item(1, more)), URL)[0].title


@pytest.mark.parametrize("data", [ATOM, b"\xef\xbb\xbf" + ATOM, b"\r\n" + ATOM])
def test_an_atom_entry_keeps_its_text_and_gets_a_full_link_without_secrets(data):
    (post,) = parse_feed(data, URL)
    assert (post.title, post.link) == ("1 < 2 & <b>", "https://news.example/tea/posts/1")
    assert post.published == 1_773_489_600


def test_the_newest_hundred_come_first_and_undated_ones_last():
    dated = [item(n, f"<pubDate>01 Mar {1900 + n} 10:00 GMT</pubDate>") for n in range(120)]
    links = [post.link.rpartition("/")[2] for post in parse_feed(rss(item("x"), *dated), URL)]
    assert links == [str(n) for n in range(119, 19, -1)]
    assert parse_feed(rss(item("x"), dated[0]), URL)[1].published is None


def test_a_date_of_zeros_is_no_date():
    (post,) = parse_feed(rss(item(1, "<pubDate>0000-00-00T00:00:00Z</pubDate>")), URL)
    assert post.published is None


def test_a_key_follows_the_id_through_edits_and_repeats_are_dropped():
    guid = '<guid isPermaLink="false">a</guid>'
    first, second = parse_feed(rss(item(1, guid), item(1, guid), item(2)), URL)
    assert parse_feed(rss(item(3, guid)), URL)[0].key == first.key != second.key


def test_a_post_without_a_title_takes_the_plain_text_of_its_body():
    body = "<p>Fresh <b>oo</b>long &amp; more</p><script>x()</script><p>to\u202eday</p>"
    title = title_of(f"<description><![CDATA[{body}]]></description>")
    assert title == "Fresh oolong & more to day"


@pytest.mark.parametrize("text", ["leaf " * 500, "茶" * 500])
def test_a_long_title_is_shortened(text):
    title = title_of(f"<title>{text}</title>")
    assert 270 < len(title) <= 280
    assert title.endswith(("leaf…", "茶…"))


def test_only_web_links_are_kept():
    links = ["javascript:alert(1)", "ftp://news.example/a", "https://news.example/a b"]
    podcast = '<enclosure url="https://news.example/1.mp3" type="audio/mpeg"/>'
    posts = parse_feed(rss(*(f"<link>{link}</link>" for link in links), podcast), URL)
    assert [post.link.rpartition("/")[2] for post in posts] == ["a%20b", "1.mp3"]


def test_bytes_that_name_a_file_are_not_opened(tmp_path):
    (tmp_path / "feed.xml").write_bytes(ATOM)
    with pytest.raises(InputError, match="not RSS or Atom"):
        parse_feed(bytes(tmp_path / "feed.xml"), URL)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<!DOCTYPE html><html><body>Sign in</body></html>", "is a web page"),
        (b"", "not RSS or Atom"),
        (ATOM[:-10], "broken XML at line 4"),
        (b"\n\n" + rss("<title>"), "broken XML at line 3"),
        (rss(*[""] * 10_001), "more than 10,000 entries"),
        (b'<!DOCTYPE rss [<!ENTITY a "aaaa">]>' + rss(), "declares XML entities"),
        (rss() + b" " * MAX_FEED_BYTES, "larger than 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_sound_feed_is_refused_without_showing_secrets(data, cause):
    with pytest.raises(InputError, match=rf"feed https://news\.example/tea/feed\.xml .*{cause}"):
        parse_feed(data, URL)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, len(ATOM)), st.binary(max_size=6))
def test_a_damaged_feed_is_read_or_refused_but_never_crashes(at, patch):
    with contextlib.suppress(InputError):
        posts = parse_feed(ATOM[:at] + patch + ATOM[at:], URL)
        assert all(post.link.startswith("http") for post in posts)
