"""Private answers with buttons, drop-down lists and forms.

All that a click needs is in the id of what was clicked. So an open menu takes no memory, works
across a restart, and can say that it has timed out however late the click comes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import discord
from discord import ui

from adapters.discord.interactions import NOT_ADMIN, acknowledge, is_admin, report_error, say
from models.moment import MINUTE

OPEN_FOR = 15 * MINUTE

Control = ui.Button[ui.View] | ui.Select[ui.View] | ui.ChannelSelect[ui.View]


@dataclass(frozen=True, slots=True)
class Screen:
    text: str
    rows: Sequence[Sequence[Control]] = ()  # each control's `custom_id` comes from `action`


@dataclass(frozen=True, slots=True)
class Form:
    """One box to type in. It can only be the first response to a click."""

    action: str
    title: str
    label: str
    max_length: int
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Click:
    interaction: discord.Interaction
    action: str
    arguments: Sequence[str]
    values: Sequence[str]  # what was chosen from a list, or typed in a form


class Menu(Protocol):
    command: str  # that opens it
    for_admins: bool

    async def on_click(self, click: Click) -> Screen | Form | None: ...


def action(name: str, *arguments: object) -> str:
    return ":".join(map(str, (name, *arguments)))


def button(
    label: str,
    custom_id: str,
    style: discord.ButtonStyle = discord.ButtonStyle.secondary,
    disabled: bool = False,
) -> Control:
    return ui.Button(label=label, custom_id=custom_id, style=style, disabled=disabled)


async def show(menu: Menu, interaction: discord.Interaction, screen: Screen) -> None:
    """Answers a command, or replaces the screen that was clicked."""
    await acknowledge(interaction)
    view = ui.View()
    for row, controls in enumerate(screen.rows):
        for control in controls:
            control.row, control.custom_id = row, _full_id(menu, interaction, control.custom_id)
            view.add_item(control)
    view.stop()  # or discord.py would keep it, and wait for its clicks
    if interaction.message is None:
        await interaction.followup.send(
            screen.text, view=view, ephemeral=True, suppress_embeds=True
        )
    else:
        await interaction.edit_original_response(content=screen.text, view=view)


def listen(client: discord.Client, menus: Iterable[Menu]) -> None:
    by_command = {menu.command: menu for menu in menus}

    @client.event
    async def on_interaction(interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        command, *parts = data.get("custom_id", "").split(":")
        if menu := by_command.get(command):
            shown_at, name, *arguments = parts
            typed = [label["component"]["value"] for label in data.get("components", ())]
            click = Click(interaction, name, arguments, data.get("values", typed))
            try:
                await _answer(menu, click, int(shown_at))
            except Exception as error:
                await report_error(interaction, error)


async def _answer(menu: Menu, click: Click, shown_at: int) -> None:
    interaction = click.interaction
    if menu.for_admins and not is_admin(interaction):
        await say(interaction, NOT_ADMIN)
        return
    is_old = interaction.created_at.timestamp() - shown_at > OPEN_FOR
    # What a member has typed into a form is not thrown away for being slow.
    if is_old and interaction.type is discord.InteractionType.component:
        text = f"This menu has timed out, so that click did nothing. Run /{menu.command} again."
        await show(menu, interaction, Screen(text))
        return
    match await menu.on_click(click):
        case Screen() as screen:
            await show(menu, interaction, screen)
        case Form() as form:
            await _open(menu, interaction, form)


async def _open(menu: Menu, interaction: discord.Interaction, form: Form) -> None:
    modal = ui.Modal(title=form.title, custom_id=_full_id(menu, interaction, form.action))
    style = discord.TextStyle.paragraph if form.max_length > 100 else discord.TextStyle.short
    box = ui.TextInput[ui.Modal](style=style, default=form.text, max_length=form.max_length)
    modal.add_item(ui.Label(text=form.label, component=box))
    modal.stop()
    await interaction.response.send_modal(modal)


def _full_id(menu: Menu, interaction: discord.Interaction, custom_id: str | None) -> str:
    return action(menu.command, int(interaction.created_at.timestamp()), custom_id)
