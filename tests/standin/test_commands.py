import discord
import pytest
from discord import app_commands

from tests.standin import Upload, interactions
from tests.standin.components import check_components
from tests.standin.errors import ApiError


@pytest.fixture(autouse=True)
def commands(client):
    group = app_commands.Group(name="tea", description="Tea things")
    pot = app_commands.Group(name="pot", description="The pot", parent=group)

    @pot.command(description="Fills it")
    async def fill(
        interaction: discord.Interaction,
        cups: app_commands.Range[int, 1, 6],
        channel: discord.TextChannel,
        kind: str = "green",
    ):
        admin = interaction.permissions.manage_guild
        await interaction.response.send_message(f"{cups} {kind} {channel.name} {admin}")

    @fill.autocomplete("kind")
    async def kinds(interaction, typed: str):
        return [app_commands.Choice(name=f"{typed}long", value="o")]

    @group.command(description="Reads a recipe")
    async def recipe(interaction: discord.Interaction, file: discord.Attachment):
        await interaction.response.defer(ephemeral=True)
        await interaction.followup.send((await file.read()).decode())
        await interaction.edit_original_response(embed=discord.Embed(title="Saved"))
        await interaction.followup.send("for all to see")

    @client.tree.context_menu(name="Quote")
    async def quote(interaction: discord.Interaction, message: discord.Message):
        await interaction.response.send_message(message.content, ephemeral=True)

    client.tree.add_command(group)
    client.do(client.tree.sync())


def test_a_subcommand_gets_typed_options_and_the_members_permissions(standin, guild, ana):
    admin, general = guild.add_member("bo", admin=True), guild.general
    for member, expected in ((ana, "2 green general False"), (admin, "2 green general True")):
        answer = standin.slash(member, general, "tea pot fill", cups=2, channel=general)
        assert (answer.wait_answer().text, answer.wait_answer().ephemeral) == (expected, False)


@pytest.mark.parametrize(
    ("path", "options", "complaint"),
    [
        ("coffee", {}, "registered no 'coffee'"),
        ("tea pot", {}, "needs a subcommand"),
        ("tea recipe", {}, "needs file"),
        ("tea pot fill", {"cups": 7, "channel": None}, "outside"),
        ("tea pot fill", {"cups": "2", "channel": None}, "wrong type"),
    ],
)
def test_what_a_discord_client_would_not_send_is_refused(standin, ana, path, options, complaint):
    with pytest.raises(AssertionError, match=complaint):
        standin.slash(ana, ana.guild.general, path, **options)


def test_a_deferred_command_reads_an_attachment_and_follows_up(standin, guild, ana):
    used = standin.slash(ana, guild.general, "/tea recipe", file=Upload("chai.txt", b"cardamom"))
    used.wait_answer("for all")
    assert used.deferred
    assert [(each.text, each.ephemeral) for each in used.answers] == [
        ("cardamom", True),
        ("cardamom\nSaved", True),  # an edit keeps what it leaves out
        ("for all to see", False),
    ]


def test_autocomplete_and_context_menus_are_answered(standin, guild, ana):
    choices = standin.autocomplete(ana, guild.general, "tea pot fill", "kind", "oo")
    assert choices == [("oolong", "o")]
    answer = standin.context_menu(ana, "Quote", guild.general.post(ana, "steep")).wait_answer()
    assert (answer.text, answer.ephemeral) == ("steep", True)


def test_a_late_answer_fails_both_the_wait_and_the_bots_request(standin, guild, ana, monkeypatch):
    monkeypatch.setattr(interactions, "DEADLINE_SECONDS", 0.05)
    hold = standin.faults.hold("callback")
    used = standin.context_menu(ana, "Quote", guild.general.post(ana, "steep"))
    with pytest.raises(AssertionError, match="deadline"):
        used.wait_answer()
    hold.release()
    assert standin.requests.wait(route="callback").code == 10062


def test_a_button_opens_a_form_whose_text_updates_the_message(standin, guild, ana, client):
    class Order(discord.ui.Modal, title="Order"):
        tea = discord.ui.Label(text="Tea", component=discord.ui.TextInput(default="green"))

        async def on_submit(self, interaction):
            await interaction.response.edit_message(content=self.tea.component.value, view=None)

    class Counter(discord.ui.View):
        @discord.ui.button(label="Order")
        async def order(self, interaction, _button):
            await interaction.response.send_modal(Order())

    @client.tree.command(description="Opens the counter")
    async def counter(interaction: discord.Interaction):
        await interaction.response.send_message("Yes?", view=Counter(), ephemeral=True)
        client.dispatch("menu_shown")

    client.do(client.tree.sync())
    menu = standin.slash(ana, None, "counter").wait_answer()
    client.next("menu_shown")
    order = menu.click("Order")
    assert order.wait_form()[0]["value"] == "green"
    updated = order.submit("oolong").wait_answer()
    assert (updated.text, updated.labels, updated.reply) == ("oolong", [], menu.reply)


def _menu(count, label="tea"):
    options = [{"label": label, "value": str(number)} for number in range(count)]
    return {"components": [{"type": 3, "custom_id": "menu", "options": options}]}


@pytest.mark.parametrize("rows", [[_menu(26)], [_menu(1, "x" * 101)], [_menu(1)] * 2, [{}] * 6])
def test_components_past_discords_limits_are_refused(rows):
    check_components({"components": [_menu(25, "x" * 100)]})
    with pytest.raises(ApiError):
        check_components({"components": rows})
