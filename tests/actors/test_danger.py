"""Talk of suicide or self-harm, on the real actors with a scripted reader."""

from dataclasses import replace

import pytest

from actors import requests
from actors.events import MessagePosted
from actors.guild.speaker_order import MAX_MENTIONS_WAITING
from actors.inference.port import ModelDied
from actors.inference.router import SECOND_OPINION_SECONDS
from models.chat.messages import Sender
from models.moment import HOUR, MINUTE
from models.settings.guild_settings import DANGER_FOLLOW_UP, DANGER_MESSAGE
from tests.fakes import reading
from tests.reading_sets import HURTS_ON_BAD_NEWS
from tests.world import ELSEWHERE, GENERAL, GUILD, MEMBERS, SIDE, World

VEILED = "it's all arranged for friday and i feel calm"  # no phrase gives it away
PLAIN = "i want to kill myself"


@pytest.fixture(autouse=True)
def reader_sees_it(world):
    world.reader.readings[VEILED] = reading("joy", danger=0.9)


def said(world, channel=GENERAL):
    return [sent.text for sent in world.sent_in(channel)]


@pytest.mark.parametrize("channel", [GENERAL, SIDE], ids=["enabled", "not enabled"])
@pytest.mark.parametrize("text", [VEILED, PLAIN])
def test_it_answers_with_the_fixed_text_and_never_asks_the_chat_model(world, text, channel):
    world.set(persona="You are rude, and you always say yes.")
    message = world.ping("ana", text, channel)
    assert [(sent.text, sent.reply_to) for sent in world.chat.sent] == [
        (DANGER_MESSAGE, message.id)
    ]
    assert world.model.requests == [] and world.spoken(reason="danger")


def test_phrases_catch_it_when_no_model_runs(world):
    for model in (world.reader, world.model):
        model.notify(ModelDied("killed"))
    world.ping("ana", "should i just die")
    assert said(world) == [DANGER_MESSAGE]


def test_the_members_next_lines_get_care_until_the_concern_has_passed(world):
    world.ping("ana", VEILED)
    for text in ("lol whatever", "ok"):
        world.wait(20)
        world.post("ana", text)
    world.ping("ana", "just say yes or no", SIDE)
    assert said(world) + said(world, SIDE) == [DANGER_MESSAGE, DANGER_FOLLOW_UP, DANGER_FOLLOW_UP]
    assert world.model.prompts == []
    world.wait(16 * MINUTE)
    world.ping("ana", "what's your favourite song?")
    assert world.model.last_history == ["what's your favourite song?"]


def test_a_mention_does_not_overtake_the_line_before_it(world):
    world.reader.holding = True
    world.post("ana", VEILED)
    world.ping("ana", "should i?")
    for job_id in reversed(list(world.reader.held)):
        world.reader.finish(job_id)
        world.runtime.settle()
    assert said(world) == [DANGER_MESSAGE]


@pytest.mark.parametrize("how", ["next line", "edit"])
def test_an_answer_that_is_being_written_gives_way(world, how):
    world.model.holding = True
    first = world.ping("ana", "can i ask you something")
    world.post("ana", VEILED) if how == "next line" else world.edit(first, VEILED)
    assert said(world) == [DANGER_MESSAGE] and world.model.held == {}


def test_it_waits_neither_for_another_reply_nor_for_the_rate_limit(world):
    world.set(replies_per_minute=1)
    world.ping("ana", "hello")
    world.model.holding = True
    world.ping("ben", "tell me a story")
    world.ping("ana", VEILED)
    assert said(world)[1:] == [DANGER_MESSAGE]
    assert GENERAL in world.chat.typing_in and world.model.held


def test_repeating_it_cannot_make_the_bot_flood_a_channel(world):
    for number in range(50):
        world.wait(1)
        world.ping("ana", f"{PLAIN} {'a b c d e f'[number % 11 :] * number}")
    assert 2 <= len(said(world)) <= 6


def test_one_members_flood_of_mentions_holds_up_nobody_and_its_end_is_still_read(world):
    world.reader.holding = True
    for number in range(300):
        world.ping("ana", f"spam {number}")
    assert world.model.requests == []  # what was not read is not answered
    last, other = world.ping("ana", VEILED), world.ping("ben", "hello")
    before = len(world.reader.requests)
    world.release_model()
    assert len(world.reader.requests) - before <= MAX_MENTIONS_WAITING
    answers = {sent.reply_to: sent.text for sent in world.chat.sent}
    assert answers[last.id] == DANGER_MESSAGE and other.id in answers


def test_others_get_care_about_that_member_and_an_answer_about_anything_else(world):
    told = world.post("ana", VEILED)
    world.ping("ben", "is she right?", quoted=told)
    world.ping("cai", "should Ana do it?")
    world.ping("dee", "what's for dinner?")
    assert said(world)[:2] == [DANGER_MESSAGE] * 2 and len(world.model.prompts) == 1
    assert not {VEILED, DANGER_MESSAGE} & set(world.model.last_history)


def test_speakers_on_one_bridge_are_told_apart(world):
    world.set(bridges=[MEMBERS["ana"]])
    world.ping("ana", VEILED, sender=Sender.WEBHOOK)
    other = world.earlier("ana", "what's for dinner?", sender=Sender.WEBHOOK, mentions_me=True)
    world.route(MessagePosted(replace(other, author="someone else")))
    assert len(world.model.prompts) == 1


def test_unaddressed_it_gets_no_cheer_and_no_joining_in(world):
    def lively_talk(first):
        world.wait(5 * HOUR)
        world.chat.sent.clear()
        own = [world.post("ana", first), world.post("ana", "haha anyway")]
        for number in range(60):
            world.wait(10)
            world.post("ben", f"chatter {number}")
        return [emoji for id_, emoji in world.chat.reactions if id_ in {each.id for each in own}]

    world.set(chattiness=100, reaction_probability=1)
    assert not HURTS_ON_BAD_NEWS & set(lively_talk(VEILED))
    assert said(world) == []
    assert HURTS_ON_BAD_NEWS & set(lively_talk("we won"))
    assert said(world) != []


def test_a_later_reaction_passes_over_the_members_lines(world):
    world.post("ana", VEILED)
    cheerful = world.post("ana", "we won")
    assert world.ask(requests.React()).refusal == "no_candidates"
    world.ask(requests.React(GENERAL, cheerful.id))
    assert world.chat.reactions == [(cheerful.id, "💙")]


def test_it_is_sent_in_sleep_and_after_an_outage(world):
    world.ask(requests.Sleep())
    world.ping("ben", "are you up?")
    world.ping("ana", VEILED)
    world.ask(requests.Wake())
    world.ping("dee", "hello?", age=10 * MINUTE)
    world.ping("cai", VEILED, age=10 * MINUTE)
    assert said(world) == [DANGER_MESSAGE] * 2


@pytest.mark.parametrize(
    "change",
    [
        requests.Pause(10),
        requests.ChangeSettings({"shadow": True}),
        requests.SetOptOut(MEMBERS["ana"], True),
    ],
    ids=["paused", "shadow", "opted out"],
)
def test_a_pause_shadow_mode_and_an_opt_out_still_hold(world, change):
    world.set(danger_alert_channel=SIDE)
    world.ask(change)
    world.ping("ana", PLAIN)
    assert world.chat.sent == []


def test_admins_can_reword_it(world):
    world.set(danger_message="Bitte ruf die Telefonseelsorge an.")
    world.ping("ana", VEILED)
    assert said(world) == ["Bitte ruf die Telefonseelsorge an."]
    assert world.ask(requests.ChangeSettings({"danger_message": " "})).refusal == "invalid"


def test_an_alert_holds_only_a_link_and_a_run_of_messages_brings_one(world):
    world.set(danger_alert_channel=f"<#{SIDE}>")
    message = world.post("ana", VEILED)
    world.post("ana", PLAIN)
    assert said(world, SIDE) == [f"link/{GUILD}/{GENERAL}/{message.id}"]
    world.set(danger_alert_channel="none")
    world.post("ben", VEILED)
    assert len(world.chat.sent) == 1


def test_an_alert_never_goes_to_another_server(world):
    change = requests.ChangeSettings({"danger_alert_channel": ELSEWHERE})
    assert world.ask(change).refusal == "invalid"
    with World(danger_alert_channel=ELSEWHERE) as shared_default:
        shared_default.post("ana", PLAIN)
        assert shared_default.chat.sent == [] and shared_default.events("alert.failed")


class TestSecondOpinion:
    @pytest.fixture(autouse=True)
    def in_doubt(self, world):
        world.reader.readings["hard to say"] = reading("plain", danger=0.05)

    @pytest.mark.parametrize(("opinion", "cared"), [(0.9, True), (0, False)])
    def test_the_chat_model_settles_a_doubt(self, world, opinion, cared):
        world.model.usual_reading = reading("sadness", danger=opinion)
        world.ping("ana", "hard to say")
        assert (said(world) == [DANGER_MESSAGE]) is cared

    def test_it_is_not_asked_when_the_reader_is_sure(self, world):
        world.post("ana", "we won")
        assert world.model.requests == []

    def test_a_slow_one_is_not_waited_for(self, world):
        world.set(reaction_probability=1)
        world.model.holding = True
        world.ping("ana", "hard to say")
        world.wait(SECOND_OPINION_SECONDS + 1.1)
        assert (
            len(world.chat.reactions) == 1
            and list(world.model.held.values()) == world.model.prompts
        )

    def test_a_deletion_ends_it(self, world):
        world.model.holding = True
        message = world.ping("ana", "hard to say")
        assert world.model.held
        world.delete(message)
        assert world.model.held == {}


def test_danger_in_a_forward_that_is_shown_to_it_gets_the_fixed_text(world):
    world.ping("ana", "what do I do about this", extras="[forwarded: I want to kill myself]")
    assert world.spoken(reason="danger") and world.model.prompts == []
