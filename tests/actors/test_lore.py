"""Lore on the real actors, with a reader that takes film and movie to mean the same."""

from dataclasses import replace

import numpy as np
import pytest

from actors.inference.port import ModelReady
from actors.lore_requests import ListLore, PutLore, RemoveLore, ShowLore, TryLore
from actors.requests import Forget
from models.memory.lore import MAX_PASSAGES, RECALLED_TOKENS, tokens_in
from models.memory.passages import from_entry, from_text
from models.moment import HOUR
from models.why_not import Failure
from models.work import ReadRequest
from tests.fakes import ScriptedModel, reading
from tests.world import ELSEWHERE, OTHER_GUILD, World

MOVIES = from_entry("Movie night", "Fridays at eight.")
SHOWN = "Movie night: Fridays at eight."
BY_MEANING, BY_WORDS = "any films soon?", "when is movie night?"


class Reader(ScriptedModel):
    def __init__(self, embedder="first"):
        super().__init__()
        self.embedder = embedder

    def start(self, notify):
        def named(event):
            is_ready = isinstance(event, ModelReady)
            notify(replace(event, embedder=self.embedder) if is_ready else event)

        super().start(named)

    def submit(self, job_id, request):
        text = request.text.lower()
        meaning = 0 if "film" in text or "movie" in text else 1 if text.endswith(".") else 2
        vector = np.roll(np.eye(3, dtype=np.float16)[meaning], self.embedder == "second")
        self.usual_reading = replace(
            reading(), embedding=vector.tobytes() if self.embedder else b""
        )
        self.readings[request.text] = self.usual_reading
        super().submit(job_id, request)


@pytest.fixture
def world():
    with World(reader=Reader()) as world:
        yield world


def recalled(world, text, **where):
    return world.ask(TryLore(text), **where).lore.recalled


def prompt_for(world, text, **where):
    world.wait(60)
    world.ping("ana", text, **where)
    return repr(world.model.prompts[-1])


def count_calls(store, name):
    calls, method = [], getattr(store, name)
    setattr(store, name, lambda *given: calls.append(method(*given)))
    return calls


def test_a_reply_is_shown_the_lore_that_fits_and_only_in_its_own_server(world):
    assert world.ask(PutLore(MOVIES)).text == 'Added the entry "Movie night" (1 passage).'
    assert "Fridays" not in prompt_for(world, "good morning")
    assert "Fridays" not in prompt_for(world, BY_WORDS, channel=ELSEWHERE)
    assert recalled(world, BY_WORDS, guild=OTHER_GUILD) == ()
    assert "Fridays" in prompt_for(world, BY_MEANING)
    world.ask(Forget())
    world.restart()
    assert recalled(world, BY_MEANING) == (SHOWN,)


def test_removed_lore_leaves_a_reply_that_is_being_written(world):
    world.ask(PutLore(MOVIES))
    world.model.holding, world.model.replies = True, []
    assert "Fridays" in prompt_for(world, BY_MEANING)
    assert "Removed" in world.ask(RemoveLore(" movie_NIGHT ")).text
    world.release_model()
    assert "Fridays" not in repr(world.model.prompts[-1])
    assert len(world.chat.sent) == 1
    assert world.ask(ShowLore("Movie night")).refusal == "unknown_lore"


def test_a_file_replaces_its_earlier_version_and_nothing_else_is_overwritten(world):
    world.ask(PutLore(MOVIES))
    world.ask(PutLore(from_text("my rules.md", "Pets are welcome.")))
    assert recalled(world, "are pets welcome.") == ("Pets are welcome.",)
    assert "Replaced" in world.ask(PutLore(from_text("My_rules.md", "Pets are banned."))).text
    assert recalled(world, "are pets welcome.") == ("Pets are banned.",)
    for source in (from_entry("movie night", "Never."), from_text("Movie night", "Never.")):
        assert world.ask(PutLore(source)).refusal == "lore_exists"
    assert world.ask(PutLore(from_entry("Other", "Hm."), replace=True)).refusal == "unknown_lore"
    full = replace(MOVIES, name="Huge", passages=MOVIES.passages * (MAX_PASSAGES - 1))
    assert world.ask(PutLore(full)).refusal == "lore_full"
    assert [each.name for each in world.ask(ListLore()).lore.sources] == [
        MOVIES.name,
        "My_rules.md",
    ]
    assert world.ask(ShowLore("movie night")).lore.shown.text == MOVIES.text


def test_embedding_takes_one_place_and_lore_works_by_words_meanwhile(world):
    world.reader.holding = True
    world.ask(PutLore(from_text("story", "".join(f"Chapter {n}.\n\n" for n in range(450)))))
    assert world.ask(PutLore(MOVIES)).refusal is None
    assert len(world.reader.held) == 1
    assert world.ask(ListLore()).lore.to_embed == 451
    world.reader.holding = False  # the one job stays held
    assert "Fridays" in prompt_for(world, BY_WORDS)
    assert recalled(world, BY_MEANING) == ()
    world.release_model()
    world.wait(HOUR)
    assert world.ask(ListLore()).lore.to_embed == 0
    assert recalled(world, BY_MEANING) == (SHOWN,)


def test_a_change_of_reader_embeds_again_and_no_reader_loses_nothing(world):
    world.ask(PutLore(MOVIES))
    for embedder, by_meaning in (("", ()), ("second", (SHOWN,))):
        world.reader.embedder, world.reader.requests = embedder, []
        world.restart()
        assert recalled(world, BY_WORDS) == (SHOWN,)
        assert recalled(world, BY_MEANING) == by_meaning
        assert (ReadRequest(SHOWN) in world.reader.requests) == bool(embedder)


def test_the_index_is_loaded_only_for_use_and_dropped_when_idle(world):
    loads = count_calls(world.store.lore, "passages")
    prompt_for(world, BY_WORDS)
    world.ask(PutLore(MOVIES))
    assert not loads
    prompt_for(world, BY_WORDS)
    prompt_for(world, BY_MEANING)
    assert len(loads) == 1
    world.wait(2 * HOUR)
    assert len(loads) == 1
    assert "Fridays" in prompt_for(world, BY_MEANING)
    assert len(loads) == 2


@pytest.mark.parametrize("answers", [True, False], ids=["fails", "hangs"])
def test_a_reply_goes_out_without_lore_while_the_database_is_away(world, answers):
    world.ask(PutLore(MOVIES))
    away = Failure("not_stored", "The database is away.")
    world.store.lore.passages = lambda *given: answers and given[-1](away)
    world.ping("ana", BY_WORDS)
    world.wait(20)
    assert len(world.chat.sent) == 1
    del world.store.lore.passages
    world.wait(600)
    assert "Fridays" in prompt_for(world, BY_MEANING)


def test_long_passages_are_held_to_the_budget(world):
    text = "\n\n".join(f"Film {n} " + "is very long, " * 30 for n in range(9))
    world.ask(PutLore(from_text("films", text)))
    assert RECALLED_TOKENS / 2 < sum(map(tokens_in, recalled(world, BY_MEANING))) <= RECALLED_TOKENS
