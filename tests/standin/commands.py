"""Registering application commands, and using them as a member's client would.

Default member permissions are not applied, because a guild's admins can override them.
"""

import mimetypes
import re
from collections import defaultdict
from dataclasses import dataclass

from tests.standin.errors import ApiError, check_form
from tests.standin.interactions import AUTOCOMPLETE, COMMAND, Interaction
from tests.standin.permissions import permissions_of
from tests.standin.world import locked

SLASH, MESSAGE_MENU = 1, 3
IN_GUILD, IN_DM = 0, 1
SUBCOMMAND, GROUP, USER, CHANNEL, ROLE, MENTIONABLE, ATTACHMENT = 1, 2, 6, 7, 8, 9, 11
PLAIN_TYPES = {3: (str,), 4: (int,), 5: (bool,), 10: (int, float)}


@dataclass(frozen=True)
class Upload:
    filename: str
    data: bytes


def _check_definition(node):
    name, options = node["name"], node.get("options", [])
    check_form(re.fullmatch(r"[\w-]{1,32}", name) and name == name.lower(), f"bad name {name}")
    check_form(1 <= len(node["description"]) <= 100, f"{name}: description must be 1 to 100 long")
    check_form(len(options) <= 25, f"{name}: more than 25 options")
    check_form(len(node.get("choices", ())) <= 25, f"{name}: more than 25 choices")
    for choice in node.get("choices", ()):
        check_form(1 <= len(choice["name"]) <= 100, f"{name}: a choice must be 1 to 100 long")
    required = [option.get("required", False) for option in options]
    check_form(required == sorted(required, reverse=True), f"{name}: required options go first")
    for option in options:
        _check_definition(option)


def _characters(node):
    own = sum(len(str(node.get(key, ""))) for key in ("name", "description", "value"))
    return own + sum(map(_characters, [*node.get("options", ()), *node.get("choices", ())]))


def _named(nodes, name):
    found = next((node for node in nodes if node["name"] == name), None)
    assert found, f"The bot registered no {name!r} here, only {[node['name'] for node in nodes]}"
    return found


def _check_plain(option, value):
    name = option["name"]
    assert type(value) in PLAIN_TYPES[option["type"]], f"{value!r} is the wrong type for {name}"
    choices = [choice["value"] for choice in option.get("choices", ())]
    assert not choices or value in choices, f"{name} must be one of {choices}"
    size, unit = (len(value), "length") if isinstance(value, str) else (value, "value")
    low, high = option.get(f"min_{unit}", size), option.get(f"max_{unit}", size)
    assert low <= size <= high, f"The {unit} of {name} is outside what the bot registered"


class Commands:
    def __init__(self, world, interactions):
        self.world = world
        self._interactions = interactions
        self._scopes = {}  # a guild's id, or None for global commands
        self._uploads = {}
        self.routes = {
            "sync": ("PUT /applications/{application}/commands", self._sync),
            "sync_guild": ("PUT /applications/{application}/guilds/{guild}/commands", self._sync),
            "commands": ("GET /applications/{application}/commands", lambda call: self.registered),
            "attachment": ("GET /attachments/{id}", lambda call: self._uploads[call.path["id"]]),
        }

    @property
    def registered(self):
        return self._scopes.get(None, [])

    @locked
    def slash(self, member, channel, path, /, **options):
        channel = channel or self.world.direct_channel(member)
        data = self._slash_data(member, channel, path, options)
        return self._dispatch(COMMAND, member, channel, path, data)

    @locked
    def autocomplete(self, member, channel, path, option, typed="", /, **options):
        data = self._slash_data(member, channel, path, options | {option: typed}, focused=option)
        interaction = self._dispatch(AUTOCOMPLETE, member, channel, path, data)
        interaction.wait_acknowledged()
        return interaction.choices

    @locked
    def context_menu(self, member, name, message):
        command = self._command(member.guild, MESSAGE_MENU, name)
        data = {
            "id": command["id"],
            "name": name,
            "type": MESSAGE_MENU,
            "target_id": str(message.id),
            "resolved": {"messages": {str(message.id): message.payload(with_content=True)}},
        }
        return self._dispatch(COMMAND, member, message.channel, name, data)

    def _sync(self, call):
        commands = [{"type": SLASH, "description": "", **command} for command in call.body]
        slash = [command for command in commands if command["type"] == SLASH]
        if len(slash) > 100:
            raise ApiError(30032)
        for command in slash:
            _check_definition(command)
            check_form(_characters(command) <= 8000, f"{command['name']}: over 8000 characters")
        for command in commands:
            command.update(id=str(self.world.snowflake()), application_id=str(self.world.user.id))
        self._scopes[int(call.path["guild"]) if "guild" in call.path else None] = commands
        return commands

    def _command(self, guild, type, name):
        commands = self.world.wait_until(
            lambda: self._scopes.get(guild.id, []) + self.registered,
            "the bot to sync its commands",
        )
        context = IN_GUILD if guild.id else IN_DM
        offered = [each for each in commands if context in (each.get("contexts") or [context])]
        return _named([command for command in offered if command["type"] == type], name)

    def _slash_data(self, member, channel, path, values, focused=None):
        name, *subcommands = path.removeprefix("/").split()
        node = self._command(channel.guild, SLASH, name)
        resolved = defaultdict(dict)
        data = innermost = {"id": node["id"], "name": name, "type": SLASH, "resolved": resolved}
        for subcommand in subcommands:
            node = _named(node.get("options", []), subcommand)
            innermost["options"] = [{"name": subcommand, "type": node["type"]}]
            innermost = innermost["options"][0]
        options = node.get("options", [])
        for option in options:
            assert option["type"] not in (SUBCOMMAND, GROUP), f"{path} needs a subcommand"
            given = focused or option["name"] in values
            assert given or not option.get("required"), f"{path} needs {option['name']}"
        innermost["options"] = []
        for key, value in values.items():
            option = _named(options, key)
            if key == focused:
                assert option.get("autocomplete"), f"{key} of {path} has no autocomplete"
                entry = {"value": value, "focused": True}
            else:
                entry = {"value": self._encode(option, value, member, resolved)}
            innermost["options"].append({"name": key, "type": option["type"], **entry})
        return data

    def _encode(self, option, value, member, resolved):
        type = option["type"]
        if type in PLAIN_TYPES:
            _check_plain(option, value)
            return value
        id = str(self.world.snowflake() if type == ATTACHMENT else value.id)
        if type == MENTIONABLE:
            type = USER if hasattr(value, "user") else ROLE
        if type == CHANNEL:
            offered = option.get("channel_types") or [value.kind]
            assert value.kind in offered, f"{option['name']} takes channel types {offered}"
            permissions = str(permissions_of(member, value))
            resolved["channels"][id] = value.payload() | {"permissions": permissions}
        elif type == USER:
            resolved["users"][id] = value.user.payload()
            resolved["members"][id] = value.partial_payload()
        elif type == ROLE:
            resolved["roles"][id] = value.payload()
        else:
            self._uploads[id] = value.data
            url = f"{self.world.api_url}/attachments/{id}"
            resolved["attachments"][id] = {
                "id": id,
                "filename": value.filename,
                "size": len(value.data),
                "content_type": mimetypes.guess_type(value.filename)[0],
                "url": url,
                "proxy_url": url,
            }
        return id

    def _dispatch(self, type, member, channel, name, data):
        return Interaction(type, member, channel, name).send(data, self._interactions)
