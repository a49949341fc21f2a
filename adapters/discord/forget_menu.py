"""/guildmate forget: says what will be deleted, and asks first."""

from discord import ButtonStyle, Interaction

from actors.note_requests import PreviewForget
from actors.requests import Forget
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import ask, plain, require
from adapters.discord.menus import Click, Screen, button

# Forgetting works even while the server's actor is down, when nothing can be counted.
_UNCOUNTED = (
    "This deletes every message that the bot remembers from this server, and all members' notes."
)


class ForgetMenu:
    command, for_admins = "guildmate forget", True

    def __init__(self, actors: ActorSystem) -> None:
        self._actors = actors

    async def question(self, interaction: Interaction) -> Screen:
        preview = await ask(self._actors, interaction, PreviewForget())
        text = _UNCOUNTED if preview.refusal else plain(preview.text)
        buttons = [button("Forget it all", "yes", ButtonStyle.danger), button("Cancel", "no")]
        return Screen(f"{text}\n**Go ahead?**", [buttons])

    async def on_click(self, click: Click) -> Screen:
        if click.action != "yes":
            return Screen("Nothing was deleted.")
        forget = Forget(click.interaction.created_at.timestamp())
        return Screen(plain((await require(self._actors, click.interaction, forget)).text))
