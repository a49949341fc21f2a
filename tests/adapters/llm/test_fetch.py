import http.server
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.llm.files.cache_folder import writing
from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.hub import remove_abandoned
from models.errors import InputError
from tests.adapters.llm.families import random_model

FETCH = """
import shutil, sys, types
shutil.disk_usage = lambda _: types.SimpleNamespace(free=float(sys.argv[2]) * 1e9)
from adapters.llm.files.fetch import fetch_model
try:
    print(fetch_model(sys.argv[1]))
except Exception as error:
    print(type(error).__name__, error)
"""


@pytest.fixture(scope="module")
def whole():
    return random_model("phi3").read_bytes()


@pytest.fixture
def hub(whole, tmp_path):
    """A stand-in for the hub, and a way to fetch from it with empty caches."""

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            self.send_response(server.status)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{"b" * 40}"')
            self.send_header("Content-Length", len(whole) if server.status == 200 else 0)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if server.stalls and "/resolve/" in self.path:
                server.stalled.release()
                self.rfile.read()  # until the client is gone
                return
            self.wfile.write(whole if server.status == 200 else b"")

        def log_message(self, *_):
            pass

    def start(name, free_gigabytes=100):
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
        }
        command = [sys.executable, "-c", FETCH, name, str(free_gigabytes)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=environment, text=True, **pipes)

    def fetch(*arguments):
        printed, server.told = start(*arguments).communicate()
        return printed

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.requests, server.fetch = 200, [], fetch
        server.start, server.stalls, server.stalled = start, False, threading.Semaphore(0)
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def test_a_hub_file_is_downloaded_once(hub, whole):
    path = hub.fetch("owner/repo:model.gguf").strip()
    hub.requests.clear()
    assert hub.fetch("owner/repo:model.gguf").strip() == path
    assert hub.requests == []
    assert fetch_model(path).read_bytes() == whole


@contextmanager
def killed_while_downloading(hub, name):
    hub.stalls = True
    with hub.start(name) as process:
        try:
            assert hub.stalled.acquire(timeout=60)
            hub.stalls = False
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("name", ["owner/repo:model.gguf", "reader"], ids=["GGUF", "checkpoint"])
def test_killed_downloads_do_not_pile_up(hub, tmp_path, name):
    for _ in range(2):
        with killed_while_downloading(hub, name):
            assert len(list(tmp_path.rglob("*.incomplete"))) == 1
    hub.fetch(name)
    assert list(tmp_path.rglob("*.incomplete")) == []


def test_a_download_that_is_still_running_is_left_alone(hub, tmp_path):
    with killed_while_downloading(hub, "owner/repo:model.gguf"):
        remove_abandoned("owner/repo", tmp_path / "hub")
        assert len(list(tmp_path.rglob("*.incomplete"))) == 1


def test_two_first_fetches_at_once_both_get_the_whole_file(hub, whole):
    for process in [hub.start("owner/repo:model.gguf") for _ in range(2)]:
        assert fetch_model(process.communicate()[0]).read_bytes() == whole


@pytest.mark.parametrize(("name", "status"), [("medium", 403), ("a/b:c.gguf", 404), ("tiny", 401)])
def test_a_refused_download_names_the_cause_and_the_alternatives(hub, name, status):
    hub.status = status
    (line,) = hub.fetch(name).splitlines()
    assert line.startswith("GuildmateError") and f"HTTP {status}" in line and "--model" in line


def test_medium_is_taken_ready_made_where_the_hub_gives_it(hub):
    assert hub.fetch("medium").strip().endswith("SmolLM3-Q4_K_M.gguf")
    assert "1.9 GB" in hub.told and not any("HuggingFaceTB" in path for path in hub.requests)


def test_otherwise_the_checkpoint_is_announced_and_tried(hub):
    hub.status = 404
    hub.fetch("medium")
    assert "6.2 GB" in hub.told and "HuggingFaceTB/SmolLM3-3B" in hub.requests[-1]


@pytest.mark.parametrize(("free", "needed"), [(1, "1.9 GB"), (10, "14.3 GB")])
def test_too_little_disk_space_is_said_before_anything_large_is_fetched(hub, free, needed):
    hub.status = 404
    (line,) = hub.fetch("medium", free).splitlines()
    assert needed in line and "Free some" in line
    assert not any("HuggingFaceTB" in path for path in hub.requests)


def test_a_preset_is_found_in_any_letter_case(tiny_gguf):
    assert fetch_model(" Tiny\n") == tiny_gguf


def test_a_path_may_start_at_the_home_folder(whole, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my model.GGUF").write_bytes(whole)
    assert fetch_model("~/my model.GGUF") == tmp_path / "my model.GGUF"


@pytest.mark.parametrize("name", ["smal", "missing.gguf", "owner/repo", "a\0b", "x" * 5000])
def test_an_unknown_name_lists_what_is_accepted(name):
    with pytest.raises(InputError, match="tiny, small, medium, large"):
        fetch_model(name)


@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>"])
def test_another_kind_of_file_is_not_a_gguf(tmp_path, content):
    (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(InputError, match="not a GGUF"):
        fetch_model(str(tmp_path / "model.gguf"))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        fetch_model(str(tmp_path))


def test_a_missing_part_of_a_split_model_is_named(whole, tmp_path):
    (tmp_path / "big-00001-of-00002.gguf").write_bytes(whole)
    with pytest.raises(InputError, match="big-00002-of-00002"):
        fetch_model(str(tmp_path / "big-00001-of-00002.gguf"))


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_file_cut_anywhere_is_reported_as_cut_short(whole, tmp_path, data):
    length = data.draw(st.integers(4, len(whole) - 1) | st.just(len(whole) - 1))
    (tmp_path / "cut.gguf").write_bytes(whole[:length])
    with pytest.raises(InputError, match="cut short"):
        fetch_model(str(tmp_path / "cut.gguf"))


def test_an_interrupted_conversion_leaves_no_model_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / "model.gguf") as partial:
        partial.write_bytes(b"GGUF")
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == []


def test_what_a_killed_conversion_left_is_removed_and_never_taken_for_the_model(tmp_path):
    (tmp_path / "model.gguf.partial").write_bytes(b"GG")
    with writing(tmp_path / "model.gguf"):
        pass
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == []
