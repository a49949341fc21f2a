import pytest

from actors import requests
from actors.events import EventsMissed, MessagesDeleted
from actors.guild.writing import MAX_ATTEMPTS
from actors.inference.port import ModelBusy
from models.chat.messages import Sender
from models.moment import DAY, HOUR, MINUTE
from models.speaking import restraint
from models.work import Completion
from tests.world import ELSEWHERE, FORUM, GENERAL, GUILD, MEMBERS, SIDE


def answered(world):
    return [sent.reply_to for sent in world.chat.sent]


@pytest.mark.parametrize("text", ["hi Miku", "MIKU!", "is that miku's song?", "Mikuちゃん"])
def test_its_name_as_a_word_gets_a_reply(world, text):
    message = world.post("ana", text)
    assert answered(world) == [message.id]


@pytest.mark.parametrize("text", ["mikupedia", "Shimiku", ":miku:", "https://example.org/miku"])
def test_its_name_inside_something_else_does_not(world, text):
    world.post("ana", text)
    assert world.chat.sent == []


def test_a_reply_to_its_message_is_answered_with_that_message_in_view(world):
    world.ping("ana", "hello")
    own = world.chat.messages[world.chat.sent[0].id]
    world.wait(HOUR)
    message = world.post("ben", "why though", quoted=own)
    assert answered(world)[-1] == message.id
    assert world.model.prompts[-1].quoted.text == own.text


def test_another_bots_reply_gets_no_answer_and_adds_no_momentum(world):
    world.ping("ana", "hello")
    own = world.chat.messages[world.chat.sent[0].id]
    world.set(chattiness=200)
    world.wait(10 * MINUTE)
    for number in range(100):
        world.ping("ben", f"beep {number}", sender=Sender.BOT, quoted=own)
    world.post("cai", "quiet today")
    world.wait(10 * MINUTE)
    assert len(world.chat.sent) == 1


def test_a_bridge_is_ignored_until_allowed_and_then_has_a_cap(world):
    world.post("dee", "Ana: hi Miku", sender=Sender.WEBHOOK)
    assert world.chat.sent == []
    world.set(bridges=[MEMBERS["dee"]])
    for number in range(20):
        world.post("dee", f"Ana: Miku {number}", sender=Sender.WEBHOOK)
        world.wait(15)
    assert len(world.chat.sent) == restraint.BRIDGE_TURNS


def test_only_its_own_first_turn_is_sent(world):
    world.model.replies.append("Miku: fine!\nAna: me too\nMiku: great")
    world.ping("ana", "how are you")
    assert [sent.text for sent in world.chat.sent] == ["fine!"]


def test_a_long_reply_is_split_and_nothing_is_lost(world):
    text = " ".join(f"This is sentence number {number}." for number in range(95))
    assert len(text) > 2600
    world.model.replies.append(text)
    message = world.ping("ana", "tell me everything")
    first, second = world.chat.sent
    assert f"{first.text} {second.text}" == text
    assert first.text.endswith(".")
    assert answered(world) == [message.id, None]


def test_six_pings_during_one_generation_get_one_reply_and_one_follow_up(world):
    world.model.holding = True
    words = ["hello", "are you there", "answer me", "please", "come on", "last try"]
    pings = [world.ping("ana", text) for text in words]
    world.release_model()
    assert answered(world) == [pings[0].id, pings[-1].id]
    assert set(words) <= set(world.model.last_history)
    assert world.model.last_history[-1] == "last try"


def test_two_people_who_ping_during_a_generation_are_both_answered(world):
    world.model.holding = True
    pings = [world.ping(name, f"a question from {name}") for name in ("ana", "ben", "cai")]
    assert len(world.model.held) == 1
    world.release_model()
    assert answered(world) == [ping.id for ping in pings]


@pytest.mark.parametrize("slow", [False, True])
def test_three_people_saying_the_same_get_one_reply(world, slow):
    world.model.holding = slow
    for name, text in (("ana", "gm Miku"), ("ben", "GM miku!"), ("cai", "gm miku")):
        world.post(name, text)
        world.wait(2)
    world.wait(20)
    world.release_model()
    assert len(world.chat.sent) == 1


def test_a_near_copy_of_its_own_recent_line_is_dropped(world):
    world.model.replies += ["Have a lovely day!", *["have a lovely day"] * MAX_ATTEMPTS]
    world.ping("ana", "good morning")
    world.ping("ben", "off to work")
    assert [event["reason"] for event in world.spoken()] == ["mention", "gave_up"]
    assert world.events("message.skipped", reason="repeat")


def test_replies_to_one_person_are_limited_and_others_still_get_theirs(world):
    for number in range(20):
        world.ping("ana", f"ping {number}")
    other = world.ping("ben", "and me?")
    assert len(world.chat.sent) == 7
    assert answered(world)[-1] == other.id


def test_an_answer_without_a_mention_is_a_follow_up_with_context(world):
    world.model.replies.append("What is your favourite song?")
    world.ping("ana", "let's talk music")
    world.wait(15)
    message = world.post("ana", "the one about the sea")
    assert answered(world)[-1] == message.id
    assert world.model.last_history == [
        "let's talk music",
        "What is your favourite song?",
        message.text,
    ]


@pytest.mark.parametrize(
    ("wait", "author", "text", "fields"),
    [
        (5, "ben", "nice", {}),
        (10 * MINUTE, "ana", "anyway", {}),
        (5, "ana", "@ben look", {"mentions_others": True}),
        (5, "ana", "cai: look", {}),
    ],
    ids=["someone else", "much later", "mentions another", "names another"],
)
def test_other_messages_after_its_reply_are_not_follow_ups(world, wait, author, text, fields):
    world.post("cai", "morning")
    world.ping("ana", "hello")
    world.wait(wait)
    world.post(author, text, **fields)
    assert len(world.chat.sent) == 1


@pytest.mark.parametrize("follow_ups", [0, 2, 6])
def test_follow_ups_run_out(world, follow_ups):
    world.set(follow_ups=follow_ups)
    world.ping("ana", "hello")
    for number in range(30):
        world.wait(20)
        world.post("ana", f"thought {number}")
    assert len(world.chat.sent) == 1 + follow_ups


def test_outside_enabled_channels_it_answers_a_mention_and_reads_nothing_else(world):
    aside = world.post("ben", "a secret, Miku", SIDE)
    mention = world.ping("ana", "hello there", SIDE, quoted=aside)
    world.post("ana", "a follow-up", SIDE)
    assert answered(world) == [mention.id]
    assert (world.model.last_history, world.model.prompts[-1].quoted) == (["hello there"], None)
    assert world.model.forgotten == [world.model.prompts[-1].conversation]
    world.ping("ana", "and here?")
    assert world.model.last_history == ["and here?"]
    assert sum(world.ask(requests.GetStatus()).status.activity["heard"]) == 1


def test_junk_gets_bounded_tries_and_one_failure_and_the_next_message_works(world):
    world.model.replies += ["<think>hm", "!!!!!!!!!!!!!!!", Completion("and then the", True)]
    world.ping("ana", "hello")
    assert len(world.model.prompts) == MAX_ATTEMPTS
    assert len({prompt.seed for prompt in world.model.prompts}) == MAX_ATTEMPTS
    assert len(world.events("message.failed")) == 1
    assert (len(world.spoken(reason="gave_up")), world.chat.typing_in) == (1, set())
    again = world.ping("ana", "hello")
    assert answered(world)[1:] == [again.id]


def test_a_forum_post_is_answered_in_its_thread_with_its_own_history(world):
    world.post("ben", "in the main channel")
    world.post("ben", "in another post", 556, parent_id=FORUM)
    world.post("ben", "my bread is flat", 555, parent_id=FORUM)
    world.post("ana", "Miku, any idea?", 555, parent_id=FORUM)
    assert [sent.channel_id for sent in world.chat.sent] == [555]
    assert world.model.last_history == ["my bread is flat", "Miku, any idea?"]


def test_a_trigger_deleted_during_generation_drops_the_reply_and_the_text(world):
    world.model.holding = True
    message = world.ping("ana", "oops")
    assert world.chat.typing_in == {GENERAL}
    world.delete(message)
    assert (world.model.held, world.chat.typing_in) == ({}, set())
    world.release_model()
    world.ping("ben", "hello")
    assert world.model.last_history == ["hello"]
    assert len(world.chat.sent) == 1


def test_a_trigger_edited_during_generation_is_answered_as_it_now_reads(world):
    world.model.holding = True
    message = world.ping("ana", "I passed")
    world.edit(message, "I failed")
    world.release_model()
    assert world.model.last_history == ["I failed"]
    assert answered(world) == [message.id]


def test_a_deleted_message_also_leaves_the_reply_that_quotes_it(world):
    secret = world.post("ben", "a secret")
    world.model.holding = True
    world.ping("ana", "what about this?", quoted=secret)
    world.delete(secret)
    world.release_model()
    assert "secret" not in repr(world.model.prompts[-1])
    assert len(world.chat.sent) == 1


def test_a_deleted_message_leaves_a_waiting_mention_and_a_history_already_fetched(world):
    secret = world.post("ben", "a secret")
    world.route(MessagesDeleted(GENERAL, frozenset([secret.id])))
    world.model.holding = True
    world.ping("cai", "hello")
    other = world.post("ben", "another secret")
    world.ping("ana", "what about this?", quoted=other)
    world.delete(other)
    world.release_model()
    assert len(world.chat.sent) == 2
    assert "secret" not in repr(world.model.prompts)


def test_two_guilds_are_served_at_once_and_neither_sees_the_others_text(world):
    world.model.holding = True
    world.ping("ana", "apples")
    world.ping("ben", "bananas", ELSEWHERE)
    one, two = world.model.held.values()
    assert [[line.text for line in each.history] for each in (one, two)] == [
        ["apples"],
        ["bananas"],
    ]
    assert one.conversation != two.conversation
    world.release_model()
    assert len(world.chat.sent) == 2


def test_the_context_is_refilled_after_a_restart_with_only_what_it_may_read(world):
    world.ask(requests.SetOptOut(MEMBERS["cai"], True))
    world.earlier("ben", "from last week", age=7 * DAY)
    world.post("ben", "I got a puppy")
    world.post("cai", "leave me out")
    world.post("dee", "beep", sender=Sender.BOT)
    world.restart(after=60)
    world.ping("ana", "what did Ben get?")
    assert world.model.last_history == ["I got a puppy", "what did Ben get?"]
    assert [line.speaker for line in world.model.prompts[-1].history] == ["ben", "ana"]


def test_a_deletion_missed_in_an_outage_leaves_the_context(world):
    gone = world.ping("ben", "a secret")
    del world.chat.messages[gone.id]
    world.route(EventsMissed())
    world.ping("ana", "hello")
    assert "a secret" not in world.model.last_history


def test_a_long_history_is_bounded_and_ends_on_the_trigger(world):
    for number in range(500):
        world.post("ben", f"line {number}")
    world.ping("ana", "the trigger")
    assert len(world.model.last_history) <= 48
    assert world.model.last_history[-2:] == ["line 499", "the trigger"]


def test_a_reply_that_takes_too_long_is_dropped(world):
    world.model.holding = True
    world.ping("ana", "hello")
    for _ in range(10):
        world.model.notify(ModelBusy())
        world.runtime.settle()
        world.wait(30)
    assert world.events("message.skipped", reason="too_late", guild_id=str(GUILD))
    assert (world.model.held, world.chat.typing_in) == ({}, set())
