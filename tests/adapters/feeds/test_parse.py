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


@pytest.mark.parametrize(
    "odd",
    [
        "<pubDate>9999-12-31T23:59:59-12:00</pubDate>",
        "<pubDate>Fri, 31 Dec 9999 23:59:59 -1200</pubDate>",
        "<pubDate>Fri, 31 Dec 9999 23:59:59 GMT</pubDate>",
        "<description>one<br>two</description>",
        f"<description>&amp;#{'9' * 5000};</description>",
    ],
    ids=range(5),
)
def test_an_odd_entry_is_skipped_and_the_rest_are_read(odd):
    posts = parse_feed(rss(item(1), item(2, odd), item(3)), URL)
    assert [post.link[-1] for post in posts] == ["1", "3"]


@pytest.mark.parametrize(
    "odd", ["<gml:pos>x</gml:pos>", "<width>x</width>", "<newLocation/>", "<item>inner</item>"]
)
def test_an_element_that_no_post_needs_does_no_harm(odd):
    data = rss(item(1, odd)).replace(b"<channel>", b"<channel><georss:point>x</georss:point>")
    assert len(parse_feed(data + b"<b>Warning</b>: cache is full", URL)) == 1


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Tea & cake, R&D", "Tea & cake, R&D"),
        ("Th&eacute;&nbsp;vert &hellip; &made_up;", "Thé vert … &made_up;"),
        ("Te\x08a\x0btime\0 &#27;&#xD800;&#99999999;&#x1FAD6;", "Tea time 🫖"),
        ("1 < 2 ]]>", "1 < 2 ]]>"),
        ("<![CDATA[Tea & </item> cake\x01]]><!-- <item> & -->", "Tea & </item> cake"),
    ],
)
def test_what_a_browser_forgives_is_read(written, title):
    assert title_of(f"<title>{written}</title>") == title


def test_a_bare_ampersand_in_a_link_or_in_the_feeds_own_title_is_kept():
    data = rss(item("1?a=1&copy=2&amp;b=3")).replace(b"Tea", b"Tea & &mdash;")
    assert parse_feed(data, URL)[0].link == "https://news.example/1?a=1&copy=2&b=3"


@pytest.mark.parametrize(
    ("title", "actual", "declared", "header"),
    [
        ("緑茶①", "cp932", None, "Shift_JIS"),
        ("Чай", "koi8-r", "utf-8", "koi8-r"),
        ("Чай", "cp1251", "iso-8859-1", "windows-1251"),
        ("Чай", "cp1251", "windows-1251", "iso-8859-1"),
        ("Чай", "cp1251", "windows-1251", "utf-8"),
        ("Чай", "utf-8", None, "iso-8859-1"),
        ("Чай", "utf-8", "utf-16", "made-up"),
        ("Чай", "utf-16", None, "utf-8"),
        ("Чай", "utf-16-be", "utf-16", None),
        ("“Thé”", "cp1252", None, "iso-8859-1"),
        ("“Thé”", "cp1252", None, "hex"),
    ],
)
def test_titles_are_right_when_one_label_is_missing_or_wrong(title, actual, declared, header):
    text = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    text += rss(item(1, f"<title>{title}</title>")).decode()
    assert parse_feed(text.encode(actual), URL, header)[0].title == title


def test_one_bad_byte_garbles_nothing_else():
    data = rss(item(1, "<title>Чай</title>")).replace(b"Tea", b"\xd0")
    assert parse_feed(data, URL)[0].title == "Чай"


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
