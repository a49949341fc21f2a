"""Real models for the tests: fetched on first use, then taken from the user's cache.

Each pytest worker runs these fixtures. A fetch holds a file lock, so only one downloads.
"""

import shutil
import socket
import subprocess
import time
import urllib.request

import pytest

from adapters.llm.files.fetch import fetch_model


@pytest.fixture(scope="session")
def small_gguf():
    return fetch_model("small")


@pytest.fixture(scope="session", autouse=True)
def reader_gguf():
    """Fetched first, or whichever bot process came first would announce the download."""
    return fetch_model("reader")


@pytest.fixture(scope="session")
def tiny_gguf():
    return fetch_model("tiny")


@pytest.fixture(scope="session")
def llama_server_url(small_gguf):
    program = shutil.which("llama-server")
    if program is None:
        pytest.skip("llama-server is not on PATH; conda-forge's llama.cpp package has it")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 2 --threads 1".split()
    server = subprocess.Popen(
        [program, "--model", small_gguf, *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        url = f"http://127.0.0.1:{port}"
        while not _is_healthy(url):
            assert server.poll() is None, "llama-server ended while starting"
            time.sleep(0.1)
        yield url
    finally:
        server.kill()
        server.wait()


def _is_healthy(url):
    try:
        with urllib.request.urlopen(f"{url}/health", timeout=5):
            return True
    except OSError:
        return False
