"""Deleted, edited, opted-out and forgotten text, wherever it may be when that happens."""

from dataclasses import replace

import pytest

from actors import events, requests
from actors.guild.intake import MAX_RESTARTS_AFTER_EDITS
from actors.guild.replies import MAX_RESTARTS_WITH_CONTEXT
from actors.supervisor import PARK_AFTER_CRASHES
from models.chat.messages import ChannelInfo, Sender
from models.moment import DAY, HOUR, MINUTE
from tests.fakes import reading
from tests.world import GENERAL, GUILD, MEMBERS, SIDE


def opt(world, name, out=True):
    world.wait(1)
    answer = world.ask(requests.SetOptOut(MEMBERS[name], out))
    world.wait(1)
    return answer


def forget(world):
    world.wait(1)
    world.ask(requests.Forget())
    world.wait(1)


ERASURES = {
    "deleted": lambda world, message: world.delete(message),
    "edited": lambda world, message: world.edit(message, "never mind"),
    "opted out": lambda world, message: opt(world, message.author),
}
each_erasure = pytest.mark.parametrize("erase", ERASURES.values(), ids=ERASURES)


def shown(world, since=0):
    return repr(world.model.prompts[since:])


@each_erasure
@pytest.mark.parametrize("queued", [False, True])
def test_a_reply_starts_again_without_a_line_that_is_erased(world, erase, queued):
    secret = world.post("ben", "my cat is Zorblax")
    world.model.holding = True
    if queued:
        world.model.reply_slots = 1
        world.restart()
        world.ping("cai", "first in line", SIDE)
    question = world.ping("ana", "what do you think?")
    before = len(world.model.prompts)
    erase(world, secret)
    assert "Zorblax" not in repr(world.model.held)
    world.release_model()
    assert "Zorblax" not in shown(world, before)
    assert [sent.reply_to for sent in world.sent_in()] == [question.id]


@each_erasure
def test_a_written_reply_that_has_not_left_is_called_back_and_written_again(world, erase):
    secret = world.post("ben", "my cat is Zorblax")
    world.chat.holding = {"send"}
    world.model.replies += ["Zorblax is a fine name.", "No idea."]
    world.ping("ana", "what do you think?")
    erase(world, secret)
    world.release_chat()
    assert [sent.text for sent in world.chat.sent] == ["No idea."]


@each_erasure
def test_a_reply_that_had_already_left_is_not_remembered(world, erase):
    secret = world.post("ben", "my cat is Zorblax")
    world.chat.holding = {"send"}
    world.model.replies.append("Zorblax is a fine name.")
    world.ping("ana", "what do you think?")
    world.chat.held[0].carry_out()
    erase(world, secret)
    world.release_chat()
    world.ping("cai", "what was that?", quoted=world.chat.messages[world.chat.sent[0].id])
    assert len(world.chat.sent) == 2
    assert "Zorblax" not in shown(world, -1)


@each_erasure
def test_the_models_cache_is_dropped_even_for_a_line_that_has_scrolled_away(world, erase):
    secret = world.post("ben", "my cat is Zorblax")
    world.ping("ana", "hello")
    for number in range(100):
        world.post("cai", f"line {number}")
    erase(world, secret)
    assert world.model.forgotten == [world.model.prompts[0].conversation]


def test_an_update_that_changes_no_word_changes_nothing(world):
    line = world.post("ben", "look at this link")
    world.model.holding = True
    question = world.ping("ana", "what do you think?")
    for message in (line, question):
        world.edit(message, message.text)
    assert (len(world.model.prompts), world.model.forgotten) == (1, [])


@each_erasure
def test_a_message_erased_while_history_is_fetched_reaches_no_model(world, erase):
    secret = world.earlier("ben", "my cat is Zorblax")
    world.chat.holding = {"read"}
    world.ping("ana", "hello")
    world.ask(requests.React())
    erase(world, secret)
    world.route(events.MessagesDeleted(GENERAL, frozenset(range(1, 900))))
    world.release_chat()
    assert len(world.chat.sent) == 1
    assert "Zorblax" not in repr([world.model.requests, world.reader.requests])


@pytest.mark.parametrize("blind", ["hidden", "outage"])
def test_what_it_remembered_is_dropped_when_it_cannot_see_deletions(world, blind):
    world.ping("ana", "hello")
    secret = world.post("ben", "my cat is Zorblax")
    world.model.holding = True
    world.ping("cai", "what about that?")
    hidden = {**world.info.channels, GENERAL: ChannelInfo("general", visible=False)}
    if blind == "hidden":
        world.route(events.GuildUpdated(replace(world.info, channels=hidden)))
    else:
        world.route(events.EventsMissed())
    assert (world.model.held, len(world.model.forgotten)) == ({}, 1)
    del world.chat.messages[secret.id]
    world.route(events.GuildUpdated(world.info))
    world.release_model()
    world.ping("dee", "anyone?")
    assert "hello" in shown(world, -1)
    assert "Zorblax" not in shown(world, -1)


def test_after_forget_no_earlier_message_is_read_for_a_reaction(world):
    earlier = world.earlier("ben", "my cat is Zorblax")
    forget(world)
    world.set(scheduled_reaction_probability=1)
    world.wait(HOUR)
    assert world.ask(requests.React()).refusal == "no_candidates"
    assert world.ask(requests.React(GENERAL, earlier.id)).refusal == "forgotten"
    assert world.reader.requests == []


@pytest.mark.parametrize("slip", [-HOUR, HOUR])
def test_forget_holds_although_the_hosts_clock_had_slipped(world, slip):
    world.chat.ahead = slip
    secret = world.post("ben", "my cat is Zorblax")
    forget(world)
    later = world.post("ben", "nice weather")
    world.chat.ahead, world.clock.time = 0, world.clock.time + slip
    for message in (secret, later):
        world.chat.messages[message.id] = replace(message, time=message.chat_time, clock_offset=0)
    world.restart(after=1)
    world.ping("ana", "hello")
    assert world.model.last_history == ["nice weather", "hello"]


def test_what_was_written_while_opted_out_stays_unread(world):
    opt(world, "ben")
    secret = world.post("ben", "my cat is Zorblax")
    opt(world, "ben", out=False)
    world.restart()
    assert world.ask(requests.React()).refusal == "no_candidates"
    world.ping("ben", "I am back", quoted=secret)
    assert len(world.chat.sent) == 1
    assert "Zorblax" not in repr([world.model.requests, world.reader.requests])


def test_opting_in_without_having_opted_out_stores_nothing(world):
    world.post("ben", "nice weather")
    opt(world, "ben", out=False)
    assert str(MEMBERS["ben"]) not in world.store.load(GUILD)


@each_erasure
@pytest.mark.parametrize("restart", [None, "before", "after"])
@pytest.mark.parametrize("channel", [GENERAL, SIDE])
def test_its_answer_to_an_erased_message_is_forgotten_too(world, erase, restart, channel):
    world.model.replies.append("Zorblax is a fine name.")
    secret = world.ping("ben", "my cat is Zorblax", channel)
    answer = world.chat.messages[world.chat.sent[0].id]
    if restart == "before":
        world.restart()
    erase(world, secret)
    if restart == "after":
        world.restart()
    # A Reply shows a line without what it answered, so after a restart only opt-outs are known.
    knowable = restart is None or erase is ERASURES["opted out"]
    quoted = replace(answer, quoted=None) if knowable else None
    world.ping("ana", "what is the cat called?", channel, quoted=quoted)
    assert len(world.chat.sent) == 2
    assert "Zorblax" not in shown(world, -1)


@each_erasure
def test_of_its_answers_to_others_only_those_that_repeated_the_text_are_forgotten(world, erase):
    secret = world.post("ben", "my cat is Zorblax")
    world.model.replies += ["Fine, thanks.", "It is called Zorblax."]
    world.ping("ana", "how are you?")
    world.ping("ana", "what is his pet called?")
    erase(world, secret)
    world.ping("cai", "say again?")
    assert "Fine, thanks." in world.model.last_history
    assert "Zorblax" not in shown(world, -1)


def test_a_bridge_that_is_no_longer_allowed_is_forgotten(world):
    world.set(bridges=[MEMBERS["dee"]])
    world.post("dee", "my cat is Zorblax", sender=Sender.WEBHOOK)
    world.set(bridges=[])
    world.ping("ana", "hello")
    assert world.model.last_history == ["hello"]


def test_danger_leaves_a_reply_that_is_being_written_for_someone_else(world):
    world.reader.readings["I have had enough of it all"] = reading("sadness", danger=0.9)
    world.reader.holding = world.model.holding = True
    world.ping("ana", "hello")
    world.post("ben", "I have had enough of it all")
    for job_id in list(world.reader.held):
        world.reader.finish(job_id)
        world.runtime.settle()
    world.release_model()
    assert world.model.last_history == ["hello"]
    assert len(world.chat.sent) == 1


def test_a_member_who_keeps_editing_a_mention_costs_a_few_runs_that_count(world):
    world.set(replies_per_minute=MAX_RESTARTS_AFTER_EDITS + 1)
    world.model.holding = True
    mention = world.ping("ana", "version 0")
    for number in range(1, 15):
        world.wait(1)
        world.edit(mention, f"version {number}")
    assert len(world.model.prompts) == MAX_RESTARTS_AFTER_EDITS + 1
    assert world.model.held == {}
    assert world.events("decision", reason="message_edited")
    world.ping("ana", "and now?")
    assert world.events("decision", reason="rate_limited")


def test_someone_who_keeps_editing_their_line_cannot_stall_anothers_answer(world):
    line = world.post("ben", "version 0")
    world.model.holding = True
    question = world.ping("ana", "hello")
    for number in range(1, 15):
        world.edit(line, f"version {number}")
    world.release_model()
    assert len(world.model.prompts) == MAX_RESTARTS_WITH_CONTEXT + 2
    assert [sent.reply_to for sent in world.chat.sent] == [question.id]


class TestWithoutAnActor:
    def crash(self, world):
        world.expects_crashes = True
        world.chat.obstacle, working = lambda place, use: 1 / 0, world.chat.obstacle
        assert world.ask(requests.SpeakNow()).refusal in ("crashed", "stopped")
        world.chat.obstacle = working

    def test_an_opt_out_during_a_restart_survives_the_messages_after_it(self, world):
        self.crash(world)
        answers = []
        world.route(requests.Ask(requests.SetOptOut(MEMBERS["ben"], True), answers.append))
        for number in range(300):
            world.ping("ben", f"question {number}")
        world.wait(1)
        assert [answer.refusal for answer in answers] == [None]
        assert world.reader.requests == []

    def test_an_opt_out_and_a_forget_are_carried_out_while_it_is_parked(self, world):
        world.post("ana", "my dog is Quibble")
        for _ in range(PARK_AFTER_CRASHES):
            self.crash(world)
            world.wait(5)
        assert world.ask(requests.Sleep()).refusal == "parked"
        assert opt(world, "ben").refusal is None
        assert world.ask(requests.Forget()).refusal is None
        world.wait(HOUR + MINUTE)
        world.ping("ben", "my cat is Zorblax")
        world.ping("cai", "hello")
        assert [prompt.history[0].text for prompt in world.model.prompts] == ["hello"]

    def test_a_deletion_never_overtakes_its_message(self, world):
        world.guilds.dismiss(GUILD)
        world.guilds.admit(world.info, world.ports)
        mention = world.earlier("ben", "my cat is Zorblax", mentions_me=True)
        world.guilds.route(GUILD, events.MessagePosted(mention))
        world.delete(mention)
        world.ping("ana", "hello")
        assert len(world.chat.sent) == 1
        assert "Zorblax" not in repr([world.model.requests, world.reader.requests])


def test_an_admin_may_still_point_it_at_an_old_message(world):
    old = world.earlier("ben", "from last year", age=300 * DAY)
    assert world.ask(requests.React(GENERAL, old.id)).refusal is None
