"""/guildmate lore: admins add, look at and remove what the bot knows about their server."""

import asyncio
import io
from functools import partial

import discord
from discord import Interaction, app_commands
from discord.app_commands import Choice

from actors.lore_requests import ListLore, PutLore, RemoveLore, ShowLore, TryLore
from actors.requests import Answer
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import acknowledge, is_admin, plain, relay, say
from models.errors import InputError
from models.memory.lore import MAX_UPLOAD_BYTES, Kind, SourceText, source_key
from models.memory.lore_changes import described
from models.memory.passages import from_entry

_MAX_CHOICES = 25
_MAX_LISTED = 60
_ENTRY_OPTIONS = {
    "name": "What it is about, such as Movie night",
    "text": "What the bot should know",
    "keys": "Words that always bring it up, with commas between them",
    "always": "Show it to the bot for every reply, which makes replies slower",
}


class LoreCommands(app_commands.Group):
    def __init__(self, actors: ActorSystem) -> None:
        super().__init__(name="lore", description="The rules, FAQ or story that the bot knows")
        self._actors = actors
        self._relay = partial(relay, actors)
        self._one_file = asyncio.Lock()

    async def interaction_check(self, interaction: Interaction) -> bool:
        return is_admin(interaction)

    @app_commands.command(description="Type in something that the bot should know")
    @app_commands.describe(**_ENTRY_OPTIONS)
    async def add(
        self, interaction: Interaction, name: str, text: str, keys: str = "", always: bool = False
    ) -> None:
        await self._relay(interaction, PutLore(from_entry(name, text, keys, always)))

    @app_commands.command(description="Change a typed entry. What you leave out stays as it is")
    @app_commands.describe(**_ENTRY_OPTIONS | {"keys": f"{_ENTRY_OPTIONS['keys']}. Or none"})
    async def replace(
        self,
        interaction: Interaction,
        name: str,
        text: str | None = None,
        keys: str | None = None,
        always: bool | None = None,
    ) -> None:
        earlier = await self._source(interaction, name)
        if earlier.kind is not Kind.ENTRY:
            raise InputError(f'"{earlier.name}" came from a file. Upload the new version of it.')
        if keys is None:
            keys = ",".join(earlier.keys)
        elif keys.strip().lower() == "none":
            keys = ""
        always = earlier.constant if always is None else always
        entry = from_entry(earlier.name, text or earlier.text, keys, always)
        await self._relay(interaction, PutLore(entry, replace=True))

    @app_commands.command(description="Add a file. It replaces an earlier file of the same name")
    @app_commands.describe(
        file="Text, Markdown, a lorebook, or a character card with a lorebook",
        name="What to call it. Default: the file's name",
    )
    async def upload(
        self, interaction: Interaction, file: discord.Attachment, name: str | None = None
    ) -> None:
        from adapters.config.lore_files import read_lore_file  # Pillow takes memory

        if file.size > MAX_UPLOAD_BYTES:
            raise InputError(f"That file is larger than {MAX_UPLOAD_BYTES >> 20} MB.")
        await acknowledge(interaction)
        async with self._one_file:
            try:
                data = await file.read()
            except discord.HTTPException:
                raise InputError("Discord did not hand the file over. Upload it again.") from None
            source = await asyncio.to_thread(read_lore_file, name or file.filename, data)
        await self._relay(interaction, PutLore(source))

    @app_commands.command(name="list", description="List this server's entries and files")
    async def list_all(self, interaction: Interaction) -> None:
        await self._relay(interaction, ListLore(), _listing)

    @app_commands.command(description="Show an entry, or get a file back")
    @app_commands.describe(name="Which entry or file")
    async def show(self, interaction: Interaction, name: str) -> None:
        source = await self._source(interaction, name)
        if source.kind is not Kind.ENTRY:
            if len(data := source.text.encode()) > interaction.filesize_limit:
                raise InputError("That file is too large for Discord. The bot's panel has it.")
            file = discord.File(io.BytesIO(data), source.file_name)
            await interaction.followup.send(plain(source.name), file=file, ephemeral=True)
            return
        lines = [source.name, source.text]
        lines += [f"Keys: {', '.join(source.keys)}"] if source.keys else []
        lines += ["The bot is shown this for every reply."] if source.constant else []
        await say(interaction, plain("\n".join(lines)))

    @app_commands.command(description="Delete an entry or a file")
    @app_commands.describe(name="Which entry or file")
    async def remove(self, interaction: Interaction, name: str) -> None:
        await self._relay(interaction, RemoveLore(name))

    @app_commands.command(name="try", description="See which lore a question would bring up")
    @app_commands.describe(question="As a member might ask it")
    async def try_out(self, interaction: Interaction, question: str) -> None:
        await self._relay(interaction, TryLore(question), _recalled)

    @replace.autocomplete("name")
    @show.autocomplete("name")
    @remove.autocomplete("name")
    async def _names(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        if not is_admin(interaction):
            return []
        answer = await self._actors.ask(interaction.guild_id or 0, ListLore())
        names = [source.name for source in answer.lore.sources] if answer.lore else []
        matching = [name for name in names if source_key(typed) in source_key(name)]
        return [Choice(name=name, value=name) for name in matching[:_MAX_CHOICES]]

    async def _source(self, interaction: Interaction, name: str) -> SourceText:
        await acknowledge(interaction)
        answer = await self._actors.ask(interaction.guild_id or 0, ShowLore(name))
        if not (answer.lore and answer.lore.shown):
            raise InputError(answer.text)
        return answer.lore.shown


async def lorebook_hint(card: bytes) -> list[str]:
    """The lines to add to the answer for a card that has just become the persona."""
    from adapters.config.lorebooks import has_lorebook  # Pillow takes memory

    if not await asyncio.to_thread(has_lorebook, card):
        return []
    return ["This card also has a lorebook. To add it, give the card to `/guildmate lore upload`."]


def _listing(answer: Answer) -> str:
    sources = answer.lore.sources if answer.lore else ()
    lines = [plain(answer.text), *(f"- {plain(described(each))}" for each in sources[:_MAX_LISTED])]
    if not sources:
        lines.append("Add some with `/guildmate lore add` or `/guildmate lore upload`.")
    if (more := len(sources) - _MAX_LISTED) > 0:
        lines.append(f"There are {more:,} more. Start typing a name in `/guildmate lore show`.")
    return "\n".join(lines)


def _recalled(answer: Answer) -> str:
    recalled = answer.lore.recalled if answer.lore else ()
    return "\n".join([plain(answer.text), *(f"- {plain(passage)}" for passage in recalled)])
