"""How a server's members take to the bot, channel by channel."""

from dataclasses import asdict

from aiohttp import web

from actors.requests import GetStats
from adapters.panel.bot import Bot
from adapters.panel.guild_routes import GUILD_PATH, STATUS_SECONDS
from adapters.panel.wire import ApiError, reply


class StatsRoutes:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.table = [web.get(f"{GUILD_PATH}/stats", self._show)]

    async def _show(self, request: web.Request) -> web.Response:
        guild = self._bot.guild(request.match_info["guild"])
        answer = await self._bot.actors.ask(guild.info.id, GetStats(), STATUS_SECONDS)
        if (stats := answer.stats) is None:
            raise ApiError.refused(answer)
        return reply(
            {
                "days": stats.days,
                "channels": [asdict(each) | {"id": str(each.id)} for each in stats.channels],
                "favourite_emoji": [
                    {"emoji": emoji, "count": count} for emoji, count in stats.favourite_emoji
                ],
            }
        )
