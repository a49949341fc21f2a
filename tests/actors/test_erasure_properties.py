"""Random orders of posts, edits, deletions, opt-outs, restarts and results."""

import itertools
import re
from collections import Counter
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from actors import requests
from models.moment import MINUTE
from tests.world import GENERAL, MEMBERS, SIDE, World

MARK = re.compile(r"mark\d+x")
people, which = st.sampled_from(["ana", "ben", "cai"]), st.integers(0, 5)
channels = st.sampled_from([GENERAL, GENERAL, GENERAL, SIDE])
steps = st.one_of(
    st.tuples(st.just("post"), people, channels, st.booleans(), st.none() | which),
    st.tuples(st.just("post"), people, channels, st.just(True), st.none()),
    st.tuples(st.sampled_from(["edit", "delete"]), which),
    st.tuples(st.sampled_from(["opt_out", "opt_in"]), people),
    st.tuples(st.sampled_from(["forget", "restart", "react", "speak"])),
    st.tuples(st.sampled_from(["finish_reading", "finish_reply", "answer_call"]), which),
    st.tuples(st.sampled_from(["finish_readings", "answer_calls", "carry_out_calls"])),
    st.tuples(st.just("wait"), st.sampled_from([1, 15, 70])),
)


class Scenario:
    """Each message has a mark of its own, and the model repeats the mark that it answers."""

    def __init__(self, world):
        self.world, self.marks = world, (f"mark{n}x" for n in itertools.count())
        self.live, self.erased, self.out, self.commands = [], set(), set(), []
        self.seen = Counter()
        world.model.holding = world.reader.holding = True
        world.chat.holding = {"read", "send", "react"}

    def post(self, name, channel, mention, quoted):
        here = [each for each in self.live if each.channel_id == channel]
        quoted = replace(here[-1 - quoted % len(here)], quoted=None) if here and quoted else None
        text = next(self.marks)
        self.erased |= {text} if name in self.out else set()
        self.live.append(self.world.post(name, text, channel, mentions_me=mention, quoted=quoted))

    def edit(self, back):
        if old := self.take(back):
            text = next(self.marks)
            self.erased |= {text} if old.text in self.erased else set()
            self.erased.add(old.text)
            self.live.append(replace(old, text=text))
            self.world.edit(old, text)

    def delete(self, back):
        if old := self.take(back):
            self.erased.add(old.text)
            self.world.delete(old)

    def take(self, back):
        return self.live.pop(-1 - back % len(self.live)) if self.live else None

    def opt_out(self, name):
        self.out.add(name)
        self.erased |= {each.text for each in self.live if each.author == name}
        self.command(requests.SetOptOut(MEMBERS[name], True))

    def opt_in(self, name):
        self.out.discard(name)
        self.command(requests.SetOptOut(MEMBERS[name], False))

    def forget(self):
        self.erased |= {each.text for each in self.live}
        self.command(requests.Forget())

    def react(self):
        self.command(requests.React())

    def speak(self):
        self.command(requests.SpeakNow())

    def command(self, request):
        self.commands.append([])
        self.world.route(requests.Ask(request, self.commands[-1].append))

    def restart(self):
        self.world.restart()

    def wait(self, seconds):
        self.world.wait(seconds)

    def finish_reading(self, index):
        if held := list(self.world.reader.held):
            self.world.reader.finish(held[index % len(held)])

    def finish_readings(self):
        for job_id in list(self.world.reader.held):
            self.world.reader.finish(job_id)

    def finish_reply(self, index):
        if held := list(self.world.model.held.items()):
            job_id, request = held[index % len(held)]
            answered = request.history[-1].text if request.history else ""
            self.world.model.replies.append(f"Reply{len(self.world.model.requests)} {answered}")
            self.world.model.finish(job_id)

    def answer_call(self, index):
        if held := self.world.chat.held:
            self.world.chat.answer(held[index % len(held)])

    def answer_calls(self):
        for call in list(self.world.chat.held):
            self.world.chat.answer(call)

    def carry_out_calls(self):
        for call in self.world.chat.held:
            call.carry_out()

    def run(self, name, *arguments):
        getattr(self, name)(*arguments)
        world = self.world
        world.runtime.settle()
        world.wait(0.01)
        for record in (world.reader.requests, world.model.requests, world.chat.sent):
            for entry in record[self.seen[id(record)] :]:
                assert not self.erased & set(MARK.findall(repr(entry))), entry
            self.seen[id(record)] = len(record)
        texts = {each.id: each.text for each in self.live}
        for message_id, _ in world.chat.reactions[self.seen["reactions"] :]:
            assert texts[message_id] not in self.erased
        self.seen["reactions"] = len(world.chat.reactions)

    def drain(self):
        for _ in range(30):
            for step in (("finish_readings",), ("answer_calls",), ("finish_reply", 0)):
                self.run(*step)


@settings(max_examples=300)
@given(st.lists(steps, min_size=15, max_size=60))
def test_nothing_erased_is_used_every_command_is_answered_and_nothing_is_posted_twice(script):
    with World(reaction_probability=1, replies_per_minute=60) as world:
        scenario = Scenario(world)
        for step in script:
            scenario.run(*step)
        scenario.drain()
        scenario.run("wait", 5 * MINUTE)
        assert [len(answers) for answers in scenario.commands] == [1] * len(scenario.commands)
        assert world.chat.typing_in == set()
        answered = [sent.reply_to for sent in world.chat.sent if sent.reply_to]
        reacted = [message_id for message_id, _ in world.chat.reactions]
        assert (len(set(answered)), len(set(reacted))) == (len(answered), len(reacted))

        scenario.run("wait", 10 * MINUTE)
        scenario.run("post", "dee", GENERAL, True, None)
        scenario.drain()
        assert world.chat.sent[-1].reply_to == scenario.live[-1].id  # it has not just gone mute
