"""Random orders of posts, notes, lore, edits, deletions, opt-outs, restarts and results."""

import itertools
import re
from collections import Counter
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from actors import lore_requests, note_requests, requests
from models.memory.passages import from_entry
from models.moment import MINUTE
from models.pictures.picture import Picture
from tests.actors.test_pictures import ScriptedVision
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
# Something is kept, asked about and erased, with each part of the work done or still held.
pair = st.sampled_from(["ana", "ana", "ana", "ben"])
progress = st.sampled_from([("let_it_finish",), ("let_it_start_writing",), ("finish_readings",)])
keeping = st.tuples(st.sampled_from(["tell", "remember", "show_picture"]), pair)
asking = st.tuples(st.sampled_from(["ask_about_note", "ask_about_note", "catch_up"]), pair)
erasing = st.one_of(
    st.tuples(st.sampled_from(["edit", "delete"]), st.integers(0, 2)),
    st.tuples(st.sampled_from(["opt_out", "delete_notes"]), pair),
    st.tuples(st.sampled_from(["forget", "remove_lore"])),
)
rounds = st.tuples(
    st.tuples(st.just("opt_in"), pair),
    *(keeping | st.just(("add_lore",)), progress, asking, progress),
    *(erasing, steps, asking, progress),
)


class Scenario:
    """Each message has a mark of its own, and the model repeats the mark that it answers.

    So has each note, passage of lore and picture. The model repeats all but lore.
    """

    def __init__(self, world):
        self.world, self.marks = world, (f"mark{n}x" for n in itertools.count())
        self.live, self.erased, self.out, self.commands = [], set(), set(), []
        self.seen = Counter()
        self.owners, self.by_command, self.lore, self.pictured = {}, {}, [], {}
        world.model.holding = world.reader.holding = world.vision.holding = True
        world.chat.holding = {"read", "send", "react"}

    def post(self, name, channel, mention, quoted):
        here = [each for each in self.live if each.channel_id == channel]
        quoted = replace(here[-1 - quoted % len(here)], quoted=None) if here and quoted else None
        text = next(self.marks)
        self.erased |= {text} if name in self.out else set()
        self.live.append(self.world.post(name, text, channel, mentions_me=mention, quoted=quoted))

    def say(self, name, words, **fields):
        mark = next(self.marks)
        self.erased |= {mark} if name in self.out else set()
        self.live.append(self.world.ping(name, words.format(mark), **fields))
        return mark

    def tell(self, name):
        self.owners[self.say(name, "remember my secret is {}")] = name

    def ask_about_note(self, name):
        self.say(name, "what is my secret {}?")

    def show_picture(self, name):
        mark = next(self.marks)
        self.world.chat.files[mark] = mark.encode()
        self.say(name, "{}", pictures=(Picture(mark),), extras="[picture: you can't see it]")
        self.pictured[self.live[-1].id] = mark
        self.erased |= {mark} if name in self.out else set()

    def remember(self, name):
        mark = next(self.marks)
        self.owners[mark] = self.by_command[mark] = name
        self.command(note_requests.Remember(MEMBERS[name], f"my secret is {mark}", GENERAL))

    def delete_notes(self, name):
        self.erase_notes_of(name)
        self.command(note_requests.DeleteNotes(MEMBERS[name], None))

    def erase_notes_of(self, *names):
        self.erased |= {mark for mark, owner in self.by_command.items() if owner in names}

    def add_lore(self):
        self.lore.append(mark := next(self.marks))
        self.command(lore_requests.PutLore(from_entry(f"Secret {mark}", "A secret.")))

    def remove_lore(self):
        if self.lore:
            self.erased.add(mark := self.lore.pop())
            self.command(lore_requests.RemoveLore(f"Secret {mark}"))

    def catch_up(self, name):
        self.command(requests.CatchUp(MEMBERS[name], GENERAL))

    def marks_of(self, *messages):
        whole = (f"{each.text} {self.pictured.get(each.id)}" for each in messages)
        return set(MARK.findall(" ".join(whole)))

    def edit(self, back):
        if old := self.take(back):
            text, (mark,) = next(self.marks), MARK.findall(old.text)
            self.erased |= {text} if mark in self.erased else set()
            self.erased.add(mark)
            self.live.append(replace(old, text=text))
            self.world.edit(old, text)

    def delete(self, back):
        if old := self.take(back):
            self.erased |= self.marks_of(old)
            self.world.delete(old)

    def take(self, back):
        return self.live.pop(-1 - back % len(self.live)) if self.live else None

    def opt_out(self, name):
        self.out.add(name)
        self.erased |= self.marks_of(*(each for each in self.live if each.author == name))
        self.erase_notes_of(name)
        self.command(requests.SetOptOut(MEMBERS[name], True))

    def opt_in(self, name):
        self.out.discard(name)
        self.command(requests.SetOptOut(MEMBERS[name], False))

    def forget(self):
        self.erased |= self.marks_of(*self.live)
        self.erase_notes_of(*MEMBERS)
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

    def finish_looking(self):
        for job_id in list(self.world.vision.held):
            self.world.vision.finish(job_id)

    def finish_reply(self, index):
        if held := list(self.world.model.held.items()):
            job_id, request = held[index % len(held)]
            answered = request.history[-1].text if request.history else ""
            notes = [mark for mark in MARK.findall(request.note) if mark in self.owners]
            answered = " ".join([*MARK.findall(answered), *notes])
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
        for request in world.model.prompts[self.seen["prompts"] :]:
            owners = {self.owners.get(mark) for mark in MARK.findall(request.note)} - {None}
            assert owners <= {line.speaker for line in request.history[-1:]}
        self.seen["prompts"] = len(world.model.prompts)
        asked = world.reader.requests, world.model.requests, world.vision.requests
        for record in (*asked, world.chat.sent):
            for entry in record[self.seen[id(record)] :]:
                assert not self.erased & set(MARK.findall(repr(entry))), entry
            self.seen[id(record)] = len(record)
        texts = {each.id: each.text for each in self.live}
        for message_id, _ in world.chat.reactions[self.seen["reactions"] :]:
            assert self.erased.isdisjoint(MARK.findall(texts[message_id]))
        self.seen["reactions"] = len(world.chat.reactions)

    def let_it_start_writing(self):
        for step in ("finish_readings", "answer_calls", "finish_looking") * 3:
            self.run(step)

    def let_it_finish(self):
        for _ in range(3):
            self.let_it_start_writing()
            self.run("finish_reply", 0)
        self.run("answer_calls")

    def drain(self):
        for _ in range(10):
            self.let_it_finish()


@settings(max_examples=300)
@given(st.lists(steps, min_size=15, max_size=60))
def test_nothing_erased_is_used_every_command_is_answered_and_nothing_is_posted_twice(script):
    play(script)


@settings(max_examples=150)
@given(st.lists(rounds, min_size=2, max_size=4))
def test_the_same_holds_for_notes_lore_and_pictures_and_no_note_crosses_members(script):
    play(itertools.chain(*script))


def play(script):
    settings = {"reaction_probability": 1, "replies_per_minute": 60, "pictures": True}
    with World(vision=ScriptedVision(), **settings) as world:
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
