"""Turns the bytes of an RSS or Atom feed into posts."""

import calendar
import hashlib
import io
import math
import re
import textwrap
from html.parser import HTMLParser
from typing import Any
from xml.sax import SAXParseException

import feedparser
from yarl import URL

from models.errors import InputError
from models.speaking.posts import Post

MAX_FEED_BYTES = 5 * 1024 * 1024
MAX_ENTRIES = 10_000
MAX_POSTS = 100
MAX_TITLE_CHARACTERS = 280
MAX_LINK_CHARACTERS = 1000

_ENOUGH_FOR_A_TITLE = 20_000  # characters of markup
_FIRST_ELEMENT = re.compile(rb"<\w|\Z")
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_INLINE_TAGS = frozenset({"a", "b", "code", "em", "i", "s", "span", "strong", "sub", "sup", "u"})
_HIDDEN_TAGS = ("script", "style")


def public_address(url: str) -> str:
    """The URL without its credentials and query, which often hold a secret."""
    address = _web_url(url)
    return str(address.with_user(None).with_query(None).with_fragment(None)) if address else ""


def parse_feed(data: bytes, url: str) -> tuple[Post, ...]:
    """Newest first. Entries without a web link are left out; undated ones come last."""
    address = public_address(url)
    posts: dict[str, Post] = {}
    for entry in sorted(_entries(data, address), key=_age):
        if post := _to_post(entry):
            posts.setdefault(post.key, post)
        if len(posts) == MAX_POSTS:
            break
    return tuple(posts.values())


def _entries(data: bytes, address: str) -> list[Any]:
    def refusal(cause: str, remedy: str = "Give the address of an RSS or Atom feed") -> InputError:
        return InputError(f"The feed {address} {cause}. {remedy}.")

    if len(data) > MAX_FEED_BYTES:
        raise refusal(f"is larger than {MAX_FEED_BYTES >> 20} MB", "Use one with fewer entries")
    if data.count(b"<item") + data.count(b"<entry") > MAX_ENTRIES:
        raise refusal(f"has more than {MAX_ENTRIES:,} entries", "Use a shorter one")
    first_element = next(_FIRST_ELEMENT.finditer(data)).start()
    if b"<!ENTITY" in data[:first_element]:
        raise refusal("declares XML entities, which can grow without bound", "Use another feed")
    try:
        feed = feedparser.parse(
            io.BytesIO(data.lstrip()),  # bare bytes would first be tried as a file's name
            response_headers={"content-type": "application/xml", "content-location": address},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError, RecursionError):
        raise refusal("is not readable XML") from None
    if not feed.get("version"):
        raise refusal("is a web page" if b"<html" in data[:2000].lower() else "is not RSS or Atom")
    if isinstance(error := feed.get("bozo_exception"), SAXParseException):
        raise refusal(
            f"is broken XML at line {_line_in(data, error)}: {error.getMessage()}",
            "Tell its publisher, or use another feed",
        )
    return list(feed.entries)


def _line_in(data: bytes, error: SAXParseException) -> int:
    """The parser saw no leading blank lines, and a declaration added if there was none."""
    body = data.lstrip()
    blank_lines = data.count(b"\n", 0, len(data) - len(body))
    return (error.getLineNumber() or 1) + blank_lines - (b"<?xml" not in body[:10])


def _age(entry: Any) -> float:
    published = _published(entry)
    return math.inf if published is None else -published


def _published(entry: Any) -> float | None:
    # Through dict, because feedparser's own look-up of "updated" warns when it is missing.
    moment = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    # Some publishers write a missing date as zeros.
    return float(calendar.timegm(moment)) if moment and moment.tm_year > 1 else None


def _to_post(entry: Any) -> Post | None:
    enclosures = (enclosure.get("href", "") for enclosure in entry.get("enclosures", ()))
    link = next(filter(None, map(_web_url, (entry.get("link", ""), *enclosures))), None)
    if not link or link.user or len(str(link)) > MAX_LINK_CHARACTERS:
        return None
    identity = entry.get("id") or str(link)
    texts = (entry.get("title_detail"), entry.get("summary_detail"), *entry.get("content", ()))
    return Post(
        key=hashlib.blake2b(identity.encode(errors="replace"), digest_size=8).hexdigest(),
        title=next(filter(None, (_plain_text(text) for text in texts if text)), ""),
        link=str(link),
        published=_published(entry),
    )


def _web_url(text: str) -> URL | None:
    try:
        url = URL(text.strip())
        return url if url.scheme in ("http", "https") and url.host else None
    except ValueError:
        return None


def _plain_text(detail: Any) -> str:
    text = detail.value[:_ENOUGH_FOR_A_TITLE]
    if "html" in detail.type:
        reader = _TextReader()
        reader.feed(text.replace("<![", "&lt;!["))  # HTMLParser raises on unknown marked sections
        reader.close()
        text = "".join(reader.parts)
    text = " ".join(_INVISIBLE.sub(" ", text).split())
    lines = textwrap.wrap(text[: MAX_TITLE_CHARACTERS + 1], MAX_TITLE_CHARACTERS - 1)
    return text if len(text) <= MAX_TITLE_CHARACTERS else f"{lines[0]}…"


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._hidden = tag in _HIDDEN_TAGS

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag not in _INLINE_TAGS:
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)
