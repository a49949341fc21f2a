"""Whether the bot has the permissions it needs in each enabled channel."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

import discord
from pydantic import ValidationError

from actors.ports import Use
from adapters.config.loading import Config
from adapters.discord.permissions import invite_link, missing
from adapters.doctor.report import Report, counted
from adapters.storage.shard_claim import Shards
from models.settings.guild_settings import GuildSettings, Values, explain

SERVERS_BY_DEFAULT = 25
# A server takes three requests, and a running bot leaves ten a second of Discord's fifty.
_SECONDS_PER_SERVER = 0.35
_TOPIC = "permissions"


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
                self._report.warn(_TOPIC, f"It has just left the server {guild_id}.")
        if self._sound_channels:
            channels = counted(self._sound_channels, "enabled channel")
            self._report.ok(_TOPIC, f"It has all that it needs in {channels}.")
        if left_out := len(enabled) - len(shown):
            minutes = max(1, round(len(enabled) * _SECONDS_PER_SERVER / 60))
            self._report.skip(
                _TOPIC,
                f"{counted(left_out, 'more server')} went unchecked. Name one with --guild, "
                f"or give --all-guilds, which takes {minutes} min or more.",
            )
        elif joined and not found:
            remedy = "Enable one with /guildmate channel, or in the panel."
            self._report.warn(_TOPIC, f"No channel is enabled: it only answers mentions. {remedy}")

    async def _joined(self, scope: Scope) -> set[int]:
        host, report = self._host, self._report
        shards = Shards(host.shard_count or 1, host.shard_ids) if host.shard_ids else Shards()
        listed = self._client.fetch_guilds(limit=None, with_counts=False)
        everywhere = {guild.id async for guild in listed}
        joined = set(filter(shards.hold, everywhere))
        invite = invite_link(self._client.application_id or 0)
        if joined:
            report.ok("servers", f"It is in {counted(len(joined), 'server')}.")
        else:
            report.warn("servers", f"It is in no server yet. Invite it: {invite}")
        for guild_id in sorted((scope.only or self._file.guilds.keys()) - everywhere):
            tell = report.fail if scope.only else report.warn
            tell("servers", f"It is not in {guild_id}. Check that id, or invite it: {invite}")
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
            report.fail(_TOPIC, f"{server}: it is timed out. Have a moderator lift that.")
            return len(channels)
        for channel in channels:
            if lacking := ", ".join(missing(channel, uses[channel.id])):
                remedy = "Allow that for its role under Edit Channel, Permissions."
                report.fail(_TOPIC, f"{server}: in #{channel.name} it lacks {lacking}. {remedy}")
            else:
                self._sound_channels += 1
        # [defaults] may list the channels of other servers.
        own = {**self._file.guilds.get(guild_id, {}), **self._changed.get(guild_id, {})}
        listed = {int(i) for key in ("channels", "react_only_channels") for i in own.get(key, ())}
        for channel_id in sorted(listed - {channel.id for channel in channels}):
            remedy = "Mend or remove that id in its settings; a thread follows its parent."
            report.fail(_TOPIC, f"{server} has no channel {channel_id}. {remedy}")
        if settings.mood_in_nickname and not guild.me.guild_permissions.change_nickname:
            remedy = "Give its role that, or switch mood_in_nickname off."
            report.fail(_TOPIC, f"{server}: it lacks Change Nickname. {remedy}")
        return len(channels)


def _uses(settings: GuildSettings) -> dict[int, tuple[Use, ...]]:
    uses: dict[int, tuple[Use, ...]] = dict.fromkeys(settings.channels, ("react", "send"))
    return uses | dict.fromkeys(settings.react_only_channels, ("react",))
