"""A plain HTTP client for the panel, which adds nothing that a test did not ask for."""

import http.client
import json
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

from yarl import URL

TIMEOUT = 60


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, url, token):
        self.url, self.token = str(url), token
        self.link = str(URL(self.url).with_query(token=token))

    @classmethod
    def of(cls, bot, data_dir):
        url = bot.wait_for("panel.listening")["url"]
        return cls(url, (data_dir / "panel-token").read_text().strip())

    @contextmanager
    def open(self, method, path, body=None, headers=None, signed=True):
        """A body of bytes is sent as it is, and any other as JSON."""
        if not isinstance(body, bytes | None):
            body = json.dumps(body).encode()
        bearer = {"Authorization": f"Bearer {self.token}"} if signed else {}
        url = URL(self.url)
        with closing(http.client.HTTPConnection(url.host, url.port, timeout=TIMEOUT)) as connection:
            connection.request(method, path, body, bearer | (headers or {}))
            yield connection.getresponse()

    def send(self, *request, **options):
        with self.open(*request, **options) as response:
            return Reply(response.status, response.headers, response.read())

    def get(self, path):
        reply = self.send("GET", path)
        assert reply.status == 200, reply.body
        return reply.json

    def values(self, guild):
        return {k: v["value"] for k, v in self.get(f"{guild.path}/settings")["settings"].items()}

    def change(self, guild, **values):
        reply = self.send("PATCH", f"{guild.path}/settings", values)
        assert reply.status == 200, reply.body

    def act(self, action, **fields):
        return self.send("POST", f"/api/actions/{action}", fields)

    def until(self, path, wanted, timeout=TIMEOUT):
        """For what the bot tells of only when asked."""
        deadline = time.monotonic() + timeout
        while not wanted(answer := self.send("GET", path).json):
            assert time.monotonic() < deadline, answer
            time.sleep(0.02)
        return answer

    def finished_rounds(self):
        def over(answer):
            return all(each["state"] in ("finished", "stopped") for each in answer["rounds"])

        return self.until("/api/rounds", over)["rounds"]

    @contextmanager
    def events(self, query=""):
        with self.open("GET", f"/api/events{query}") as response:
            assert response.status == 200
            yield (json.loads(line[6:]) for line in response if line.startswith(b"data: "))
