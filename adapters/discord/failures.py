"""Discord's refusals, in the bot's own words."""

import aiohttp
import discord

from actors.ports import NO_ANSWER
from models.why_not import Failure

_BY_CODE = {
    10003: ("unknown_channel", "That channel is gone."),
    10008: ("unknown_message", "That message is gone, or is not in that channel."),
    10014: ("unknown_emoji", "Discord does not know that emoji."),
    20028: ("discord_rate_limit", "Discord is limiting how fast that channel takes messages."),
    20029: ("discord_rate_limit", "Discord is limiting how fast this server takes messages."),
    30010: ("too_many_reactions", "That message already has twenty different reactions."),
    40058: ("forum_channel", "A forum takes no messages outside its posts."),
    50001: ("missing_access", "The bot cannot see that channel. Give it View Channel there."),
    50007: ("cannot_message_user", "That person does not accept direct messages from the bot."),
    50013: (
        "missing_permission",
        "The bot lacks a permission in that channel. Its host can run `guildmate doctor` to see "
        "which.",
    ),
    50083: ("thread_archived", "That thread is archived."),
    90001: ("reaction_blocked", "That message's author has blocked the bot."),
    160002: ("missing_history", "The bot needs Read Message History to reply in that channel."),
    160005: ("thread_locked", "That thread is locked."),
    200000: ("automod", "The server's AutoMod blocked the message."),
    240000: ("harmful_link", "Discord blocked the message because it holds a harmful link."),
}
_ANSWER_LOST = (
    TimeoutError,
    aiohttp.ServerDisconnectedError,
    aiohttp.ClientOSError,
    aiohttp.ClientPayloadError,
)


def refusal(code: int, detail: str | None = None) -> Failure:
    reason, usual_detail = _BY_CODE[code]
    return Failure(reason, detail or usual_detail, code=code)


def failure_from(error: Exception) -> Failure:
    if isinstance(error, discord.HTTPException) and error.code in _BY_CODE:
        return refusal(error.code)
    if isinstance(error, discord.RateLimited) or getattr(error, "status", None) == 429:
        return Failure("discord_rate_limit", "Discord told the bot to slow down.")
    if isinstance(error, _ANSWER_LOST) and not isinstance(error, aiohttp.ClientConnectorError):
        return NO_ANSWER
    if not isinstance(error, discord.HTTPException):
        detail = f"Discord could not be reached ({type(error).__name__})."
        return Failure("discord_unreachable", detail)
    what = "had a fault of its own" if error.status >= 500 else "refused the bot's request"
    detail = f"Discord {what} (HTTP status {error.status})."
    return Failure("discord_error", detail, code=error.code or None)
