"""The lore model on the real actors. Unlike the reader, it knows that a flick is a movie."""

from dataclasses import replace

import numpy as np
import pytest

from actors.inference.port import JobDone, ModelDied, ModelReady
from actors.lore_requests import ListLore, PutLore, RemoveLore
from models.memory.passages import from_entry
from models.reading.reading import Reading
from tests.actors.test_lore import BY_MEANING, MOVIES, SHOWN, Reader, prompt_for, recalled
from tests.fakes import ScriptedModel
from tests.world import OTHER_GUILD, World

IN_SLANG = "any flicks soon?"
IN_GERMAN = "gibt es bald einen film?"


class LoreModel(ScriptedModel):
    is_loaded, loads_at_once, embedder = False, True, "one"

    def start(self, notify):
        self.notify, self.is_loaded = notify, True
        if self.loads_at_once:
            self.get_ready()

    def get_ready(self):
        self.notify(ModelReady("lore", None, 16, 0, embedder=self.embedder))

    def finish(self, job_id):
        text = self.held.pop(job_id).text.lower()
        meaning = 0 if "flick" in text or "movie" in text else 1 if text.endswith(".") else 2
        vector = np.roll(np.eye(3, dtype=np.float16)[meaning], self.embedder == "two")
        read = Reading(embedding=vector.tobytes())
        self.notify(JobDone(job_id, replace(read, language="German" if "gibt" in text else "")))

    def stop(self):
        self.is_loaded = False


@pytest.fixture
def world():
    with World(reader=Reader(), lore=LoreModel()) as world:
        yield world


def test_it_is_loaded_only_while_some_server_has_lore(world):
    world.ask(ListLore())
    world.store.lore.may_hold = lambda guild_id: True  # as before the database has been read
    world.restart()
    prompt_for(world, IN_SLANG)
    assert not world.events("lore_model.started")
    del world.store.lore.may_hold
    world.ask(PutLore(MOVIES))
    world.ask(PutLore(MOVIES), OTHER_GUILD)
    world.restart()
    assert world.lore_model.is_loaded
    world.ask(RemoveLore(MOVIES.name), OTHER_GUILD)
    assert "Fridays" in prompt_for(world, IN_SLANG)
    world.ask(RemoveLore(MOVIES.name))
    assert not world.lore_model.is_loaded


def test_the_reader_does_alone_until_it_has_loaded_and_while_it_hangs_or_is_down(world):
    model = world.lore_model
    model.loads_at_once = False
    world.ask(PutLore(MOVIES))
    assert (recalled(world, BY_MEANING), recalled(world, IN_SLANG)) == ((SHOWN,), ())
    model.get_ready()
    world.wait(5)
    assert recalled(world, IN_SLANG) == (SHOWN,)

    model.holding = True
    world.ping("ana", BY_MEANING)
    world.wait(10)
    assert "Fridays" in repr(world.model.prompts[-1])

    model.notify(ModelDied("There is no network."))
    world.reader.requests.clear()
    world.ask(PutLore(from_entry("Cinema", "A film each day.")))
    assert len(recalled(world, BY_MEANING)) == 2
    assert not any("Fridays" in request.text for request in world.reader.requests)


def test_other_languages_are_left_to_the_reader(world):
    world.ask(PutLore(MOVIES))
    assert recalled(world, IN_GERMAN) == (SHOWN,)
    world.ask(RemoveLore(MOVIES.name))
    world.ask(PutLore(from_entry("Kino", "Freitags gibt es einen Film.")))
    world.wait(5)
    assert recalled(world, "any movies soon?") == ("Kino: Freitags gibt es einen Film.",)


def test_another_lore_model_embeds_again_and_none_keeps_the_readers_embeddings(world):
    world.ask(PutLore(MOVIES))
    world.wait(5)
    world.lore_model.embedder = "two"
    world.restart()
    world.wait(5)
    assert recalled(world, IN_SLANG) == (SHOWN,)
    world.lore_model, world.reader.requests = None, []
    world.restart()
    assert world.reader.requests == []
    assert (recalled(world, BY_MEANING), recalled(world, IN_SLANG)) == ((SHOWN,), ())
