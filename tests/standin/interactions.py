"""One use of a command, a button, a menu or a form, and the routes by which the bot answers it.

answer = discord.slash(ana, channel, "memories").wait_answer()    # channel None: in the bot's DMs
answer.text, answer.labels, answer.files                          # files: {name: bytes}
answer.click("Delete all")                                        # each gives a new Interaction
answer.choose("placeholder", "an option's label", or_a_channel)
answer.click("Correct").submit("the first field's text")          # wait_form() shows the form

`later=` seconds dates a click that far ahead.
"""

import secrets
import time
from dataclasses import dataclass, field

from tests.standin import components
from tests.standin.channel_routes import check_content
from tests.standin.errors import ApiError, check_form
from tests.standin.messages import bare_payload
from tests.standin.permissions import permissions_of
from tests.standin.records import TIMEOUT

DEADLINE_SECONDS = 3
FOLLOW_UP_SECONDS = 15 * 60
FILE_BYTES = 10 << 20
EPHEMERAL = 64
COMMAND, COMPONENT, AUTOCOMPLETE, SUBMISSION = 2, 3, 4, 5
MESSAGE, DEFERRAL, DEFERRED_UPDATE, UPDATE, CHOICES, FORM = 4, 5, 6, 7, 8, 9
RESPONSES = {
    COMMAND: (MESSAGE, DEFERRAL, FORM),
    COMPONENT: (MESSAGE, DEFERRAL, DEFERRED_UPDATE, UPDATE, FORM),
    AUTOCOMPLETE: (CHOICES,),
    SUBMISSION: (MESSAGE, DEFERRAL, DEFERRED_UPDATE, UPDATE),
}


@dataclass
class Reply:
    """A message that answers an interaction, as it now stands."""

    id: int
    ephemeral: bool
    body: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """A reply as it stood after one request. Clicks go to what this version showed."""

    text: str  # the content, then the words of any embeds
    ephemeral: bool
    body: dict = field(repr=False)
    reply: Reply = field(repr=False)
    interaction: "Interaction" = field(repr=False)

    @property
    def files(self):
        return self.body.get("files", {})

    @property
    def labels(self):
        """Of the buttons and menus that can be used."""
        usable = [each for each in components.controls_of(self.body) if not each.get("disabled")]
        return [each.get("label") or each.get("placeholder") for each in usable]

    def click(self, label, later=0):
        button = components.find(self.body, "label", label)
        return self._use(label, components.click_data(button), later)

    def choose(self, placeholder, *picks, later=0):
        menu = components.find(self.body, "placeholder", placeholder)
        data = components.choice_data(menu, self.interaction.member, picks)
        return self._use(placeholder, data, later)

    def _use(self, name, data, later):
        first = self.interaction
        use = Interaction(COMPONENT, first.member, first.channel, name, self.reply, later)
        return use.send(data, first.by_token)


def _text_of(body):
    parts = [check_content(body) if body.get("content") or not body.get("files") else ""]
    for embed in body.get("embeds") or ():
        parts += [embed.get("title"), embed.get("description")]
        parts += [f"{each['name']}: {each['value']}" for each in embed.get("fields", ())]
        parts.append(embed.get("footer", {}).get("text"))
    return "\n".join(filter(None, parts))


class Interaction:
    def __init__(self, type, member, channel, name, source=None, later=0):
        """`source` is the reply whose button or menu was used."""
        self.world, self.type, self.name = member.world, type, name
        self.member, self.channel, self.source = member, channel, source
        with self.world.changed:
            self.id = self.world.snowflake(-later)
        self.token = secrets.token_urlsafe(24)
        self.acknowledged_after = None
        self.deferred = False
        self.original = None  # the reply that "@original" names
        self.replies = {}
        self.answers = []
        self.choices = self.form = None
        self._started = time.monotonic()

    def __repr__(self):
        return f"<{self.name}, answered {self.answers}>"

    @property
    def age(self):
        return time.monotonic() - self._started

    def send(self, data, by_token):
        member, channel, guild = self.member, self.channel, self.channel.guild
        with self.world.changed:
            assert guild.listeners(None), f"No shard of the bot serves {guild.name}"
            self.by_token, by_token[self.token] = by_token, self
            event = {
                "id": str(self.id),
                "application_id": str(self.world.user.id),
                "type": self.type,
                "token": self.token,
                "version": 1,
                "data": data,
                "channel_id": str(channel.id),
                "channel": channel.payload(),
                "member": member.payload() | {"permissions": str(permissions_of(member, channel))},
                "app_permissions": str(permissions_of(guild.me, channel)),
                "authorizing_integration_owners": {"0": str(guild.id)},
                "context": 0,
                "locale": "en-US",
                "attachment_size_limit": FILE_BYTES,
                **({"message": self.payload_of(self.source)} if self.source else {}),
            }
            guild.publish("INTERACTION_CREATE", event, intent=None)
        return self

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

    def wait_form(self):
        """The fields of the form that the bot opened."""
        self.wait_acknowledged()
        assert self.form, f"No form was opened for {self!r}"
        return components.controls_of(self.form)

    def submit(self, *texts, later=0):
        self.wait_form()
        title = self.form["title"]
        use = Interaction(SUBMISSION, self.member, self.channel, title, self.source, later)
        return use.send(components.submission_data(self.form, texts), self.by_token)

    def acknowledge(self, kind, data):
        if self.acknowledged_after is not None:
            raise ApiError(40060)
        if self.age > DEADLINE_SECONDS:
            raise ApiError(10062)
        check_form(kind in RESPONSES[self.type], "unsupported type of response")
        self.deferred = kind == DEFERRAL
        if kind == CHOICES:
            choices = [(each["name"], each["value"]) for each in data["choices"]]
            check_form(len(choices) <= 25, "choices must be 25 or fewer in length")
            lengths = [len(str(part)) for choice in choices for part in choice]
            check_form(all(1 <= n <= 100 for n in lengths), "a choice must be 1 to 100 in length")
            self.choices = choices
        elif kind == FORM:
            components.check_modal(data)
            self.form = data
        elif kind in (DEFERRED_UPDATE, UPDATE):
            check_form(self.source, "there is no message to update")
            self.original = self.source
        else:
            self.original = self.new_reply(data)
        if kind in (MESSAGE, UPDATE):
            self.write(self.original, data)
        self.acknowledged_after = self.age

    def new_reply(self, body):
        reply = Reply(self.world.snowflake(), bool(body.get("flags", 0) & EPHEMERAL))
        self.replies[str(reply.id)] = reply
        return reply

    def write(self, reply, changes):
        """What an edit leaves out stays as it was."""
        body = reply.body | changes
        components.check_components(body)
        check_form(sum(map(len, body.get("files", {}).values())) <= FILE_BYTES, "too large")
        self.answers.append(Answer(_text_of(body), reply.ephemeral, body, reply, self))
        reply.body = body
        return self.payload_of(reply)

    def payload_of(self, reply):
        content = reply.body.get("content") or ""
        return bare_payload(reply.id, self.channel.id, self.world.user, content) | {
            "components": reply.body.get("components") or [],
            "flags": EPHEMERAL * reply.ephemeral,
        }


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
        files = {"files": call.body["files"]} if "files" in call.body else {}
        interaction.acknowledge(kind, (call.body.get("data") or {}) | files)
        result = {"interaction": {"id": str(interaction.id)}, "resource": {"type": kind}}
        if interaction.original:
            result["interaction"]["response_message_id"] = str(interaction.original.id)
        if kind in (MESSAGE, UPDATE):
            result["resource"]["message"] = interaction.payload_of(interaction.original)
        return result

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
            return interaction.write(interaction.original, call.body)
        return interaction.write(interaction.new_reply(call.body), call.body)

    def _named_reply(self, call):
        interaction, name = self._acknowledged(call), call.path["message"]
        reply = interaction.original if name == "@original" else interaction.replies.get(name)
        if reply is None:
            raise ApiError(10008)
        return interaction, reply

    def _response(self, call):
        interaction, reply = self._named_reply(call)
        return interaction.payload_of(reply)

    def _edit(self, call):
        interaction, reply = self._named_reply(call)
        return interaction.write(reply, call.body)
