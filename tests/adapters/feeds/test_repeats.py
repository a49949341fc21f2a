"""A post is shared once, whatever its publisher changes about it."""

import pytest

from adapters.feeds.parse import parse_feed
from models.guild.state import GuildState
from models.speaking import post_ledger
from tests.adapters.feeds.test_parse import URL, rss

# What the first release stored for the guid "urn:tea:1".
STORED_KEY = "176b6dfb4f43b847"


def entry(guid, link="https://news.example/1", title="Tea"):
    return f'<guid isPermaLink="false">{guid}</guid><link>{link}</link><title>{title}</title>'


def share(state, *entries):
    """Reads the feed as a guild does, and gives the title that it shares."""
    feeds = {"news": parse_feed(rss(*entries), URL)}
    post_ledger.pass_over_backlog(state, ["news"], feeds)
    if post := post_ledger.new_post(state, feeds, wall=0):
        post_ledger.note_shared(state, post)
        post_ledger.pass_over_rest(state, feeds, post)
    return post and post.title


@pytest.fixture
def state():
    return GuildState(seen_posts={"news": []})


@pytest.mark.parametrize(
    "again",
    [
        [entry("b")],
        [entry("b"), entry("a")],
        [entry("b", title="Tea, corrected")],
        [entry("b", "http://www.news.example/1/?utm_source=rss&utm_medium=feed")],
        [entry("a", "https://news.example/moved")],
    ],
)
def test_a_post_that_comes_back_is_not_shared_again(state, again):
    assert share(state, entry("a")) == "Tea"
    state = GuildState.from_stored(state.to_stored())
    assert share(state, *again) is None
    assert post_ledger.unshared_post(state, {"other": parse_feed(rss(*again), URL)}) is None
    assert share(state, entry("c", "https://news.example/1?page=2"), *again) == "Tea"


def test_a_backlog_with_new_guids_is_still_not_news():
    state = GuildState()
    assert [share(state, entry(guid)) for guid in "ab"] == [None, None]


def test_episodes_that_all_link_to_one_page_are_each_shared_once(state):
    assert share(state, entry("a", title="One")) == "One"
    assert share(state, entry("b", title="Two"), entry("a", title="One")) == "Two"
    assert share(state, entry("d", title="Two"), entry("c", title="One")) is None


@pytest.mark.parametrize(("seen", "shared"), [([STORED_KEY], []), ([], [STORED_KEY])])
def test_an_upgrade_shares_nothing_again_even_after_a_new_guid(seen, shared):
    state = GuildState(seen_posts={"news": seen}, shared_posts=shared)
    assert share(state, entry("urn:tea:1")) is None
    stored = state.to_stored()
    assert share(state, entry("urn:tea:1")) is None
    assert state.to_stored() == stored
    assert share(state, entry("b")) is None


def test_a_post_that_was_not_delivered_can_still_be_shared(state):
    (post,) = parse_feed(rss(entry("a")), URL)
    post_ledger.note_shared(state, post)
    post_ledger.note_unshared(state, post)
    assert share(state, entry("b")) == "Tea"
