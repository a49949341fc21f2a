"""Checks on Discord: the token, the intents and the servers. Only REST is used."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack

import aiohttp
import discord

from adapters.config.loading import Config
from adapters.discord import application
from adapters.discord.failures import failure_from
from adapters.doctor.permissions import PermissionCheck, Scope
from adapters.doctor.report import Report
from models.errors import GuildmateError
from models.settings.guild_settings import Values

_LOGIN_SECONDS = 30
# The last two are what discord.py makes of an answer that is not Discord's.
_TROUBLE = (discord.DiscordException, aiohttp.ClientError, OSError, KeyError, TypeError)


async def check_account(
    report: Report, config: Config, changed: Mapping[int, Values], scope: Scope
) -> None:
    async with AsyncExitStack() as stack:
        try:
            async with asyncio.timeout(_LOGIN_SECONDS):
                client = await stack.enter_async_context(application.logged_in(config.host))
        except (GuildmateError, *_TROUBLE) as error:
            report.fail("token", _in_words(error))
            report.skip("intents", "This check needs a working token.")
            report.skip("permissions", "This check needs a working token.")
            return
        report.ok("token", f"Discord knows the bot as {client.user}.")
        _check_intents(report, application.granted_intents(client))
        _check_privacy_policy(report, client)
        try:
            await PermissionCheck(report, config, changed, client).run(scope)
        except _TROUBLE as error:
            report.fail("permissions", _in_words(error))


def _check_intents(report: Report, intents: discord.Intents) -> None:
    for intent, effect in application.WITHOUT_INTENT.items():
        if getattr(intents, intent):
            report.ok("intents", f"{intent.replace('_', ' ').title()} is granted.")
        elif intent == "message_content":
            report.fail("intents", effect)
        else:
            report.warn("intents", effect)


def _check_privacy_policy(report: Report, client: discord.Client) -> None:
    if client.application and client.application.privacy_policy_url:
        report.ok("privacy", "The application links to a privacy policy.")
    else:
        report.warn(
            "privacy",
            "The application has no link to a privacy policy, which Discord's terms require. "
            "Publish one (docs/privacy.md has a notice to start from) and enter its address under "
            f"General Information at {application.PORTAL}.",
        )


def _in_words(error: Exception) -> str:
    if isinstance(error, GuildmateError):
        return str(error)
    return f"{failure_from(error).detail} Check the network and any --discord-api, and try again."
