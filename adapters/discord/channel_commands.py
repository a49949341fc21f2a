"""/guildmate channel, pause and resume."""

from typing import Any

import discord
from discord import Interaction, app_commands
from discord.app_commands import Choice

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import choices, relay, where
from models.guild.modes import Mode
from models.moment import MINUTE, parse_duration
from models.settings.guild_settings import ChannelSettings

Channel = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel

_OWN_VALUES = {
    "all": "Reaction rate, chattiness and persona",
    "reaction_probability": "Reaction rate",
    "chattiness": "Chattiness",
    "persona": "Persona",
}


def add_channel_commands(group: app_commands.Group, actors: ActorSystem) -> None:
    @group.command(name="channel", description="Choose what the bot does in one channel")
    @app_commands.describe(
        mode="What the bot does there. If you give no other option: reacts and talks",
        channel="Default: this one",
        reaction_rate="The share of messages there that get a reaction, such as 20%",
        chattiness="The most unprompted messages there in a day",
        follow_server="What goes back to the server's value there",
    )
    @app_commands.choices(
        mode=[
            Choice(name=f"{mode.capitalize()}: the bot {mode.in_words}", value=mode.value)
            for mode in Mode
        ],
        follow_server=[Choice(name=label, value=key) for key, label in _OWN_VALUES.items()],
    )
    async def set_channel(
        interaction: Interaction,
        mode: str | None = None,
        channel: Channel | None = None,
        reaction_rate: str | None = None,
        chattiness: app_commands.Range[int, 0, 200] | None = None,
        follow_server: str | None = None,
    ) -> None:
        here, parent_id = where(interaction)
        channel_id = channel.id if channel else parent_id or here
        given = {"reaction_probability": reaction_rate, "chattiness": chattiness}
        values: dict[str, Any] = {
            key: None for key in ChannelSettings.model_fields if follow_server in (key, "all")
        }
        values |= {key: value for key, value in given.items() if value is not None}
        if values:
            change = requests.ChangeChannelSettings(
                channel_id, values, Mode(mode) if mode else None
            )
            await relay(actors, interaction, change)
        else:
            await relay(
                actors, interaction, requests.SetChannel(channel_id, Mode(mode or Mode.FULL))
            )

    @group.command(description="Stop the bot at once, for a while")
    @app_commands.describe(
        duration="Such as 30m, 2h or 1 day. Default: an hour",
        channel="Pause only this channel. Default: the whole server",
    )
    async def pause(
        interaction: Interaction, duration: str = "1h", channel: Channel | None = None
    ) -> None:
        minutes = parse_duration(duration) / MINUTE
        await relay(actors, interaction, requests.Pause(minutes, channel.id if channel else None))

    @pause.autocomplete("duration")
    async def durations(_interaction: Interaction, typed: str) -> list[Choice[str]]:
        return choices(("15m", "1h", "8h", "1d", "1w"), typed)

    @group.command(description="End a pause")
    @app_commands.describe(channel="End this channel's own pause. Default: the server's")
    async def resume(interaction: Interaction, channel: Channel | None = None) -> None:
        await relay(actors, interaction, requests.Resume(channel.id if channel else None))
