"""Whether the bot has the permissions it needs in each enabled channel."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

import discord
from pydantic import ValidationError

from actors.ports import Use
from adapters.config.loading import Config
from adapters.discord.permissions import invite_link, missing
from adapters.doctor.report import Report
from adapters.storage.shard_claim import Shards
from models.moment import counted
from models.settings.guild_settings import GuildSettings, Values, explain

SERVERS_BY_DEFAULT = 25
# A server takes three requests, and a running bot leaves ten a second of Discord's fifty.
_SECONDS_PER_SERVER = 0.35
_TOPIC = "permissions"
_NICKNAME_SETTINGS = ("mood_in_nickname", "nickname_follows_persona")
_USES: dict[str, tuple[Use, ...]] = {
    "channels": ("react", "send"),
    "react_only_channels": ("react",),
    "talk_only_channels": ("read", "send"),
}


@dataclass(frozen=True, slots=True)
class Scope:
    only: frozenset[int] = frozenset()
    unlimited: bool = False


class PermissionCheck:
    def __init__(
        self, report: Report, config: Config, changed: Mapping[int, Values], client: discord.Client
    ) -> None:
        self._report, self._client = report, client
        self._host, self._file, self._changed = config.host, config.file, changed
        self._sound_channels = 0

    async def run(self, scope: Scope) -> None:
        joined = await self._joined(scope)
        enabled = [
            (guild_id, settings)
            for guild_id in sorted(joined & scope.only if scope.only else joined)
            if (settings := self._settings(guild_id)) and _uses(settings)
        ]
        shown = enabled if scope.unlimited or scope.only else enabled[:SERVERS_BY_DEFAULT]
        found = 0
        for number, (guild_id, settings) in enumerate(shown):
            await asyncio.sleep(_SECONDS_PER_SERVER if number else 0)
            try:
                found += await self._check_guild(guild_id, settings)
            except (discord.NotFound, discord.Forbidden):
                self._report.warn(_TOPIC, f"The bot has just left the server {guild_id}.")
        if self._sound_channels:
            channels = counted(self._sound_channels, "enabled channel")
            self._report.ok(_TOPIC, f"The bot has all that it needs in {channels}.")
        if left_out := len(enabled) - len(shown):
            minutes = max(1, round(len(enabled) * _SECONDS_PER_SERVER / 60))
            self._report.skip(
                _TOPIC,
                f"{counted(left_out, 'more server')} went unchecked. Name one with --guild, "
                f"or give --all-guilds, which takes {minutes} min or more.",
            )
        elif joined and not found:
            remedy = "Enable one with /guildmate setup, or in the panel."
            self._report.warn(
                _TOPIC, f"No channel is enabled, so the bot only answers mentions. {remedy}"
            )

    async def _joined(self, scope: Scope) -> set[int]:
        host, report = self._host, self._report
        shards = Shards(host.shard_count or 1, host.shard_ids) if host.shard_ids else Shards()
        listed = self._client.fetch_guilds(limit=None, with_counts=False)
        everywhere = {guild.id async for guild in listed}
        joined = set(filter(shards.hold, everywhere))
        invite = invite_link(self._client.application_id or 0)
        if joined:
            report.ok("servers", f"The bot is in {counted(len(joined), 'server')}.")
        else:
            report.warn("servers", f"The bot is in no server yet. Invite it: {invite}")
        for guild_id in sorted((scope.only or self._file.guilds.keys()) - everywhere):
            remedy = f"Check that server id, or invite the bot: {invite}"
            tell = report.fail if scope.only else report.warn
            tell("servers", f"The bot is not in {guild_id}. {remedy}")
        return everywhere if scope.only else joined

    def _settings(self, guild_id: int) -> GuildSettings | None:
        try:
            return self._file.resolve(guild_id, self._changed.get(guild_id, {}))
        except ValidationError as error:
            problem = explain(error, GuildSettings.model_fields)
            remedy = "Upgrade Guildmate, or restore a backup of the database."
            self._report.fail("settings", f"Stored for server {guild_id}: {problem} {remedy}")
            return None

    async def _check_guild(self, guild_id: int, settings: GuildSettings) -> int:
        """Returns how many enabled channels it has."""
        report, uses = self._report, _uses(settings)
        guild = await self._client.fetch_guild(guild_id, with_counts=False)
        assert self._client.user is not None
        # Without the gateway, nothing else tells discord.py which member the bot is.
        guild._add_member(await guild.fetch_member(self._client.user.id))
        channels = [each for each in await guild.fetch_channels() if each.id in uses]
        server = f"{guild.name} ({guild_id})"
        if guild.me.is_timed_out():
            report.fail(_TOPIC, f"{server}: the bot is timed out. Ask a moderator to end that.")
            return len(channels)
        for channel in channels:
            if lacking := ", ".join(missing(channel, uses[channel.id])):
                remedy = "Allow that for its role under Edit Channel, Permissions."
                problem = f"in #{channel.name} the bot lacks {lacking}"
                report.fail(_TOPIC, f"{server}: {problem}. {remedy}")
            else:
                self._sound_channels += 1
        # [defaults] may list the channels of other servers.
        own = {**self._file.guilds.get(guild_id, {}), **self._changed.get(guild_id, {})}
        listed = {int(i) for key in _USES for i in own.get(key, ())}
        for channel_id in sorted((listed & uses.keys()) - {channel.id for channel in channels}):
            # Discord leaves the channels that the bot cannot view out of the list.
            report.fail(
                _TOPIC,
                f"{server} has no channel {channel_id} that the bot can see. If the channel "
                "exists, give the bot View Channel there. If not, correct or remove that id in "
                "the settings. For a thread, name the channel that it is in.",
            )
        renaming = [key for key in _NICKNAME_SETTINGS if getattr(settings, key)]
        if renaming and not guild.me.guild_permissions.change_nickname:
            remedy = f"Give its role that permission, or switch {renaming[0]} off."
            report.fail(_TOPIC, f"{server}: the bot lacks Change Nickname. {remedy}")
        return len(channels)


def _uses(settings: GuildSettings) -> dict[int, tuple[Use, ...]]:
    uses = {id_: each for key, each in _USES.items() for id_ in getattr(settings, key)}
    return {id_: each for id_, each in uses.items() if id_ not in settings.silent_channels}
