"""What the bot does not let on about a member, and does not hold on to."""

import asyncio
import gc
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

from actors import events, requests
from actors.guild.stats import Stats
from adapters.discord.direct_messages import DirectMessages
from adapters.discord.translation import CHAT_TYPES
from models.moment import DAY, HOUR, MINUTE
from tests.world import GENERAL, World


def test_why_does_not_tell_anyone_that_a_member_spoke_of_suicide():
    with World(chattiness=200) as world:
        world.wait(HOUR)
        world.post("ana", "i want to kill myself")
        for number in range(30):
            told = world.ask(requests.Why(GENERAL)).text
            assert not any(word in told for word in ("suicide", "danger", "too serious")), told
            world.post(("ben", "cai")[number % 2], f"good news everyone, I passed exam {number}!")
            world.wait(MINUTE / 4)
        assert len(world.events("decision", reason="danger")) > 1


def test_the_counts_hold_no_members_id():
    with World() as world:
        asked = replace(world.earlier("ana", "hello", mentions_me=True), author_id=987654321987)
        world.route(events.MessagePosted(asked))
        held = repr([vars(each) for each in gc.get_objects() if type(each) is Stats])
        assert f"({world.chat.sent[0].id}, " in held or f"{world.chat.sent[0].id}: " in held
        assert "987654321987" not in held


def test_who_was_told_that_dms_are_off_is_forgotten_after_a_day_with_no_further_dm():
    author = SimpleNamespace(id=987654321987, bot=False, system=False)
    message = Mock(author=author, type=next(iter(CHAT_TYPES)))

    async def is_known_after_each(world, waits):
        asyncio.get_running_loop().time = world.clock.now
        direct = DirectMessages(False, world.guilds, world.ports, Mock(), Mock(), world.clock)
        direct.on_message(message)
        known = []
        for seconds in waits:
            world.wait(seconds)
            await asyncio.sleep(0)
            await asyncio.sleep(0)  # the timers that are due run behind this task
            known.append(str(author.id) in repr(vars(direct._notices)))
        return known

    with World() as world:
        assert asyncio.run(is_known_after_each(world, [DAY - MINUTE, 2 * MINUTE])) == [True, False]
