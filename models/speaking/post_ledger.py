"""Which posts a guild has seen and shared."""

from collections.abc import Mapping, Sequence

from models.guild.state import Ledger
from models.moment import DAY
from models.speaking.posts import Post

FRESH_FOR = 3 * DAY
_SEEN_PER_FEED = 300
_SHARED_KEPT = 500

Feeds = Mapping[str, Sequence[Post]]  # each newest first


def pass_over_backlog(ledger: Ledger, chosen: Sequence[str], feeds: Feeds) -> None:
    """Whatever a feed holds when a guild first reads it is not news."""
    ledger.seen_posts = {name: keys for name, keys in ledger.seen_posts.items() if name in chosen}
    for name, posts in feeds.items():
        ledger.seen_posts.setdefault(name, [post.key for post in posts])


def new_post(ledger: Ledger, feeds: Feeds, wall: float) -> Post | None:
    return _newest(
        [
            post
            for name, posts in feeds.items()
            for post in posts
            if post.key not in ledger.seen_posts[name]
            and post.key not in ledger.shared_posts
            and (post.published is None or wall - post.published < FRESH_FOR)
        ]
    )


def unshared_post(ledger: Ledger, feeds: Feeds) -> Post | None:
    """For an admin who asks: old posts will do, but never one that it has shared."""
    posts = [post for posts in feeds.values() for post in posts]
    return _newest([post for post in posts if post.key not in ledger.shared_posts])


def note_shared(ledger: Ledger, post: Post) -> None:
    ledger.shared_posts = [*ledger.shared_posts, post.key][-_SHARED_KEPT:]


def note_unshared(ledger: Ledger, post: Post) -> None:
    ledger.shared_posts = [key for key in ledger.shared_posts if key != post.key]


def pass_over_rest(ledger: Ledger, feeds: Feeds, shared: Post) -> None:
    """So that a busy feed never builds a queue."""
    for name, posts in feeds.items():
        if shared in posts:
            keys = dict.fromkeys([*(post.key for post in posts), *ledger.seen_posts[name]])
            ledger.seen_posts[name] = list(keys)[:_SEEN_PER_FEED]


def _newest(posts: list[Post]) -> Post | None:
    return max(posts, key=lambda post: post.published or 0, default=None)
