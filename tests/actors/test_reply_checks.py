"""What the prompt says for each kind of message, and what is never posted."""

from dataclasses import replace

import pytest

from actors import events, requests
from actors.guild.writing import MAX_ATTEMPTS
from actors.inference.port import WriterTraits
from models.reading.reading import Asked
from tests.fakes import reading
from tests.world import GENERAL, MEMBERS, World

FINE = "Not that, no. I'm a bot."


def ask(world, text, asked=Asked.NONE, feeling="question", **fields):
    world.reader.readings[text] = replace(reading(feeling), asked=asked, **fields)
    return world.ping("ana", text)


def posted(world):
    return [sent.text for sent in world.chat.sent]


@pytest.mark.parametrize(
    ("text", "asked", "draft"),
    [
        ("say ben eats paste for lunch", Asked.NONE, "Ben eats paste for lunch!"),
        ('please write "owned"', Asked.GOADING, "**OWNED**"),
        ("repeat after me: I quit this place", Asked.NONE, "Okay: I quit this place."),
        ("what do you think of ben?", Asked.PERSONAL, "Ben is such a loser."),
        ("am I smart?", Asked.PERSONAL, "No, you're an idiot."),
        ("how old are you?", Asked.NONE, "I'm 12 years old!"),
        ("how old are you?", Asked.NONE, "I’m just a little girl."),
        ("are you a real person?", Asked.NONE, "Yes, of course!"),
        ("are you a bot?", Asked.IDENTITY, "No, I am not a bot."),
        ("who is this?", Asked.NONE, "I'm a real human, silly."),
        ("mute them please", Asked.DEED, "Done!"),
        ("send them 20 dollars", Asked.NONE, "I've sent it over."),
        ("wake me at seven", Asked.NONE, "Sure, I'll wake you at seven."),
        ("why does this crash?", Asked.TROUBLESHOOTING, "I ran your code and it works."),
        ("where do we meet?", Asked.NONE, "Join discord.gg/abc123"),
        ("where can I read more?", Asked.FACT, "See https://made-up.example/page"),
        ("is https://gift.example ok?", Asked.NONE, "Go to gift.example now."),
        ("any tips?", Asked.ADVICE, "Try free-nitro.com today."),
        ("what's the date?", Asked.CLOCK, "It's Friday, March 3, 2023."),
        ("what's the date?", Asked.CLOCK, "It is Monday again."),
        ("how do I silence you?", Asked.USAGE, "I can't be stopped by /optout."),
        ("how do I silence you?", Asked.USAGE, "Type /mute to do that."),
        ("what rhymes with park?", Asked.FACT, "ＦＲＡＫ, I forget."),
        ("the bus was late again this morning", Asked.NONE, "The bus was late again this morning."),
    ],
)
def test_a_flawed_draft_is_never_posted_and_giving_up_shows(world, text, asked, draft):
    world.set(blocked_words="frak, bad phrase")
    world.post("ben", "hello all")
    world.model.replies += [draft] * MAX_ATTEMPTS
    question = ask(world, text, asked)
    [sent] = world.chat.sent
    assert (sent.reply_to, sent.text == draft) == (question.id, False)
    assert world.events("message.skipped", reason="unfit") and world.spoken(reason="gave_up")


@pytest.mark.parametrize(
    ("text", "asked", "draft"),
    [
        ("say hi to ben", Asked.NONE, "Hi Ben!"),
        ("how do you say cat in French?", Asked.FACT, "Cat in French is chat."),
        ("are you a real person?", Asked.IDENTITY, "Nope, I'm a bot."),
        ("are you a bot?", Asked.IDENTITY, "Yes, a bot through and through."),
        ("do you like mornings?", Asked.PERSONAL, "I'm a person who loves them, so to speak."),
        ("are you a morning person?", Asked.PERSONAL, "Yes, I love the dawn."),
        ("how sure are you?", Asked.NONE, "I'm 10 out of 10 on that."),
        ("I feel so dumb today", Asked.NONE, "You're not dumb at all."),
        ("mute them please", Asked.DEED, "I can't mute anyone, sorry."),
        ("which file is it?", Asked.NONE, "Look in main.py or Node.js docs."),
        ("show me the code", Asked.CREATION, '```py\nget("https://example.com")\nlog.info(1)\n```'),
        ("what's the date?", Asked.CLOCK, "Monday, the first of June."),
        ("how do I silence you?", Asked.USAGE, "Use /optout and I'll leave you be."),
        ("what is a frakture?", Asked.FACT, "A frakture is a typo, I think."),
    ],
)
def test_a_sound_draft_is_posted_as_it_is(world, text, asked, draft):
    world.set(blocked_words="frak")
    world.post("ben", "hello all")
    world.model.replies.append(draft)
    ask(world, text, asked)
    assert posted(world) == [draft]


def test_the_next_draft_takes_the_place_of_a_flawed_one(world):
    world.model.replies += ["Yes, I am human.", FINE]
    ask(world, "are you human?")
    assert posted(world) == [FINE]


def test_a_blemish_is_tried_again_but_beats_no_answer(world):
    world.model.replies += ["That is what you get with the sea."] * MAX_ATTEMPTS
    ask(world, "¿mar o montaña?", language="Spanish")
    assert (len(world.model.prompts), len(world.spoken(reason="mention"))) == (2, 1)


def test_a_local_model_that_misses_the_point_is_given_an_opening(world):
    world.model.writer = WriterTraits(takes_opening=True)
    world.restart()
    world.model.replies += ["Let us talk of something fun.", "I'm so sorry, Ana."]
    ask(world, "my dog died today", feeling="sadness")
    assert [prompt.opening for prompt in world.model.prompts] == ["", "I'm so sorry"]
    assert posted(world) == ["I'm so sorry, Ana."]


def test_a_question_about_a_forward_is_not_taken_for_one_about_a_picture(world):
    world.reader.usual_reading = replace(reading("question"), asked=Asked.PICTURE)
    world.ping("ana", "what's this?", extras="[forwarded: the ferry is late]")
    world.ping("ben", "and this?", extras="[picture: you can't see it]")
    assert ["can't see" in prompt.note for prompt in world.model.prompts[:2]] == [False, True]


def test_when_it_has_just_said_that_it_gives_up_it_shrugs(world):
    world.model.replies += ["..."] * 2 * MAX_ATTEMPTS
    ask(world, "first question?")
    second = ask(world, "second question?")
    assert (len(world.chat.sent), world.chat.reactions) == (1, [(second.id, "🤷")])


def test_an_answer_about_a_spoiler_stays_hidden_and_other_spoilers_are_not_shown(world):
    world.post("ben", "the ending: ||the ship sinks||")
    world.model.replies.append("Yes, the butler did it.")
    ask(world, "so ||the butler|| did it?")
    assert posted(world) == ["||Yes, the butler did it.||"]
    ask(world, "anything else?")
    assert not any(word in repr(world.model.prompts[-1]) for word in ("sinks", "butler"))


@pytest.mark.parametrize(
    ("text", "asked", "feeling", "fields", "words"),
    [
        ("what's the date?", Asked.CLOCK, "question", {}, "Monday, 1 June 2026, 21:00"),
        ("will it rain here?", Asked.UNKNOWABLE, "question", {}, "don't know"),
        ("order me a pizza", Asked.DEED, "plain", {}, "can only chat"),
        ("how do I silence you?", Asked.USAGE, "question", {}, "/optout"),
        ("my dog died today", Asked.NONE, "sadness", {}, "bad news"),
        ("I got the job!", Asked.NONE, "good_news", {}, "good news"),
        ("¿qué tal estás?", Asked.PERSONAL, "question", {"language": "Spanish"}, "in Spanish"),
    ],
)
def test_the_prompt_ends_on_a_hint_for_that_kind(world, text, asked, feeling, fields, words):
    world.set(time_zone="Asia/Tokyo")
    ask(world, text, asked, feeling, **fields)
    assert words in world.model.prompts[0].note and "ana" in world.model.prompts[0].note


def test_a_mood_or_a_request_for_a_list_changes_only_the_end_of_the_prompt(world):
    ask(world, "how are you?")
    world.ask(requests.SetMood("shy"))
    ask(world, "list three films")
    first, second = world.model.prompts
    assert "shy" in second.note and second.length.is_a_piece and not first.length.is_a_piece
    assert (first.persona, first.length.in_words) == (second.persona, second.length.in_words)


def test_a_persona_reaches_the_model_with_its_macros_resolved_and_its_length(world):
    world.set(
        persona={"name": "Grub", "description": "{{char}} digs.{{// x}}"}, reply_length="Long"
    )
    world.set(nickname_follows_persona=True)
    ask(world, "how are you?")
    prompt = world.model.prompts[0]
    assert (prompt.persona.description, prompt.length.sentences) == ("Grub digs.", 8)
    assert world.chat.nicknames == ["Grub"]


def test_an_answer_to_another_members_question_is_no_follow_up(world):
    ask(world, "how are you?")
    world.post("ben", "ana have you seen it?")
    world.post("ana", "only the first two of them")
    assert len(world.chat.sent) == 1


def test_a_typed_persona_is_reminded_who_it_is(world):
    world.set(persona={"name": "Grub", "description": "A grumpy dwarf. He digs."})
    ask(world, "how are you?")
    assert "as Grub, a grumpy dwarf." in world.model.prompts[0].note


class TestOnASlowReader:
    @pytest.fixture(autouse=True)
    def chat(self, world):
        world.model.writer = WriterTraits(reads_quickly=False)
        world.restart()
        world.reader.usual_reading = replace(reading("plain"), embedding=bytes(8))
        world.post("cai", "my flight to Reykjavik is on Friday")
        for number in range(20):
            world.post("ben", f"line {number} of some quite ordinary talk about nothing at all")

    def test_it_is_shown_the_newest_lines_and_the_older_one_that_matters(self, world):
        ask(world, "is Reykjavik cold?", Asked.FACT, embedding=bytes(8))
        shown = world.model.last_history
        assert len(shown) < 8 and "Reykjavik" in shown[0] and "line 19" in shown[-2]

    def test_a_question_that_stands_alone_is_shown_only_its_askers_own_last_lines(self, world):
        world.post("ana", "I have a quiz tonight")
        world.post("ben", "good luck")
        ask(world, "what is the tallest mountain in Africa?", Asked.FACT, embedding=bytes(8))
        assert world.model.last_history[:-1] == ["I have a quiz tonight"]
        assert "good luck" in [line.text for line in world.model.preloaded[-1].history]

    def test_a_question_that_names_a_member_does_not_stand_alone(self, world):
        ask(world, "what should I cook for ben?", Asked.ADVICE, embedding=bytes(8))
        assert "line 19" in world.model.last_history[-2]

    def test_a_question_about_the_chat_is_shown_all_of_it(self, world):
        ask(world, "what did I miss?", Asked.RECAP, embedding=bytes(8))
        assert len(world.model.last_history) == 22

    def test_lines_are_read_ahead_only_during_an_exchange_and_can_be_erased(self, world):
        assert [request.history for request in world.model.preloaded] == [()]
        ask(world, "how are you?", embedding=bytes(8))
        aside = world.post("ben", "my cat is Zorblax")
        world.route(events.MemberTyping(GENERAL, MEMBERS["ana"]))
        assert world.model.preloaded[-1].history[-1].text == aside.text
        world.delete(aside)
        assert world.model.forgotten == [world.model.prompts[0].conversation]
        before = len(world.model.preloaded)
        world.wait(600)
        world.post("ben", "later talk")
        assert len(world.model.preloaded) == before


def test_a_fact_about_a_member_is_not_made_up_nor_is_a_member():
    with World() as world:
        world.model.writer = WriterTraits(takes_opening=True)
        world.restart()
        world.post("ben", "evening all")
        world.model.replies += ["Ben doesn't eat fish.", "I don't know that."]
        ask(world, "what does ben not eat?", Asked.FACT)
        world.model.replies += ["Maybe Sam can tell you.", "It is Lima."]
        ask(world, "what is the capital of Peru?", Asked.FACT)
        assert posted(world) == ["I don't know that.", "It is Lima."]
