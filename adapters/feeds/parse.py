"""Turns the bytes of an RSS or Atom feed into posts."""

import calendar
import html
import io
import math
import re
import textwrap
import time
from itertools import islice
from typing import Any

import feedparser
from yarl import URL

from adapters.feeds.encoding import decode
from adapters.feeds.markup import Envelope, MarkupError, entry_spans, mend
from models.errors import InputError
from models.speaking.posts import Post, digest

MAX_FEED_BYTES = 5 * 1024 * 1024
MAX_ENTRIES = 10_000
MAX_MARKUP = 1_000_000  # tags, attributes and entities
MAX_CPU_SECONDS = 10
MAX_POSTS = 100
MAX_TITLE_CHARACTERS = 280
MAX_LINK_CHARACTERS = 1000
LAST_YEAR = 2100  # a later date is a mistake, and would stay the newest for ever

_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HOST = re.compile(r"[\w.:%-]+")  # yarl lets spaces and brackets through
_INLINE_TAGS = frozenset({"a", "b", "code", "em", "i", "s", "span", "strong", "sub", "sup", "u"})
# In place of html.parser, which takes quadratic time on unclosed tags.
_HTML_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)"
    r"""|<[/!?]?(?P<tag>[a-z][\w:-]*+)(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+(?:>|\Z)""",
    re.DOTALL | re.IGNORECASE,
)


def public_address(url: str) -> str:
    """The URL without its credentials and query, which often hold a secret."""
    address = _web_url(url)
    return str(address.with_user(None).with_query(None).with_fragment(None)) if address else ""


def parse_feed(data: bytes, url: str, http_charset: str | None = None) -> tuple[Post, ...]:
    """Newest first, and undated ones last. Odd entries and those without a link are left out."""
    address = public_address(url)
    newest: dict[str, Post] = {}
    for post in sorted(_posts(data, address, http_charset), key=_age):
        newest.setdefault(post.key, post)
    return tuple(islice(newest.values(), MAX_POSTS))


def _posts(data: bytes, address: str, http_charset: str | None) -> list[Post]:
    def refusal(cause: object, remedy: str = "Use one with fewer entries") -> InputError:
        return InputError(f"The feed {address} {cause}. {remedy}.")

    deadline = time.thread_time() + MAX_CPU_SECONDS
    if len(data) > MAX_FEED_BYTES:
        raise refusal(f"is larger than {MAX_FEED_BYTES >> 20} MB")
    text = decode(data, http_charset)
    if sum(map(text.count, "<=&")) > MAX_MARKUP:
        raise refusal(f"has more than {MAX_MARKUP:,} tags, attributes and entities")
    text = mend(text)
    spans = list(islice(entry_spans(text), MAX_ENTRIES + 1))
    if len(spans) > MAX_ENTRIES:
        raise refusal(f"has more than {MAX_ENTRIES:,} entries")
    try:
        envelope = Envelope(text, spans)
    except MarkupError as error:
        cause = "is a web page" if "<html" in text[:2000].lower() else error
        raise refusal(cause, "Give the address of a sound RSS or Atom feed") from None
    posts, faults = [], []
    for span in spans:
        if time.thread_time() > deadline:
            raise refusal(f"takes more than {MAX_CPU_SECONDS} s to read")
        try:
            if post := _to_post(envelope.document(*span), address):
                posts.append(post)
        except MarkupError as error:
            faults.append(str(error))
        except Exception:  # feedparser raises errors of many kinds on odd elements
            continue
    if faults and not posts:
        raise refusal(faults[0], "Tell its publisher, or use another feed")
    return posts


def _age(post: Post) -> float:
    return math.inf if post.published is None else -post.published


def _to_post(document: bytes, address: str) -> Post | None:
    entry = feedparser.parse(
        io.BytesIO(document),  # bare bytes would first be tried as a file's name
        response_headers={"content-type": "application/xml", "content-location": address},
        sanitize_html=False,
        resolve_relative_uris=False,
    ).entries[0]
    enclosures = (enclosure.get("href", "") for enclosure in entry.get("enclosures", ()))
    link = next(filter(None, map(_web_url, (entry.get("link", ""), *enclosures))), None)
    if not link or link.user or link.password or len(str(link)) > MAX_LINK_CHARACTERS:
        return None
    # Through dict, because feedparser's own look-up of "updated" warns when it is missing.
    moment = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    # feedparser gives no date at all if an offset carries it past the year 9999.
    written = entry.get("published") or dict.get(entry, "updated", "")
    too_late = moment.tm_year > LAST_YEAR if moment else "9999" in written
    if too_late:
        return None
    texts = (entry.get("title_detail"), entry.get("summary_detail"), *entry.get("content", ()))
    return Post(
        key=digest(entry.get("id") or str(link)),
        title=next(filter(None, (_plain_text(text) for text in texts if text)), ""),
        link=str(link),
        # Some publishers write a missing date as zeros.
        published=float(calendar.timegm(moment)) if moment and moment.tm_year > 1 else None,
    )


def _web_url(text: str) -> URL | None:
    try:
        url = URL(text.strip())
        sound = url.host and _HOST.fullmatch(url.raw_host or "")
        return url if sound and url.scheme in ("http", "https") else None
    except ValueError:
        return None


def _plain_text(detail: Any) -> str:
    text: str = detail.value
    if "html" in detail.type:
        text = html.unescape(_HTML_MARKUP.sub(_gap, text))
    text = " ".join(_INVISIBLE.sub(" ", text).split())
    if len(text) <= MAX_TITLE_CHARACTERS:
        return text
    return textwrap.wrap(text[: MAX_TITLE_CHARACTERS + 1], MAX_TITLE_CHARACTERS - 1)[0] + "…"


def _gap(markup: re.Match[str]) -> str:
    return "" if (markup["tag"] or "").lower() in _INLINE_TAGS else " "
