"""An OpenAI-compatible server that says what a test tells it to, and keeps the prompts."""

import http.server
import json
import threading


class ModelServer(http.server.ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.prompts, self.replies, self.readings = [], [], 0
        self.asked, self.may_answer = threading.Event(), threading.Event()
        self.may_answer.set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """The bot hangs up on work that it no longer wants."""

    def write(self, body):
        if body.get("logprobs"):
            self.readings += 1
            return "happy"
        self.prompts.append("\n".join(turn["content"] for turn in body["messages"]))
        self.asked.set()
        self.may_answer.wait()
        return self.replies.pop(0) if self.replies else f"Reply number{len(self.prompts)}."


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self._send({"data": [{"id": "scripted"}]})

    def do_POST(self):
        text = self.server.write(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._send({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})

    def _send(self, answer):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass
