"""Random days in a guild, against the rules that an operator is promised."""

from datetime import datetime
from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from actors import requests
from actors.events import PresenceChanged
from models.chat.messages import Presence, Sender
from models.guild.moods import WAKING
from models.moment import DAY, HOUR, MINUTE
from models.speaking.posts import Post
from tests.world import GENERAL, GUILD, MEMBERS, SIDE, World

people = st.sampled_from(list(MEMBERS))
channels = st.sampled_from([GENERAL, SIDE])
steps = st.one_of(
    st.tuples(st.just("talk"), channels, st.integers(1, 40), st.sampled_from([1, 20, 200])),
    st.tuples(st.just("talk"), channels, st.integers(20, 60), st.just(20)),
    st.tuples(st.just("wait"), st.sampled_from([MINUTE, 20 * MINUTE, 2 * HOUR, 9 * HOUR])),
    st.tuples(st.just("ping"), channels, people),
    st.tuples(
        st.just("bots"), channels, st.sampled_from([Sender.BOT, Sender.WEBHOOK, Sender.SELF])
    ),
    st.tuples(st.just("come_online"), people),
    st.tuples(st.just("mood"), st.sampled_from([mood.name for mood in WAKING])),
    st.tuples(st.sampled_from(["restart", "publish", "slow_model"])),
)


class Day:
    def __init__(self, world):
        self.world, self.starts, self.human, self.automated = world, [world.clock.now()], [], set()

    def talk(self, channel, count, every):
        for number in range(count):
            self.human.append(self.world.post(list(MEMBERS)[number % 4], f"line {number}", channel))
            self.world.wait(every)

    def wait(self, seconds):
        self.world.wait(seconds)

    def ping(self, channel, name):
        self.human.append(self.world.ping(name, f"question {len(self.human)}", channel))

    def bots(self, channel, sender):
        for _ in range(10):
            self.automated.add(self.world.ping("dee", "Miku, beep", channel, sender=sender).id)

    def come_online(self, name):
        for online in (False, True):
            self.world.route(PresenceChanged(Presence(MEMBERS[name], online, None)))

    def mood(self, name):
        self.world.ask(requests.SetMood(name))

    def restart(self):
        self.world.restart()
        self.starts.append(self.world.clock.now())

    def publish(self):
        number = len(self.world.feeds["news"])
        self.world.feeds["news"].insert(
            0, Post(f"{number}", "", f"https://example.org/{number}", None)
        )

    def slow_model(self):
        self.world.model.holding = True
        self.talk(GENERAL, 10, 2)
        assert (
            len([r for r in self.world.model.held.values() if r.conversation.endswith("101")]) <= 1
        )
        self.world.release_model()


def time_of(event):
    return datetime.fromisoformat(event["timestamp"]).timestamp()


@settings(max_examples=60)
@given(
    st.integers(0, 1000), st.sampled_from([1, 12, 200]), st.lists(steps, min_size=10, max_size=40)
)
def test_the_restraint_rules_hold(seed, chattiness, script):
    with World(seed, chattiness=chattiness, channels=[GENERAL, SIDE], rotate_moods=True) as world:
        world.feeds["news"] = []
        world.set(feeds=["news"])
        day = Day(world)
        for name, *arguments in script:
            getattr(day, name)(*arguments)
        day.wait(DAY)
        day.talk(GENERAL, 150, 20)
        day.wait(DAY)
        joined_at_last = [
            event
            for event in world.spoken()
            if event["action"] != "reply" and time_of(event) > world.clock.now() - 2.1 * DAY
        ]

    decisions = world.events("decision", guild_id=str(GUILD))
    for decision in decisions:
        assert int(decision.get("message_id", 0)) not in day.automated
        if decision["trigger"] == "message":
            assert decision["action"] in ("none", "reply", "join_conversation")

    taken = [time_of(d) for d in decisions if d["action"] not in ("none", "reply")]
    assert all(
        later - first >= DAY - 1 for first, later in zip(taken, taken[chattiness:], strict=False)
    )
    assert all(later - first >= DAY / chattiness / 2 - 1 for first, later in pairwise(taken))

    unprompted = {int(e["sent_id"]) for e in world.spoken() if e["action"] != "reply"}
    for channel in (GENERAL, SIDE):
        own = [sent for sent in world.sent_in(channel) if sent.id in unprompted]
        talk = [message.id for message in day.human if message.channel_id == channel]
        for (index, first), (later_index, later) in combinations(enumerate(own), 2):
            between = sum(first.id < message_id < later.id for message_id in talk)
            assert between > 0
            if later.time - first.time < HOUR:
                assert later_index - index + 1 < between / 10

    # A mute bot would pass all of the above.
    pinged = {message.id for message in day.human if message.mentions_me}
    limited = {int(d["message_id"]) for d in decisions if d["reason"] == "rate_limited"}
    assert pinged - limited <= {sent.reply_to for sent in world.chat.sent}
    assert joined_at_last

    for sent in world.chat.sent:
        assert sent.id not in unprompted or all(
            not 0 < sent.time - start < 2 * MINUTE for start in day.starts
        )
    answered = [sent.reply_to for sent in world.chat.sent if sent.reply_to]
    links = [sent.text.split("\n")[-1] for sent in world.chat.sent if "https" in sent.text]
    assert len(set(answered)) == len(answered)
    assert len(set(links)) == len(links)
