"""What a plain client hears from the stand-in, as the actors are told it."""

from dataclasses import replace

import pytest

from actors.events import ReactionChanged
from adapters.discord import translation
from models.chat.messages import ChannelInfo
from tests.standin import StandIn
from tests.standin.bare_client import BareClient


@pytest.fixture
def guild():
    with StandIn() as standin:
        yield standin.add_guild()


@pytest.fixture
def client(guild):
    with BareClient().running(guild.world) as client:
        client.next("ready")
        yield client


def test_a_channel_is_public_only_if_nobody_is_kept_out_and_names_what_the_bot_lacks(guild, client):
    role, ana = guild.add_role("new"), guild.add_member("ana")
    staff, gated, barred, mute, hidden = map(guild.add_channel, "abcde")
    voice, forum = guild.add_voice_channel("f"), guild.add_forum("g")
    staff.allow("view_channel")
    staff.deny("view_channel", target=guild.everyone)
    gated.deny("view_channel", target=role)
    barred.deny("view_channel", target=ana)
    mute.deny("send_messages", target=guild.everyone)
    hidden.deny("view_channel")
    voice.deny("connect", target=guild.everyone)
    forum.deny("send_messages_in_threads", "add_reactions")
    guild.general.post(ana, "that was all")
    channels = translation.guild_info(client.next("message").guild).channels
    assert channels == {
        guild.general.id: ChannelInfo("general"),
        staff.id: ChannelInfo("a", public=False),
        gated.id: ChannelInfo("b", public=False),
        barred.id: ChannelInfo("c", public=False),
        mute.id: ChannelInfo("d", lacking=("Send Messages",)),
        hidden.id: ChannelInfo("hidden-channel", False, False, False, ("View Channel",)),
        voice.id: ChannelInfo("f", public=False, lacking=("Connect",)),
        forum.id: ChannelInfo("g", True, lacking=("Add Reactions", "Send Messages in Threads")),
    }


def test_a_message_has_its_authors_nickname_and_roles_and_knows_a_private_thread(guild, client):
    role, ana = guild.add_role("bakers"), guild.add_member("ana", nick="Annie")
    ana.give(role)
    for private in (False, True):
        guild.general.add_thread("aside", private=private).post(ana, "hello")
        message = translation.chat_message(client.next("message"), 0, client.user)
        assert (message.author, message.role_ids) == ("Annie", (role.id,))
        assert message.in_private_thread is private


def test_a_reaction_tells_whose_message_it_is_and_who_may_delete_there(guild, client):
    def heard(event="raw_reaction_add"):
        return translation.reaction(client.next(event), client.get_guild(guild.id), guild.me.id)

    role, ana, ben = guild.add_role("mods"), guild.add_member("ana"), guild.add_member("ben")
    ben.give(role)
    guild.general.allow("manage_messages", target=role)
    thread, cat = guild.general.add_thread("aside"), guild.add_emoji("cat")
    own, anas = thread.post(guild.me, "mine"), guild.general.post(ana, "hers")
    own.react(ben, "❌")
    in_thread = ReactionChanged(thread.id, own.id, ben.id, "❌", parent_id=guild.general.id)
    assert heard() == replace(
        in_thread, on_own_message=True, by_moderator=True, role_ids=(role.id,)
    )
    own.unreact(ben, "❌")
    assert heard("raw_reaction_remove") == replace(in_thread, added=False)
    anas.react(ana, f"cat:{cat.id}")
    assert heard() == ReactionChanged(guild.general.id, anas.id, ana.id, f"cat:{cat.id}")
    for bot in (guild.me, guild.add_member("helper", bot=True)):
        own.react(bot, "👍")
        assert heard() is None
