"""Scripted servers that refuse fields, lie under other paths or have one slot, as real ones do."""

import http.server
import json
import threading
import time

import pytest

from tests.adapters.llm.driver import chat
from tests.adapters.llm.test_server_model import KEY, connect, saying

THINKING = {"chat_template_kwargs", "reasoning_effort"}
REFUSALS = {
    "in param": lambda name, _: {"error": {"message": "Unsupported.", "param": name}},
    "in message": lambda name, _: {"error": {"message": f"`{name}` is not supported"}},
    "in a list": lambda name, _: [{"error": {"message": f'Unknown name "{name}"', "code": 400}}],
    "by pydantic": lambda name, _: {"detail": [{"type": "extra_forbidden", "loc": ["body", name]}]},
    "with the request": lambda name, body: {"message": f"{name} is wrong in {body}"},
    "unnamed": lambda *_: "Bad request",
}


@pytest.fixture
def server():
    """`answer` maps a request's body to a status and the JSON to send."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send("/models", lambda: (200, {"data": [{"id": "only"}]}))

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.bodies.append(body)
            self.send("/chat/completions", lambda: server.answer(body))

        def send(self, path, answer):
            status, data = answer() if self.path == server.base + path else (404, {})
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(data).encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.base, server.bodies = f"http://127.0.0.1:{server.server_port}", "/v1", []
        server.answer = lambda _: (200, saying("Hi."))
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def refusing(names, style, text="Hi."):
    def answer(body):
        wrong = [name for name in body if name in names]
        return (400, REFUSALS[style](wrong[0], body)) if wrong else (200, saying(text))

    return answer


def reply(driver, text="Ana: which seed, at what temperature?"):
    return driver.run(chat(text))[0]


@pytest.mark.parametrize("style", REFUSALS)
@pytest.mark.parametrize(
    "refused",
    [{"reasoning_effort"}, {"seed"}, {"max_tokens", "temperature", "chat_template_kwargs"}],
    ids=["older vLLM", "no seed", "newer OpenAI"],
)
def test_only_the_refused_fields_are_left_out_and_they_are_remembered(server, style, refused):
    with connect(server.url) as driver:
        reply(driver)
        whole = server.bodies[-1]
        server.answer = refusing(refused, style)
        assert {reply(driver).text for _ in refused} == {"Hi."}
        server.bodies.clear()
        assert reply(driver).text == "Hi."
    (sent,) = server.bodies
    assert whole.keys() - sent.keys() == refused
    assert sent.get("max_tokens", sent.get("max_completion_tokens")) == whole["max_tokens"]


@pytest.mark.parametrize("style", REFUSALS)
def test_a_server_that_refuses_logprobs_still_reads_and_replies(server, style):
    server.answer = refusing({"logprobs", "top_logprobs"}, style, "pizza")
    with connect(server.url) as driver:
        assert driver.read("dinner is here")[0].feelings
        assert reply(driver).text == "pizza"
    assert server.bodies[-1].keys() >= THINKING


@pytest.mark.parametrize(("error", "most_requests"), [({"param": "messages[1]"}, 1), ({}, 10)])
def test_a_refusal_of_the_conversation_costs_no_field(server, error, most_requests):
    with connect(server.url) as driver:
        answer, server.answer = server.answer, lambda _: (400, {"error": error})
        assert "HTTP 400" in reply(driver).reason
        assert len(server.bodies) <= most_requests
        server.answer = answer
        reply(driver)
    assert server.bodies[-1].keys() == server.bodies[0].keys()


def test_an_error_shows_its_labels_and_neither_the_key_nor_chat(server):
    error = {"type": "invalid_request_error", "code": "content_filter", "param": "messages"}
    with connect(server.url, model_api_key=KEY) as driver:
        server.answer = lambda body: (400, {"error": error | {"message": f"{KEY} {body}"}})
        shown = reply(driver, "Ana: my cat is Biscuit").reason
        echo = {"type": f"bad_{KEY}", "code": "Biscuit", "param": "cat is Biscuit!"}
        server.answer = lambda _: (403, {"error": echo})
        echoed = reply(driver, "Ana: my cat is Biscuit").reason
    assert "HTTP 400 (type invalid_request_error, code content_filter, param messages)" in shown
    assert "HTTP 403." in echoed
    assert KEY not in shown + echoed and "Biscuit" not in shown + echoed


@pytest.mark.parametrize(
    ("typed", "base"),
    [
        ("/openai/v1", "/openai/v1"),
        ("/openai", "/openai/v1"),
        ("/v1beta/openai/", "/v1beta/openai"),
        ("/api/paas/v4", "/api/paas/v4"),
        ("/v2/my-endpoint/v1", "/v2/my-endpoint/v1"),
        ("/inference", "/inference"),
        ("", ""),
        ("/v1/chat/completions", "/v1"),
    ],
)
def test_a_base_address_may_end_in_anything(server, typed, base):
    server.base = base
    with connect(server.url + typed) as driver:
        assert reply(driver).text == "Hi."
    assert len(server.bodies) == 1


def test_three_mentions_at_once_on_one_slot_are_all_answered(server):
    """30 s a reply against a limit of 45, scaled down: the second and third end past the limit."""
    slot = threading.Lock()

    def answer(_):
        with slot:
            time.sleep(0.8)
        return 200, saying("Hi.")

    server.answer = answer
    with connect(server.url, model_timeout_seconds=1.5) as driver:
        results = driver.run(*(chat("Ana: hi", conversation=name) for name in "abc"))
    assert [each.text for each in results] == ["Hi."] * 3
