"""/guildmate: everything that a member with Manage Server can steer."""

import asyncio
from functools import partial
from typing import Any, get_args

import discord
from discord import Interaction, app_commands
from discord.app_commands import Choice

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord import command_text
from adapters.discord.interactions import acknowledge, choices, is_admin, plain, relay, say, where
from models.chat.names import answered_names, name_key
from models.errors import InputError
from models.guild.guild import Mode
from models.guild.moods import MOODS
from models.guild.sleep_hours import zone_names
from models.moment import MINUTE, parse_duration
from models.settings.field_types import setting_key
from models.settings.guild_settings import GuildSettings, unknown_setting
from models.settings.persona import Persona, split_names

Channel = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel


class AdminCommands(app_commands.Group):
    def __init__(self, actors: ActorSystem) -> None:
        super().__init__(
            name="guildmate",
            description="See and steer the bot in this server",
            default_permissions=discord.Permissions(manage_guild=True),
        )
        self._actors = actors
        self._relay = partial(relay, actors)

    async def interaction_check(self, interaction: Interaction) -> bool:
        return is_admin(interaction)

    @app_commands.command(description="Its mood, channels, budget and timers")
    async def status(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.GetStatus(), command_text.status)

    @app_commands.command(description="Show the settings, or change one")
    @app_commands.describe(key="Which setting", value="Its new value")
    async def settings(
        self, interaction: Interaction, key: str | None = None, value: str | None = None
    ) -> None:
        if key is not None and setting_key(key) not in GuildSettings.model_fields:
            raise InputError(unknown_setting(key, GuildSettings.model_fields))
        if value is None:
            render = partial(command_text.settings, key and setting_key(key))
            await self._relay(interaction, requests.GetSettings(), render)
        elif key is None:
            raise InputError("Say which setting that value is for.")
        else:
            await self._relay(interaction, requests.ChangeSettings({key: value}))

    @app_commands.command(description="Put a setting back to the host's value")
    async def reset(self, interaction: Interaction, key: str) -> None:
        await self._relay(interaction, requests.ResetSettings((key,)))

    @app_commands.command(description="Enable or disable a channel")
    @app_commands.describe(mode="Default: full", channel="Default: this one")
    @app_commands.choices(mode=[Choice(name=mode.value, value=mode.value) for mode in Mode])
    async def channel(
        self, interaction: Interaction, mode: str = "full", channel: Channel | None = None
    ) -> None:
        here, parent_id = where(interaction)
        channel_id = channel.id if channel else parent_id or here
        await self._relay(interaction, requests.SetChannel(channel_id, Mode(mode)))

    @app_commands.command(description="Set its mood")
    async def mood(self, interaction: Interaction, mood: str) -> None:
        await self._relay(interaction, requests.SetMood(mood))

    @app_commands.command(description="Send it to sleep until it is woken")
    async def sleep(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.Sleep())

    @app_commands.command(description="Wake it, also during its sleep hours")
    async def wake(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.Wake())

    @app_commands.command(description="Stop it at once, for a while")
    @app_commands.describe(duration="Such as 30m, 2h or 1 day. Default: an hour")
    async def pause(self, interaction: Interaction, duration: str = "1h") -> None:
        await self._relay(interaction, requests.Pause(parse_duration(duration) / MINUTE))

    @app_commands.command(description="End a pause")
    async def resume(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.Resume())

    @app_commands.command(description="Show or change who it is here")
    @app_commands.describe(
        name="What it is called",
        text="Its character",
        card="A SillyTavern card, JSON or PNG",
        examples="How it talks, such as: hi => Go away. | thanks => Hmph. Or none",
        add_names="More names that it answers to, with commas between them",
        remove_names="Names that it should not answer to",
    )
    async def persona(
        self,
        interaction: Interaction,
        name: str | None = None,
        text: str | None = None,
        card: discord.Attachment | None = None,
        examples: str | None = None,
        add_names: str = "",
        remove_names: str = "",
    ) -> None:
        await acknowledge(interaction)
        guild = self._actors.guilds.summary(interaction.guild_id or 0)
        account_name = guild.info.bot_name if guild else ""
        parts = {"name": name, "description": text, "examples": examples}
        typed = {key: value for key, value in parts.items() if value}
        if card is not None:
            from adapters.config.cards import MAX_CARD_BYTES, read_card  # Pillow takes memory

            if card.size > MAX_CARD_BYTES:
                raise InputError(f"That card is larger than {MAX_CARD_BYTES // 10**6} MB.")
            persona = await asyncio.to_thread(read_card, await card.read())
        else:
            persona = await self._persona(interaction)
        if not (card or typed or add_names or remove_names):
            render = partial(command_text.persona, account_name)
            await self._relay(interaction, requests.GetSettings(), render)
            return
        names = _names_after(persona, account_name, add_names, remove_names)
        change = requests.ChangeSettings({"persona": persona.model_dump() | typed | names})
        answer = await self._actors.ask(interaction.guild_id or 0, change)
        lines = [plain(answer.text)]
        if not answer.refusal:  # shows what was kept from before, too
            lines += command_text.voice(await self._persona(interaction), account_name)
        await say(interaction, "\n".join(lines))

    @app_commands.command(description="Make it forget everything said in this server so far")
    async def forget(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.Forget(interaction.created_at.timestamp()))

    @app_commands.command(description="Have it open a topic here, now")
    async def speak(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.SpeakNow(interaction.channel_id))

    @app_commands.command(description="Have it share a post from this server's feeds here, now")
    async def share(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.SharePost(interaction.channel_id))

    @settings.autocomplete("key")
    @reset.autocomplete("key")
    async def _keys(self, _interaction: Interaction, typed: str) -> list[Choice[str]]:
        return choices(GuildSettings.model_fields, typed)

    @settings.autocomplete("value")
    async def _values(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        key = setting_key(interaction.namespace.key or "")
        guild = self._actors.guilds.summary(interaction.guild_id or 0)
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

    @mood.autocomplete("mood")
    async def _moods(self, _interaction: Interaction, typed: str) -> list[Choice[str]]:
        return choices(MOODS, typed)

    @pause.autocomplete("duration")
    async def _durations(self, _interaction: Interaction, typed: str) -> list[Choice[str]]:
        return choices(("15m", "1h", "8h", "1d", "1w"), typed)

    async def _persona(self, interaction: Interaction) -> Persona:
        answer = await self._actors.ask(interaction.guild_id or 0, requests.GetSettings())
        if answer.refusal:
            raise InputError(answer.text)
        return Persona.model_validate(command_text.view_of("persona", answer).value)


def _names_after(persona: Persona, account_name: str, add: str, remove: str) -> dict[str, Any]:
    """A name that an admin added is simply taken out. Any other has to be listed as ignored."""
    added, removed = split_names(add), split_names(remove)
    known = answered_names(persona, account_name)
    if unknown := _without(removed, [*known, *persona.ignored_names]):
        raise InputError(f"It does not answer to {unknown[0]}. Its names: {', '.join(known)}.")
    inherent = answered_names(persona.model_copy(update={"other_names": ()}), account_name)
    ignored = [name for name in inherent if not _without([name], removed)]
    return {
        "other_names": _without([*persona.other_names, *added], removed),
        "ignored_names": _without([*persona.ignored_names, *ignored], added),
    }


def _without(names: list[str], unwanted: list[str]) -> list[str]:
    keys = set(map(name_key, unwanted))
    return [name for name in names if name_key(name) not in keys]
