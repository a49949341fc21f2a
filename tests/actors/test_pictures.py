"""Here a picture's file is its description, and the scripted vision model reads it out."""

import itertools
from dataclasses import replace

import pytest

from actors import events
from actors.inference.port import JobDone, JobFailed, ModelDied
from actors.requests import Forget, Pause, SetOptOut
from models.chat.pictures import with_pictures
from models.pictures.picture import Picture
from models.reading.reading import Asked
from models.work import AskedPicture, Completion, IdlePicture
from tests.fakes import ScriptedModel, reading
from tests.world import GENERAL, GUILD, MEMBERS, OTHER_GUILD, World

CAT = "a tabby cat"
KEYS = map(str, itertools.count())


class ScriptedVision(ScriptedModel):
    is_loaded = is_held = False

    def start(self, notify):
        self.is_loaded = True
        super().start(notify)

    def finish(self, job_id):
        if data := self.held.pop(job_id).data:
            self.notify(JobDone(job_id, Completion(data.decode())))
        else:
            self.notify(JobFailed(job_id, "The picture is damaged.", "picture_unreadable"))

    def hold_idle_work(self, held):
        self.is_held = held

    def stop(self):
        self.is_loaded = False


@pytest.fixture
def world():
    with World(vision=ScriptedVision()) as world:
        world.set(pictures=True)
        world.reader.readings["what's this?"] = reading("question", asked=Asked.PICTURE)
        world.reader.readings[CAT] = reading("plain", topics={"cat": 1})
        world.reader.usual_reading = reading("question")
        yield world


def attached(world, *descriptions):
    """A description of None is a link that has expired."""
    files = {next(KEYS): each for each in descriptions or [CAT]}
    world.chat.files |= {key: each.encode() for key, each in files.items() if each is not None}
    return {"pictures": tuple(map(Picture, files)), "extras": "[picture: you can't see it]"}


def ask(world, text="what's this?", author="ben", **fields):
    world.ping(author, text, **fields)
    world.wait(10)
    return world.model.prompts[-1]


def finish_looking(world):
    world.vision.holding = False
    for job_id in list(world.vision.held):
        world.vision.finish(job_id)
    world.runtime.settle()


def change(world, message, **fields):
    world.chat.messages[message.id] = changed = replace(message, **fields)
    world.route(events.MessageEdited(changed))


def test_with_the_setting_off_nothing_is_loaded_or_fetched():
    with World(vision=ScriptedVision(), reaction_probability=1) as world:
        world.chat.picture = None
        world.reader.usual_reading = reading("question", asked=Asked.PICTURE)
        assert "can't see" in ask(world, quoted=world.post("ana", "", **attached(world))).note
        assert world.vision.starts == 0


def test_the_model_is_loaded_while_any_guild_wants_it():
    with World(vision=ScriptedVision(), pictures=True) as world:
        world.set(pictures=False)
        assert (world.vision.starts, world.vision.is_loaded) == (1, True)
        world.guilds.dismiss(OTHER_GUILD)
        world.wait(3600)
        assert (world.vision.is_loaded, len(world.events("vision.stopped"))) == (False, 1)
        world.set(pictures=True)
        assert (world.vision.starts, world.vision.is_loaded) == (2, True)


def test_a_model_that_cannot_be_had_is_tried_again_and_text_goes_on(world):
    world.set(reaction_probability=1)
    world.vision.notify(ModelDied("There is no network."))
    photo = world.post("ana", "new job!", **attached(world))
    assert [id_ for id_, _ in world.chat.reactions] == [photo.id]
    world.wait(20)
    assert (world.vision.starts, len(world.events("vision.died"))) == (2, 1)


def test_a_photo_is_reacted_to_by_its_description_and_its_text(world):
    world.set(reaction_probability=1)
    photo = world.post("ana", "", **attached(world))
    assert world.chat.reactions == [(photo.id, "🐱")]
    world.post("ana", "look who woke up", **attached(world))
    assert world.reader.requests[-1].text == f"look who woke up\n{CAT}"
    assert len(world.chat.reactions) == 2
    assert CAT not in str(world.log)


def test_a_picture_is_marked_even_if_its_message_came_without_extras(world):
    photo = with_pictures(world.earlier("ana", ""), attached(world)["pictures"])
    world.route(events.MessagePosted(photo))
    assert ask(world).quoted.text == f"[picture: {CAT}]"


def test_a_gif_whose_preview_comes_late_gets_one_reaction(world):
    world.set(reaction_probability=1)
    link = world.post("ana", "https://gifs.example/1")
    change(world, link, **attached(world))
    world.wait(5)
    assert world.chat.reactions == [(link.id, "🐱")]


@pytest.mark.parametrize("obstacle", ["rate", "pause", "opt-out", "bad news", "danger"])
def test_a_picture_that_could_bring_no_fitting_reaction_is_not_fetched(world, obstacle):
    world.set(reaction_probability=0 if obstacle == "rate" else 1)
    world.reader.readings["she died"] = reading("sadness")
    if obstacle == "pause":
        world.ask(Pause(10))
    elif obstacle == "opt-out":
        world.ask(SetOptOut(MEMBERS["ana"], True))
    elif obstacle == "danger":
        world.post("ana", "I want to kill myself")
    world.chat.picture = None
    world.post("ana", "she died" if obstacle == "bad news" else "", **attached(world))
    assert world.vision.requests == []


def test_danger_that_shows_while_it_looks_stops_the_reaction(world):
    world.set(reaction_probability=1)
    world.vision.holding = True
    photo = world.post("ana", "", **attached(world))
    world.post("ana", "I want to kill myself")
    finish_looking(world)
    assert world.events("reaction.skipped", message_id=str(photo.id), reason="danger")


def test_words_of_danger_in_a_picture_never_reach_the_chat_model(world):
    prompt = ask(world, **attached(world, "a note that says i want to kill myself"))
    assert ("kill" in str(prompt), "can't see" in prompt.note) == (False, True)


@pytest.mark.parametrize("where", ["attached", "replied to", "just before", "before a restart"])
def test_a_question_is_shown_the_picture_that_it_is_about(world, where):
    fields = attached(world)
    if where != "attached":
        photo = (world.earlier if where == "before a restart" else world.post)("ana", "", **fields)
        fields = {"quoted": photo} if where == "replied to" else {}
    prompt = ask(world, **fields)
    assert f"[picture: {CAT}]" in (prompt.quoted or prompt.history[-1]).text
    assert "You can see the picture" in prompt.note
    assert [type(each) for each in world.vision.requests] == [AskedPicture]


def test_the_same_words_about_another_picture_are_answered_again(world):
    for subject in (CAT, "a sofa"):
        world.post("ana", "", **attached(world, subject))
        assert subject in ask(world).quoted.text


def test_an_unrelated_question_or_an_opted_out_members_picture_is_not_looked_at(world):
    photo = world.post("ana", "", **attached(world))
    ask(world, "how tall is mount everest?")
    world.ask(SetOptOut(MEMBERS["ana"], True))
    ask(world, quoted=photo)
    ask(world)
    assert world.vision.requests == []


@pytest.mark.parametrize(("file", "reason"), [(None, "picture_gone"), ("", "picture_unreadable")])
def test_a_picture_that_it_could_not_see_costs_one_line_and_the_reply_says_so(world, file, reason):
    world.model.replies = ["So cute!"] * 3
    ask(world, "is he cute?", **attached(world, file))
    assert [line["reason"] for line in world.events("picture.unseen")] == [reason]
    assert world.chat.sent[-1].text == "Sorry, I can't see that picture."


def test_it_does_not_say_who_a_person_is(world):
    world.model.replies = ["That is Orla Venn!", "I can't tell, maybe Orla?", "I can't say who."]
    ask(world, "who is this?", **attached(world, "a woman on a stage"))
    assert [sent.text for sent in world.chat.sent] == ["I can't say who."]


def test_an_asked_picture_waits_for_no_idle_one_and_idle_ones_wait_for_replies(world):
    world.set(reaction_probability=1)
    world.vision.holding = world.model.holding = True
    for _ in range(12):
        world.post("ana", "", **attached(world))
    world.ping("ben", "what's this?", **attached(world))
    world.wait(10)
    assert [type(each) for each in world.vision.held.values()] == [IdlePicture, AskedPicture]
    assert not world.vision.is_held
    finish_looking(world)
    assert world.vision.is_held
    world.release_model()
    assert not world.vision.is_held


ERASURES = {
    "deleted": lambda world, photo: world.delete(photo),
    "removed": lambda world, photo: change(world, photo, pictures=photo.pictures[1:]),
    "opted out": lambda world, photo: world.ask(SetOptOut(MEMBERS["ana"], True)),
    "forgotten": lambda world, photo: (world.wait(1), world.ask(Forget())),
    "switched off": lambda world, photo: world.set(pictures=False),
}


@pytest.mark.parametrize("erasure", ERASURES)
def test_a_description_is_erased_with_its_message(world, erasure):
    photo = world.post("ana", "mine", **attached(world, CAT, "a sofa"))
    world.model.replies = ["What a fine tabby."]
    ask(world)
    change(world, photo)  # as when it is pinned
    assert CAT in str(ask(world, "lovely weather today", "cai"))
    ERASURES[erasure](world, photo)
    assert f"{GUILD}/{GENERAL}" in world.model.forgotten
    later = str(ask(world, "any plans for tonight?", "dee"))
    assert CAT not in later
    assert "tabby" not in later or erasure == "switched off"  # its own post is still in the channel


@pytest.mark.parametrize("erasure", ERASURES)
@pytest.mark.parametrize("asked", [False, True])
def test_a_picture_that_is_erased_while_it_looks_is_never_used(world, erasure, asked):
    world.set(reaction_probability=0 if asked else 1)
    world.vision.holding = True
    photo = world.post("ana", "", **attached(world, CAT, "a sofa"))
    if asked:
        world.ping("ben", "what's this?")
        world.wait(10)
    assert world.vision.held
    ERASURES[erasure](world, photo)
    finish_looking(world)
    assert CAT not in str(world.model.requests + world.reader.requests)
    assert world.chat.reactions == world.events("picture.unseen") == []
