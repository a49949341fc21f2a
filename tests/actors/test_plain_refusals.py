"""What a member is shown when the bot will not do what they asked."""

from actors import requests
from actors.note_requests import Remember
from tests.world import GENERAL, MEMBERS, World


def test_a_member_who_opted_out_is_told_so_in_words_for_them(world):
    ana = MEMBERS["ana"]
    world.ask(requests.SetOptOut(ana, True))
    for request in (Remember(ana, "I keep bees", GENERAL), requests.CatchUp(ana, GENERAL)):
        assert world.ask(request).text.startswith("You have opted out")


def test_a_talk_only_channel_gets_no_shrug():
    with World(talk_only_channels=[GENERAL]) as world:
        world.model.replies = [""] * 6
        world.ping("ana", "what is a good soup?")
        world.ping("ben", "which film should we see?")
        assert len(world.events("message.failed", reason="junk")) == 2
        assert world.chat.reactions == []
