"""Which posts a guild has seen and shared."""

from collections.abc import Mapping, Sequence

from models.guild.state import GuildState
from models.moment import DAY
from models.speaking.posts import Post

FRESH_FOR = 3 * DAY
_SEEN_PER_FEED = 300
_SHARED_KEPT = 500

Feeds = Mapping[str, Sequence[Post]]  # each newest first


def pass_over_backlog(state: GuildState, chosen: Sequence[str], feeds: Feeds) -> None:
    """Whatever a feed holds when a guild first reads it is not news."""
    state.seen_posts = {name: keys for name, keys in state.seen_posts.items() if name in chosen}
    for name, posts in feeds.items():
        state.seen_posts.setdefault(name, [post.key for post in posts])


def new_post(state: GuildState, feeds: Feeds, wall: float) -> Post | None:
    return _newest(
        [
            post
            for name, posts in feeds.items()
            for post in posts
            if post.key not in state.seen_posts[name]
            and post.key not in state.shared_posts
            and (post.published is None or wall - post.published < FRESH_FOR)
        ]
    )


def unshared_post(state: GuildState, feeds: Feeds) -> Post | None:
    """For an admin who asks: old posts will do, but never one that it has shared."""
    posts = [post for posts in feeds.values() for post in posts]
    return _newest([post for post in posts if post.key not in state.shared_posts])


def note_shared(state: GuildState, feeds: Feeds, shared: Post) -> None:
    """The rest of that feed is passed over, so a busy feed never builds a queue."""
    state.shared_posts = [*state.shared_posts, shared.key][-_SHARED_KEPT:]
    for name, posts in feeds.items():
        if shared in posts:
            keys = dict.fromkeys([*(post.key for post in posts), *state.seen_posts[name]])
            state.seen_posts[name] = list(keys)[:_SEEN_PER_FEED]


def _newest(posts: list[Post]) -> Post | None:
    return max(posts, key=lambda post: post.published or 0, default=None)
