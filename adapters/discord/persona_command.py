"""/guildmate persona, for the server or for one channel."""

import asyncio
from typing import Any

import discord
from discord import Interaction, app_commands

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord import settings_text
from adapters.discord.channel_commands import Channel
from adapters.discord.interactions import current_settings, guild_id_of, plain, require, say
from adapters.discord.lore_commands import lorebook_hint
from models.chat.names import answered_names, name_key
from models.errors import InputError
from models.settings.persona import Persona, split_names


def add_persona_command(group: app_commands.Group, actors: ActorSystem) -> None:
    async def current(interaction: Interaction, channel: Channel | None) -> tuple[Persona, str]:
        """The persona, and a sentence on where it applies."""
        values = await current_settings(actors, interaction)
        if channel is None:
            return Persona.model_validate(values["persona"]), "This is the server's persona."
        own = values["channel_settings"].get(str(channel.id), {}).get("persona")
        whose = "a persona of its own" if own else "the server's persona"
        return Persona.model_validate(own or values["persona"]), f"{channel.mention} has {whose}."

    @group.command(name="persona", description="Show or change the bot's name and character")
    @app_commands.describe(
        name="What the bot is called",
        text="The bot's character",
        card="A SillyTavern card, JSON or PNG",
        examples="How the bot talks, such as: hi => Go away. | thanks => Hmph. Or none",
        add_names="More names that the bot answers to, with commas between them",
        remove_names="Names that the bot should not answer to",
        channel="Only for this channel. Default: the whole server",
    )
    async def set_persona(
        interaction: Interaction,
        name: str | None = None,
        text: str | None = None,
        card: discord.Attachment | None = None,
        examples: str | None = None,
        add_names: str = "",
        remove_names: str = "",
        channel: Channel | None = None,
    ) -> None:
        persona, scope = await current(interaction, channel)
        guild = actors.guilds.summary(guild_id_of(interaction))
        account_name = guild.info.bot_name if guild else ""
        parts = {"name": name, "description": text, "examples": examples}
        typed: dict[str, Any] = {key: value for key, value in parts.items() if value}
        hint: list[str] = []
        if card is not None:
            persona, hint = await _read_card(card)
            typed = persona.model_dump() | typed
        if add_names or remove_names:
            typed |= _names_after(persona, account_name, add_names, remove_names)
        if typed:
            values = {"persona": typed}  # the actor fills in what is left out
            change = (
                requests.ChangeChannelSettings(channel.id, values)
                if channel
                else requests.ChangeSettings(values)
            )
            lines = [plain((await require(actors, interaction, change)).text)]
            persona, _ = await current(interaction, channel)  # with what was kept from before
        else:
            lines = [scope, settings_text.character(persona)]
        lines += [*settings_text.voice(persona, account_name), *hint]
        await say(interaction, "\n".join(lines))


async def _read_card(card: discord.Attachment) -> tuple[Persona, list[str]]:
    """The persona, and a line about the card's lorebook if it has one."""
    from adapters.config.cards import MAX_CARD_BYTES, read_card  # Pillow takes memory

    if card.size > MAX_CARD_BYTES:
        raise InputError(f"That card is larger than {MAX_CARD_BYTES // 10**6} MB.")
    try:
        data = await card.read()
    except discord.HTTPException:
        raise InputError("Discord did not hand the card over. Upload it again.") from None
    return await asyncio.to_thread(read_card, data), await lorebook_hint(data)


def _names_after(persona: Persona, account_name: str, add: str, remove: str) -> dict[str, Any]:
    """A name that an admin added is simply taken out. Any other has to be listed as ignored."""
    added, removed = split_names(add), split_names(remove)
    known = answered_names(persona, account_name)
    if unknown := _without(removed, [*known, *persona.ignored_names]):
        names = ", ".join(known) or "none"
        raise InputError(f"The bot does not answer to {unknown[0]}. Its names are: {names}.")
    inherent = answered_names(persona.model_copy(update={"other_names": ()}), account_name)
    ignored = [name for name in inherent if not _without([name], removed)]
    return {
        "other_names": _without([*persona.other_names, *added], removed),
        "ignored_names": _without([*persona.ignored_names, *ignored], added),
    }


def _without(names: list[str], unwanted: list[str]) -> list[str]:
    keys = set(map(name_key, unwanted))
    return [name for name in names if name_key(name) not in keys]
