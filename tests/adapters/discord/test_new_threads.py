"""A silence takes hours, so the messages come off the wire into actors on a virtual clock."""

import time
from dataclasses import replace

from actors import events
from adapters.discord.translation import chat_message
from models.moment import DAY, HOUR
from tests.standin import StandIn
from tests.standin.bare_client import BareClient
from tests.world import FORUM, World


def test_a_new_forum_post_does_not_end_a_silence():
    with StandIn() as standin:
        guild = standin.add_guild()
        ana, forum = guild.add_member("ana"), guild.add_forum("help")
        with BareClient().running(standin) as client:
            client.next("ready")
            forum.add_thread("flat bread").post(ana, "my bread is flat")
            first = chat_message(client.next("message"), 0, client.user)
    assert first.parent_id == forum.id

    with World(start=time.time() - DAY, chattiness=12, channels=[FORUM]) as world:
        world.wait(DAY)
        world.route(events.MessagePosted(replace(first, parent_id=FORUM)))
        assert world.events("decision", message_id=str(first.id), action="none")
        world.wait(20 * HOUR)
        world.post("ben", "anyone still here?", first.channel_id, parent_id=FORUM)
        assert len(world.spoken(reason="break_silence")) == 1
