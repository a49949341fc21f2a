"""Finds the feed posts that a guild could share."""

from actors.guild.context import GuildContext
from models.speaking import post_ledger
from models.speaking.posts import Post
from models.why_not import Refusal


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


def why_no_post(context: GuildContext) -> Refusal:
    return Refusal("no_post", _cause_of_no_post(context))


def _cause_of_no_post(context: GuildContext) -> str:
    ports, chosen = context.ports, context.guild.settings.feeds
    if not ports.file.feed_names:
        return "There is no feed to share from. Whoever hosts the bot has to add one first."
    if not chosen:
        return "No feed is chosen for this server. Choose one with the setting called feeds."
    return " ".join(_state_of_feed(context, name) for name in chosen)


def _state_of_feed(context: GuildContext, name: str) -> str:
    ports, posts = context.ports, context.ports.feed(name)
    if name not in ports.file.feed_names:
        return f"Whoever hosts the bot has removed the feed {name}."
    if ports.feed_error(name):  # its words may hold the address, which is for the host alone
        return f"The feed {name} is failing. Whoever hosts the bot can see why in the panel."
    if posts is None:
        return f"The bot has not been able to read the feed {name} yet."
    if not posts:
        return f"The feed {name} has no posts."
    return f"The bot has already shared every post in the feed {name}."
