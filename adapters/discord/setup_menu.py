"""/guildmate setup: channels, then liveliness, then the time zone. Each choice is saved at once."""

import unicodedata
from collections.abc import Sequence
from zoneinfo import ZoneInfo

import discord
from discord import ButtonStyle, Interaction, ui

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import MAX_CHOICES, ask, current_settings, plain, require
from adapters.discord.menus import Click, Control, Form, Screen, button
from adapters.discord.permission_text import missing_permissions
from models.errors import InputError
from models.guild.modes import Mode
from models.guild.sleep_hours import zone_names
from models.guild.status import GuildStatus
from models.settings.describing import percent
from models.settings.liveliness import Liveliness

LIVELINESS_LABELS = {
    Liveliness.QUIET: "reacts about as rarely as people do, and opens no topics",
    Liveliness.NORMAL: "reacts often, joins in and opens a topic now and then",
    Liveliness.LIVELY: "reacts and joins in the most",
}
_CHANNEL_TYPES = [discord.ChannelType[name] for name in ("text", "news", "forum", "media", "voice")]
_COMMON_ZONES = (
    "UTC",
    *(f"America/{city}" for city in ("Los_Angeles", "Denver", "Mexico_City", "Chicago")),
    *(f"America/{city}" for city in ("New_York", "Sao_Paulo")),
    *(f"Europe/{city}" for city in ("London", "Berlin", "Athens", "Istanbul", "Moscow")),
    *(f"Africa/{city}" for city in ("Lagos", "Johannesburg")),
    *(f"Asia/{city}" for city in ("Dubai", "Kolkata", "Jakarta", "Singapore", "Shanghai", "Tokyo")),
    "Australia/Sydney",
    "Pacific/Auckland",
)
_ROOM_FOR_CHANNELS = 1100  # characters, which leaves room in one message for the rest


class SetupMenu:
    command, for_admins = "guildmate setup", True

    def __init__(self, actors: ActorSystem) -> None:
        self._actors = actors

    async def on_click(self, click: Click) -> Screen | Form:
        interaction = click.interaction
        match click.action:
            case "add" | "remove":
                return await self.channels(interaction, await self._change_channels(click))
            case "liveliness":
                for preset in click.values:
                    change = requests.SetLiveliness(Liveliness(preset))
                    await require(self._actors, interaction, change)
                return await self._liveliness(interaction)
            case "type_zone":
                return Form("zone", "Time zone", "A big city nearby, or a zone's name", 64)
            case "zone":
                for typed in click.values:
                    zone = requests.ChangeSettings({"time_zone": _zone_named(typed)})
                    await require(self._actors, interaction, zone)
                return await self._time_zone(interaction)
            case "summary":
                return await self._summary(interaction)
        return await self.channels(interaction)

    async def channels(self, interaction: Interaction, notice: str = "") -> Screen:
        lines = [
            "**Setup, step 1 of 3: channels**",
            "Where may the bot read along, react and talk? Each choice is saved at once.",
            *_channel_lines(interaction, await self._status(interaction)),
            notice,
        ]
        rows = [
            [_channel_list("add", "Add channels")],
            [_channel_list("remove", "Remove channels")],
            [button("Next", "liveliness", ButtonStyle.primary)],
        ]
        return Screen("\n".join(filter(None, lines)), rows)

    async def _change_channels(self, click: Click) -> str:
        """Touches only the chosen channels, and none whose mode an admin has set apart."""
        interaction, adding = click.interaction, click.action == "add"
        modes = {each.id: each.mode for each in (await self._status(interaction)).channels}
        notice = ""
        for channel_id in map(int, click.values):
            mode = modes.get(channel_id, Mode.OFF)
            if mode is Mode.SILENT or (adding and mode not in (Mode.OFF, Mode.FULL)):
                notice = (
                    "A channel that has a mode of its own has kept it. "
                    "/guildmate channel changes that."
                )
                continue
            change = requests.SetChannel(channel_id, Mode.FULL if adding else Mode.OFF)
            answer = await ask(self._actors, interaction, change)
            if answer.refusal:
                notice = plain(answer.text)
        return notice

    async def _liveliness(self, interaction: Interaction) -> Screen:
        options = [
            discord.SelectOption(
                label=preset.title(), value=preset.value, description=f"The bot {label}"
            )
            for preset, label in LIVELINESS_LABELS.items()
        ]
        rows: list[list[Control]] = [
            [ui.Select(custom_id="liveliness", placeholder="Choose how lively", options=options)],
            [button("Back", "channels"), button("Next", "zone", ButtonStyle.primary)],
        ]
        text = f"**Setup, step 2 of 3: liveliness**\n{await self._liveliness_now(interaction)}"
        return Screen(f"{text}\nChoose a preset, or press Next to keep that.", rows)

    async def _time_zone(self, interaction: Interaction) -> Screen:
        options = [
            discord.SelectOption(
                label=zone.replace("_", " "), value=zone, description=_time_in(zone, interaction)
            )
            for zone in _COMMON_ZONES
        ]
        rows: list[list[Control]] = [
            [ui.Select(custom_id="zone", placeholder="Choose a time zone", options=options)],
            [
                button("Back", "liveliness"),
                button("Type another zone", "type_zone"),
                button("Finish", "summary", ButtonStyle.primary),
            ],
        ]
        text = f"**Setup, step 3 of 3: time zone**\n{await self._zone_now(interaction)}"
        return Screen(f"{text}\nThe bot uses it for today's date and for its sleep hours.", rows)

    async def _summary(self, interaction: Interaction) -> Screen:
        status = await self._status(interaction)
        lines = [
            "**Setup is finished**",
            *_channel_lines(interaction, status),
            await self._liveliness_now(interaction),
            await self._zone_now(interaction),
            "" if status.state == "awake" else plain(status.state_detail),
            "Shadow mode is on, so the bot posts nothing." if status.shadow else "",
            "/guildmate persona gives the bot a character, and /help shows what members can do.",
        ]
        return Screen("\n".join(filter(None, lines)))

    async def _status(self, interaction: Interaction) -> GuildStatus:
        status = (await require(self._actors, interaction, requests.GetStatus())).status
        assert status is not None
        return status

    async def _liveliness_now(self, interaction: Interaction) -> str:
        values = await current_settings(self._actors, interaction)
        topics = "opens topics in quiet channels" if values["open_topics"] else "opens no topics"
        return (
            f"The bot now reacts to about {percent(values['reaction_probability'])} of messages, "
            f"speaks unasked up to {values['chattiness']} times a day, and {topics}."
        )

    async def _zone_now(self, interaction: Interaction) -> str:
        zone = (await current_settings(self._actors, interaction))["time_zone"]
        return f"The time zone is {plain(zone)}. {_time_in(zone, interaction)}."


def _channel_list(name: str, placeholder: str) -> Control:
    return ui.ChannelSelect(
        custom_id=name,
        placeholder=placeholder,
        channel_types=_CHANNEL_TYPES,
        max_values=MAX_CHOICES,
    )


def _channel_lines(interaction: Interaction, status: GuildStatus) -> Sequence[str]:
    """Warnings come first, so that a long list of channels cannot push them out."""
    if not status.channels:
        return ["No channel is chosen yet, so the bot only answers mentions."]
    warnings = [missing_permissions(interaction.guild, c.id, c.mode) for c in status.channels]
    modes = [f"- <#{each.id}>: the bot {each.mode.in_words}" for each in status.channels]
    lines = [*filter(None, warnings), *modes]
    shown: list[str] = []
    room = _ROOM_FOR_CHANNELS
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            return [*shown, f"…and more. /guildmate status lists all {len(modes)} channels."]
        shown.append(line)
    return shown


def _time_in(zone: str, interaction: Interaction) -> str:
    local = interaction.created_at.astimezone(ZoneInfo(zone))
    return f"The time there is {local:%H:%M}"


def _zone_named(typed: str) -> str:
    """A city stands for its zone. Anything else is left to the setting's own check."""
    unaccented = unicodedata.normalize("NFKD", typed).encode("ascii", "ignore").decode()
    wanted = "_".join(unaccented.lower().split())
    zones = [name for key, name in zone_names().items() if key.endswith(f"/{wanted}")]
    if wanted in zone_names() or not zones:
        return typed
    if len(zones) > 1:
        raise InputError(f"Several time zones have that name. Type one of: {', '.join(zones)}.")
    return zones[0]
