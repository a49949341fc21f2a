"""Which posts a guild has seen and shared.

Publishers change ids, so a post is stored under three keys: of its id, of its link, and of its
link and title. The last tells apart the posts of a feed that gives many the same link.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from models.guild.state import Ledger
from models.moment import DAY
from models.speaking.posts import Post, digest

FRESH_FOR = 3 * DAY
_SEEN_PER_FEED = 3 * 300
_SHARED_KEPT = 3 * 500
# The parts of a link that change while the page stays the same.
_INCIDENTAL = re.compile(r"^https?://(www\.)?|[?&](utm_\w+|fbclid|gclid)=[^&#]*|/(?=[?#]|$)")

Feeds = Mapping[str, Sequence[Post]]  # each newest first


class _Keys(NamedTuple):
    id: str
    link: str
    link_and_title: str


def pass_over_backlog(ledger: Ledger, chosen: Sequence[str], feeds: Feeds) -> None:
    """Whatever a feed holds when a guild first reads it is not news."""
    ledger.seen_posts = {name: keys for name, keys in ledger.seen_posts.items() if name in chosen}
    for name, posts in feeds.items():
        seen = ledger.seen_posts[name] if name in ledger.seen_posts else _all_keys(posts)
        ledger.seen_posts[name] = [*_missing_keys(seen, posts), *seen][:_SEEN_PER_FEED]
        _add_shared(ledger, _missing_keys(ledger.shared_posts, posts))


def new_post(ledger: Ledger, feeds: Feeds, wall: float) -> Post | None:
    return _newest(
        post
        for name, posts in feeds.items()
        for post in _unknown(posts, {*ledger.seen_posts[name], *ledger.shared_posts})
        if post.published is None or wall - post.published < FRESH_FOR
    )


def unshared_post(ledger: Ledger, feeds: Feeds) -> Post | None:
    """For an admin who asks: old posts will do, but never one that it has shared."""
    shared = set(ledger.shared_posts)
    return _newest(post for posts in feeds.values() for post in _unknown(posts, shared))


def note_shared(ledger: Ledger, post: Post) -> None:
    _add_shared(ledger, _keys(post))


def note_unshared(ledger: Ledger, post: Post) -> None:
    ledger.shared_posts = [key for key in ledger.shared_posts if key not in _keys(post)]


def pass_over_rest(ledger: Ledger, feeds: Feeds, shared: Post) -> None:
    """So that a busy feed never builds a queue."""
    for name, posts in feeds.items():
        if shared in posts:
            keys = dict.fromkeys([*_all_keys(posts), *ledger.seen_posts[name]])
            ledger.seen_posts[name] = list(keys)[:_SEEN_PER_FEED]


@lru_cache(maxsize=4096)  # every guild asks about the same posts
def _keys(post: Post) -> _Keys:
    link = _INCIDENTAL.sub("", post.link).replace("?", "&")
    return _Keys(post.key, digest(f"link {link}"), digest(f"title {link} {post.title}"))


def _all_keys(posts: Iterable[Post]) -> list[str]:
    return list(dict.fromkeys(key for post in posts for key in _keys(post)))


def _missing_keys(stored: Sequence[str], posts: Sequence[Post]) -> list[str]:
    """Of posts known only by id: their link has changed, or an older release stored them."""
    known = set(stored)
    by_id = (post for post in posts if post.key in known and _keys(post).link not in known)
    return [key for key in _all_keys(by_id) if key not in known]


def _unknown(posts: Sequence[Post], known: set[str]) -> Iterable[Post]:
    keys = [_keys(post) for post in posts]
    titles = Counter(link for link, _ in {(each.link, each.link_and_title) for each in keys})
    for post, each in zip(posts, keys, strict=True):
        known_link = each.link in known and titles[each.link] == 1
        if not (known_link or each.id in known or each.link_and_title in known):
            yield post


def _add_shared(ledger: Ledger, keys: Iterable[str]) -> None:
    ledger.shared_posts = [*ledger.shared_posts, *keys][-_SHARED_KEPT:]


def _newest(posts: Iterable[Post]) -> Post | None:
    return max(posts, key=lambda post: post.published or 0, default=None)
