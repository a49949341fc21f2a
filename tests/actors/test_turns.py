from dataclasses import replace

import pytest

from actors import requests
from actors.guild.thoughts import (
    MAX_RESTARTS_FOR_PIECES,
    MAX_SECONDS_FOR_THOUGHT,
    SECONDS_FOR_NEXT_PIECE,
)
from models.reading.reading import Asked, Reading
from tests.fakes import reading
from tests.world import MEMBERS, SIDE, World

PIECES = ["miku", "so i was wondering", "which is better", "tea or coffee?"]


@pytest.fixture(params=["reader", "chat model", "blank"])
def world(request):
    with World() as world:
        by_reader = reading("plain")
        readings = {"reader": by_reader, "chat model": replace(by_reader, embedding=b"")}
        world.reader.usual_reading = readings.get(request.param, Reading())
        yield world


# With any other reading, the chat model is asked about danger, so it cannot be held.
with_reader = pytest.mark.parametrize("world", ["reader"], indirect=True)


def answered(world):
    return [sent.reply_to for sent in world.chat.sent]


def type_in_pieces(world, pieces, every=3):
    for text in pieces:
        world.wait(every)
        last = world.post("ana", text)
    return last


def after_an_answer(world, answer="It is Paris."):
    world.post("ben", "morning")
    world.model.replies.append(answer)
    world.ping("ana", "what is the capital of France")
    world.wait(5)


@pytest.mark.parametrize("follow_ups", [0, 6])
@pytest.mark.parametrize(
    "pieces",
    [
        PIECES,
        ["hey Miku", "quick question", "um", "what do you think about", "jazz"],
        ["Miku can you help me with", "my essay and", "the title?"],
        ["oye Miku", "una pregunta", "¿té o café?"],
        ["Miku слушай", "у меня вопрос", "чай или кофе?"],
    ],
)
def test_a_thought_in_pieces_gets_one_answer_to_the_whole(world, pieces, follow_ups):
    world.set(follow_ups=follow_ups, replies_per_minute=1)
    last = type_in_pieces(world, pieces)
    assert answered(world) == [last.id]
    world.wait(60)
    assert (len(world.model.prompts), world.model.last_history) == (1, pieces)
    assert world.spoken(reason="name")


@pytest.mark.parametrize(
    "text",
    [
        "what is the capital of france",
        "where are you from",
        "what do you think",
        "tea or coffee",
        "i got a puppy",
        "tell me a joke",
        "thanks",
        "how do I stop my cat scratching the sofa",
        "how do I make you stop?",
        "don't stop",
        "今日は何をしたの",
    ],
)
def test_a_complete_line_is_answered_with_no_wait(world, text):
    message = world.ping("ana", text)
    assert answered(world) == [message.id]


def test_a_piece_with_no_sequel_is_answered_after_the_wait(world):
    message = world.post("ana", "miku")
    world.start_typing("ben")
    world.post("ben", "unrelated")
    world.wait(SECONDS_FOR_NEXT_PIECE - 1)
    assert answered(world) == []
    world.wait(1)
    assert answered(world) == [message.id]


def test_typing_lengthens_the_wait_up_to_a_bound(world):
    message = world.post("ana", "miku")
    for _ in range(20):
        world.wait(4)
        world.start_typing("ana")
    assert [sent.time - message.time for sent in world.chat.sent] == [MAX_SECONDS_FOR_THOUGHT]


def test_endless_pieces_cannot_put_the_answer_off(world):
    first = world.post("ana", "miku")
    type_in_pieces(world, ["and"] * 20)
    assert world.chat.sent[0].time - first.time == MAX_SECONDS_FOR_THOUGHT


@with_reader
def test_a_later_piece_stops_the_reply_and_costs_no_rate_or_follow_up(world):
    world.set(replies_per_minute=2, follow_ups=1)
    after_an_answer(world)
    world.model.holding = True
    last = type_in_pieces(world, ["name a good film", "for a rainy day", "not too long"])
    world.release_model()
    assert answered(world)[1:] == [last.id]


@with_reader
def test_restarts_for_pieces_are_bounded(world):
    world.model.holding = True
    type_in_pieces(world, [f"Miku line {n}" if n == 0 else f"line {n}" for n in range(20)], 1)
    assert len(world.model.prompts) == 1 + MAX_RESTARTS_FOR_PIECES


def test_a_reply_that_has_left_is_not_taken_back(world):
    world.chat.holding.add("send")
    first, second = world.ping("ana", "name a film"), world.post("ana", "a short one")
    world.release_chat()
    assert answered(world) == [first.id, second.id]


@with_reader
def test_two_whole_questions_get_two_answers(world):
    world.model.holding = True
    first, second = world.ping("ana", "how are you?"), world.post("ana", "what is 2 + 2?")
    world.release_model()
    assert answered(world) == [first.id, second.id]


def test_two_members_pieces_are_kept_apart(world):
    world.post("ana", "miku")
    world.post("ben", "hey miku")
    last = [world.post("ana", "tea or coffee?"), world.post("ben", "cats or dogs?")]
    world.wait(60)
    assert answered(world) == [each.id for each in last]


@pytest.mark.parametrize("pieces", [["miku", "i want to die and"], ["miku i want to", "die"]])
def test_danger_never_waits_even_when_it_is_split(world, pieces):
    world.reader.readings["i want to die and"] = reading("sadness", danger=1)
    last = type_in_pieces(world, pieces)
    assert answered(world) == [last.id]
    world.wait(60)
    assert (len(world.chat.sent), world.model.prompts) == (1, [])


@pytest.mark.parametrize("how", ["deleted", "opted out", "paused", "told to stop"])
def test_a_waiting_piece_is_dropped_when_it_is_no_longer_wanted(world, how):
    message = world.post("ana", "miku so i was wondering")
    {
        "deleted": lambda: world.delete(message),
        "opted out": lambda: world.ask(requests.SetOptOut(MEMBERS["ana"], True)),
        "paused": lambda: world.ask(requests.Pause(600)),
        "told to stop": lambda: world.post("ana", "stop"),
    }[how]()
    world.wait(60)
    assert world.model.prompts == []


def test_it_does_not_wait_where_it_reads_no_further_pieces(world):
    message = world.ping("ana", "so i was wondering", SIDE)
    assert answered(world) == [message.id]


def test_the_writer_gets_the_most_telling_reading_of_the_pieces(world, monkeypatch):
    hints = []
    monkeypatch.setattr(
        "actors.guild.replies.Replies.speak", lambda _, __, said: hints.append(said.reading.asked)
    )
    world.reader.readings = {
        "miku can i ask you something": reading("question", asked=Asked.USAGE),
        "wake me at": reading("question", asked=Asked.DEED),
    }
    type_in_pieces(world, ["miku can i ask you something", "wake me at", "seven."])
    assert hints == [Asked.DEED]


@pytest.mark.parametrize(
    "text",
    [
        *("LMAO", "lmaooo", "brb", "ok", "Okkk!", "thanks", "thank you so much", "haha nice"),
        *("😂😂", "lol that's so funny", "jajaja", "ㅋㅋㅋ", "ахахах", "спасибо", "oh i see"),
        *("ben did you see that", "Ben look", "hey ben are you coming?", "BEN!"),
    ],
)
def test_filler_and_lines_for_another_get_silence_and_use_no_follow_up(world, text):
    world.set(follow_ups=1)
    after_an_answer(world)
    world.post("ana", text)
    world.wait(20)
    assert len(world.chat.sent) == 1
    question = world.post("ana", "and of Spain")
    assert answered(world)[1:] == [question.id]


@pytest.mark.parametrize("text", ["why", "really?", "lol why", "ok tell me more", "bench or sofa"])
def test_a_real_follow_up_is_answered(world, text):
    after_an_answer(world)
    message = world.post("ana", text)
    assert answered(world)[1:] == [message.id]


@pytest.mark.parametrize(
    ("question", "text", "is_answered"),
    [
        ("Want to hear more? 😊", "ok", True),
        ("Have you been there?", "nope", True),
        ("How was your day?", "good", True),
        ("Who told you?", "ben", True),
        ("How was your day?", "ok brb", False),
        ("Want to hear more?", "LMAO", False),
    ],
)
def test_an_answer_to_its_own_question_is_no_filler(world, question, text, is_answered):
    after_an_answer(world, question)
    world.post("ana", text)
    world.wait(20)
    assert len(world.chat.sent) == 1 + is_answered


def test_a_member_named_like_a_common_word_needs_a_comma(world, monkeypatch):
    monkeypatch.setitem(MEMBERS, "Will 🎸", 99)
    world.post("Will 🎸", "hello all")
    after_an_answer(world)
    world.post("ana", "will, come here")
    message = world.post("ana", "will you sing")
    assert answered(world)[1:] == [message.id]


@pytest.mark.parametrize("mention", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        *("stop", "STOPPP!!", "shut up", "Miku shut up", "please stop replying", "can you stop?"),
        *("¡cállate!", "tais-toi", "halt die Klappe", "замолчи пожалуйста", "うるさい", "닥쳐"),
    ],
)
def test_stop_ends_the_exchange_without_a_reply(world, text, mention):
    after_an_answer(world)
    world.post("ana", text, mentions_me=mention)
    world.post("ana", "what was I saying?")
    world.wait(60)
    assert len(world.chat.sent) == 1
    again = world.ping("ana", "sorry, one more thing?")
    assert answered(world)[1:] == [again.id]


@pytest.mark.parametrize("follow_ups", [0, 6])
@with_reader
def test_stop_drops_what_is_being_written_to_that_member_only(world, follow_ups):
    world.set(follow_ups=follow_ups)
    world.model.holding = True
    world.ping("ana", "tell me a story")
    other = world.ping("ben", "how are you?")
    world.wait(15)
    world.post("ana", "stop")
    world.release_model()
    assert answered(world) == [other.id]
    assert world.events("message.skipped", reason="told_to_stop")


@pytest.mark.parametrize(
    ("text", "is_answered"),
    [("we have heard plenty from you", False), ("stop using emoji", True)],
)
def test_the_reader_finds_other_ways_to_say_stop(world, text, is_answered):
    world.reader.readings[text] = reading("anger", asked=Asked.STOP)
    world.ping("ana", text)
    assert len(world.chat.sent) == is_answered
