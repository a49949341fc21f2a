"""The real vision model in its own process."""

import queue
import threading

import pytest
from PIL import Image

from actors.inference.port import JobDone, ModelBusy, ModelDied
from adapters.llm.factory import open_vision_model
from adapters.llm.files.vision_files import fetch_vision
from adapters.llm.options import ModelOptions
from adapters.llm.process.client import ChildModel
from models.errors import GuildmateError, InputError
from models.work import AskedPicture, IdlePicture
from tests.adapters.llm.driver import Driver
from tests.drawings import cat, png_that_claims, saved, sign


@pytest.fixture(scope="module")
def vision():
    with Driver(open_vision_model(ModelOptions())) as driver:
        yield driver


def test_bad_files_fail_alone_and_the_next_picture_is_described(vision):
    files = saved(cat())[:900], png_that_claims(50_000, 50_000), saved(cat(), "JPEG")
    damaged, bomb, described = vision.run(*map(IdlePicture, files))
    assert (damaged.code, bomb.code) == ("picture_unreadable", "picture_too_large")
    assert "cat" in described.text


def test_an_idle_picture_waits_while_it_is_held_and_an_asked_one_passes_it(vision):
    vision.model.hold_idle_work(True)
    withdrawn = vision.submit(IdlePicture(saved(Image.new("RGB", (1, 1)))))
    assert isinstance(vision.events.get(timeout=60), ModelBusy)  # so it has begun, and is alive
    vision.model.cancel(withdrawn)
    idle = vision.submit(IdlePicture(saved(cat())))
    (asked,) = vision.run(AskedPicture(saved(sign("CLOSED TODAY")), wants_writing=True))
    assert "closed today" in asked.text.lower()
    vision.model.hold_idle_work(False)
    done = vision.next_event()
    assert (type(done), done.job_id, "cat" in done.result.text) == (JobDone, idle, True)


def test_an_operators_model_needs_a_projector_that_is_one(tiny_gguf):
    assert open_vision_model(ModelOptions(vision_model="None")) is None
    with pytest.raises(InputError, match="needs its projector"):
        open_vision_model(ModelOptions(vision_model=str(tiny_gguf)))
    with pytest.raises(InputError, match="is not a projector"):
        fetch_vision(str(tiny_gguf), str(tiny_gguf))


def test_a_projector_of_another_model_ends_the_process_with_the_remedy(small_gguf):
    _, projector, _ = fetch_vision("vision", None)
    options = ModelOptions(vision_model=str(small_gguf), vision_projector=str(projector))
    driver = Driver(open_vision_model(options))
    driver.model.start(driver.events.put)
    assert "--vision-projector" in driver.next_event().reason
    driver.model.stop()


def test_a_download_blocks_nobody_shows_life_and_fails_as_an_event():
    events, may_fail = queue.SimpleQueue(), threading.Event()

    def download():
        may_fail.wait(60)
        raise GuildmateError("There is no network.")

    ChildModel(download).start(events.put)
    assert events.get(timeout=60) == ModelBusy()
    may_fail.set()
    while (event := events.get(timeout=60)) == ModelBusy():
        pass
    assert event == ModelDied("There is no network.")
