import discord
import pytest
from discord import app_commands

from tests.standin import Upload, interactions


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
        ("Saved", True),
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
