import os
import signal
import subprocess
import sys

import gguf
import psutil
import pytest

from actors.inference.port import JobDone, ModelDied, ModelReady
from adapters.llm.factory import open_chat_model
from adapters.llm.files.convert import save
from adapters.llm.options import ModelOptions
from models.reading.reading import Reading
from models.work import Completion, ReadRequest
from tests.adapters.llm.driver import Driver, chat
from tests.adapters.llm.families import random_model

PARENT = """
import sys, threading
from adapters.llm.factory import open_chat_model
from adapters.llm.options import ModelOptions
from tests.adapters.llm.driver import Driver, chat
with Driver(open_chat_model(ModelOptions(threads=1, calibrate=False), sys.argv[1])) as driver:
    driver.submit(chat(*["Ana: " + "words " * 100] * 20))
    print(driver.ready.pid, flush=True)
    threading.Event().wait()
"""


@pytest.fixture
def model():
    return open_chat_model(ModelOptions(threads=1, calibrate=False), str(random_model("phi3")))


def has_ended(process):
    try:
        process.wait(timeout=0.05)
    except psutil.TimeoutExpired:
        return process.status() == psutil.STATUS_ZOMBIE  # nobody may be reaping orphans
    return True


@pytest.mark.parametrize("hung", [False, True])
@pytest.mark.timeout(120)
def test_the_worker_dies_with_a_killed_parent(tiny_gguf, hung):
    with subprocess.Popen([sys.executable, "-c", PARENT, tiny_gguf], stdout=subprocess.PIPE) as bot:
        worker = psutil.Process(int(bot.stdout.readline()))
        if hung:
            worker.suspend()
        bot.kill()
    while not has_ended(worker):
        pass


def test_the_worker_is_silent_ignores_ctrl_c_and_has_no_secrets(model, monkeypatch, capfd):
    for name in ("DISCORD_TOKEN", "GUILDMATE_PANEL_TOKEN", "HF_TOKEN"):
        monkeypatch.setenv(name, "hunter2")
    with Driver(model) as driver:
        os.kill(driver.ready.pid, signal.SIGINT)
        reading, completion = driver.run(ReadRequest("hi \ud83d\0"), chat("Ana: hi \ud83d\0"))
        assert isinstance(reading, Reading) and isinstance(completion, Completion)
        assert "hunter2" not in psutil.Process(driver.ready.pid).environ().values()
    assert capfd.readouterr() == ("", "")


def test_it_starts_in_a_folder_that_has_its_own_models_package(model, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "__init__.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with Driver(model) as driver:
        assert driver.run(ReadRequest("hi"))[0].feelings


def test_a_killed_worker_is_reported_and_can_be_started_again(model):
    with Driver(model) as driver:
        os.kill(driver.ready.pid, signal.SIGKILL)
        death = driver.next_event()
        assert isinstance(death, ModelDied) and not death.bad_input and "Killed" in death.reason
        driver.submit(ReadRequest("goes nowhere"))
        model.start(driver.events.put)
        assert isinstance(driver.next_event(), ModelReady)
        assert driver.run(ReadRequest("hi"))[0].feelings


def test_a_hung_worker_blocks_no_caller_and_stops_without_another_event(model):
    with Driver(model) as driver:
        os.kill(driver.ready.pid, signal.SIGSTOP)
        for _ in range(100):  # far more than a pipe holds
            driver.submit(ReadRequest("x" * 4000))
    model.stop()
    assert not psutil.pid_exists(driver.ready.pid)
    assert driver.events.empty()


def test_a_gguf_that_llama_cpp_cannot_load_is_bad_input(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "odd.gguf", "unheard-of")
    save(writer)
    driver = Driver(open_chat_model(ModelOptions(), str(tmp_path / "odd.gguf")))
    driver.model.start(driver.events.put)
    death = driver.next_event()
    driver.model.stop()
    assert death.bad_input and "unheard-of" in death.reason and "\n" not in death.reason


def test_a_reading_overtakes_replies_and_cancelled_work_is_not_answered(tiny_gguf):
    with Driver(open_chat_model(ModelOptions(calibrate=False), "tiny")) as driver:
        long_chat = ["Ana: " + "words " * 20] * 12
        cancelled = driver.submit(chat(*long_chat, conversation="a"))
        reply = driver.submit(chat(*long_chat, conversation="b"))
        pick = driver.submit(ReadRequest("hello"))
        first = driver.next_event()
        driver.model.cancel(cancelled)
        second = driver.next_event()
        assert [first.job_id, second.job_id] == [pick, reply]
        assert isinstance(second, JobDone)
        assert driver.run(ReadRequest("still there"))[0].feelings
