"""Finds the feed posts that a guild could share."""

from actors.guild.context import GuildContext
from models.speaking import post_ledger
from models.speaking.posts import Post


def chosen_feeds(context: GuildContext) -> post_ledger.Feeds:
    """From the first call on, what a newly chosen feed brings is news."""
    guild = context.guild
    read = {name: context.ports.feed(name) for name in guild.settings.feeds}
    feeds = {name: posts for name, posts in read.items() if posts is not None}
    for ledger in (guild.state, guild.ledger):
        post_ledger.pass_over_backlog(ledger, guild.settings.feeds, feeds)
    return feeds


def new_post(context: GuildContext) -> Post | None:
    if not context.guild.settings.feeds:
        return None
    feeds, wall = chosen_feeds(context), context.clock.moment().wall
    context.save()
    return post_ledger.new_post(context.guild.ledger, feeds, wall)


def unshared_post(context: GuildContext) -> Post | None:
    return post_ledger.unshared_post(context.guild.ledger, chosen_feeds(context))
