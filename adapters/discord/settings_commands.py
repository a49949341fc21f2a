"""/guildmate settings, reset and liveliness."""

from functools import partial
from typing import get_args

from discord import Interaction, app_commands
from discord.app_commands import Choice

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord import settings_text
from adapters.discord.interactions import choices, guild_id_of, is_admin, relay
from adapters.discord.setup_menu import LIVELINESS_LABELS
from models.errors import InputError
from models.guild.sleep_hours import zone_names
from models.settings.field_types import setting_key
from models.settings.guild_settings import GuildSettings, unknown_setting
from models.settings.liveliness import Liveliness


def add_settings_commands(group: app_commands.Group, actors: ActorSystem) -> None:
    @group.command(description="Show the settings, or change one")
    @app_commands.describe(key="Which setting", value="Its new value")
    async def settings(
        interaction: Interaction, key: str | None = None, value: str | None = None
    ) -> None:
        if key is not None:
            _check_key(key)
        if value is None:
            render = partial(settings_text.settings, key and setting_key(key))
            await relay(actors, interaction, requests.GetSettings(), render)
        elif key is None:
            raise InputError("Say which setting that value is for, with the key option.")
        else:
            await relay(actors, interaction, requests.ChangeSettings({key: value}))

    @group.command(description="Undo this server's change to a setting")
    @app_commands.describe(key="Which setting")
    async def reset(interaction: Interaction, key: str) -> None:
        _check_key(key)
        await relay(actors, interaction, requests.ResetSettings((key,)))

    @group.command(description="Choose how much the bot reacts and talks in this server")
    @app_commands.describe(preset="Quiet, normal or lively")
    @app_commands.choices(
        preset=[
            Choice(name=f"{preset.title()}: {label}", value=preset.value)
            for preset, label in LIVELINESS_LABELS.items()
        ]
    )
    async def liveliness(interaction: Interaction, preset: str) -> None:
        await relay(actors, interaction, requests.SetLiveliness(Liveliness(preset)))

    @settings.autocomplete("key")
    @reset.autocomplete("key")
    async def keys(_interaction: Interaction, typed: str) -> list[Choice[str]]:
        return choices(GuildSettings.model_fields, typed)

    @settings.autocomplete("value")
    async def values(interaction: Interaction, typed: str) -> list[Choice[str]]:
        key = setting_key(interaction.namespace.key or "")
        guild = actors.guilds.summary(guild_id_of(interaction))
        if key not in GuildSettings.model_fields or guild is None or not is_admin(interaction):
            return []
        if key == "time_zone":
            return choices(zone_names().values(), typed)
        if key == "feeds":
            chosen, comma, last = typed.rpartition(",")
            names = [name for name in guild.feed_names if last.strip().lower() in name]
            return choices([*(f"{chosen}{comma}{name}" for name in names), "none"], "")
        if key == "sleep_hours":
            return choices(("23:00-07:00", "01:00-08:00", "off"), typed)
        kind = GuildSettings.model_fields[key].annotation
        if key == "reply_length":
            return choices(get_args(kind), typed)
        return choices(("on", "off") if kind is bool else (), typed)


def _check_key(key: str) -> None:
    if setting_key(key) not in GuildSettings.model_fields:
        advice = "/guildmate settings lists them all."
        raise InputError(unknown_setting(key, GuildSettings.model_fields, advice))
