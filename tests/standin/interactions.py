"""One use of a command, and the routes by which the bot answers it."""

import secrets
import time
from dataclasses import dataclass, field

from tests.standin.channel_routes import check_content
from tests.standin.errors import ApiError, check_form
from tests.standin.messages import bare_payload
from tests.standin.records import TIMEOUT

DEADLINE_SECONDS = 3
FOLLOW_UP_SECONDS = 15 * 60
EPHEMERAL = 64
MESSAGE, DEFERRAL, CHOICES = 4, 5, 8


@dataclass(frozen=True)
class Answer:
    text: str  # the content, then the words of any embeds
    ephemeral: bool
    body: dict = field(repr=False)


def _text_of(body):
    parts = [check_content(body)]
    for embed in body.get("embeds") or ():
        parts += [embed.get("title"), embed.get("description")]
        parts += [f"{each['name']}: {each['value']}" for each in embed.get("fields", ())]
        parts.append(embed.get("footer", {}).get("text"))
    return "\n".join(filter(None, parts))


class Interaction:
    def __init__(self, channel, name):
        self.world, self.channel, self.name = channel.world, channel, name
        self.id, self.token = self.world.snowflake(), secrets.token_urlsafe(24)
        self.acknowledged_after = None
        self.deferred = self.ephemeral = False
        self.answers = []
        self.choices = None
        self._started = time.monotonic()

    def __repr__(self):
        return f"<{self.name}, answered {self.answers}>"

    @property
    def age(self):
        return time.monotonic() - self._started

    def wait_acknowledged(self):
        self.world.wait_until(
            lambda: self.acknowledged_after is not None,
            f"{self.name} to be answered or deferred within Discord's deadline",
            max(0, DEADLINE_SECONDS - self.age),
        )

    def wait_answer(self, containing="", timeout=TIMEOUT):
        self.wait_acknowledged()
        with self.world.changed:
            answer = self.world.changed.wait_for(
                lambda: next((each for each in self.answers if containing in each.text), None),
                timeout,
            )
        assert answer, f"Waited {timeout} s for an answer containing {containing!r} to {self!r}"
        return answer

    def acknowledge(self, kind, data):
        if self.acknowledged_after is not None:
            raise ApiError(40060)
        if self.age > DEADLINE_SECONDS:
            raise ApiError(10062)
        check_form(kind in (MESSAGE, DEFERRAL, CHOICES), "unsupported type of response")
        self.ephemeral = bool(data.get("flags", 0) & EPHEMERAL)
        self.deferred = kind == DEFERRAL
        if kind == CHOICES:
            choices = [(each["name"], each["value"]) for each in data["choices"]]
            check_form(len(choices) <= 25, "choices must be 25 or fewer in length")
            lengths = [len(str(part)) for choice in choices for part in choice]
            check_form(all(1 <= n <= 100 for n in lengths), "a choice must be 1 to 100 in length")
            self.choices = choices
        elif kind == MESSAGE:
            self.answer(data, self.ephemeral)
        self.acknowledged_after = self.age

    def answer(self, body, ephemeral):
        self.answers.append(Answer(_text_of(body), ephemeral, body))
        return self.message_payload()

    def message_payload(self):
        content = (self.answers[-1].body.get("content") if self.answers else None) or ""
        return bare_payload(self.id, self.channel.id, self.world.user, content)


class InteractionRoutes:
    def __init__(self):
        self.by_token = {}
        webhook = "/webhooks/{application}/{token}"
        self.routes = {
            "callback": ("POST /interactions/{id}/{token}/callback", self._callback),
            "follow_up": (f"POST {webhook}", self._follow_up),
            "response": (f"GET {webhook}/messages/{{message}}", self._response),
            "edit_response": (f"PATCH {webhook}/messages/{{message}}", self._edit),
        }

    def _callback(self, call):
        interaction = self.by_token.get(call.path["token"])
        if not interaction:
            raise ApiError(10062)
        kind = call.body["type"]
        interaction.acknowledge(kind, call.body.get("data") or {})
        message = {"message": interaction.message_payload()} if kind == MESSAGE else {}
        return {"interaction": {"id": str(interaction.id)}, "resource": {"type": kind, **message}}

    def _acknowledged(self, call):
        interaction = self.by_token.get(call.path["token"])
        if not interaction or interaction.acknowledged_after is None:
            raise ApiError(10015)
        if interaction.age > FOLLOW_UP_SECONDS:
            raise ApiError(50027)
        return interaction

    def _follow_up(self, call):
        interaction = self._acknowledged(call)
        if interaction.deferred and not interaction.answers:
            # It replaces the "thinking" placeholder, whose audience can no longer change.
            return self._edit(call)
        return interaction.answer(call.body, bool(call.body.get("flags", 0) & EPHEMERAL))

    def _response(self, call):
        return self._acknowledged(call).message_payload()

    def _edit(self, call):
        interaction = self._acknowledged(call)
        return interaction.answer(call.body, interaction.ephemeral)
