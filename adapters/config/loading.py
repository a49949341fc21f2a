"""Reads every setting: from flags, the environment, .env, the panel and the file, in that rank."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_settings import DotEnvSettingsSource, EnvSettingsSource

from adapters.config.host_changes import FILE_NAME, read_changes
from adapters.config.host_settings import SECRETS, FeedUrl, HostSettings, user_path
from adapters.config.toml_file import read_toml
from models.errors import InputError
from models.settings.field_types import Id, Name, setting_key
from models.settings.guild_settings import GuildSettings, SettingsFile, explain, unknown_setting

DEFAULT_FILE = Path("guildmate.toml")
_TABLES = ("defaults", "guilds", "feeds")


@dataclass(frozen=True, slots=True)
class HostSources:
    """What the operator has set, beneath and above the changes made in the panel."""

    file: Mapping[str, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict, repr=False)  # it holds the secrets

    def resolve(self, changes: Mapping[str, Any]) -> HostSettings:
        return _host({**self.file, **changes, **self.given})


@dataclass(frozen=True, slots=True)
class Config:
    host: HostSettings
    file: SettingsFile
    feeds: Mapping[str, str]  # URLs by name
    path: Path | None  # of the settings file, if there is one
    host_sources: HostSources


def load_config(**flags: Any) -> Config:
    given = _environment() | {name: value for name, value in flags.items() if value is not None}
    try:
        path = user_path(Path(given.get("config", DEFAULT_FILE)))
    except ValueError as error:
        raise InputError(f"config: {error}.") from None
    if "config" not in given and not path.exists():
        host = _with_changes(sources := HostSources({}, given))
        return Config(host, SettingsFile(context_tokens=host.context_tokens), {}, None, sources)
    try:
        document = _table(read_toml(path), "the file")
        tables = {name: _table(document.pop(name, {}), f"[{name}]") for name in _TABLES}
        _check_host_keys(document)
        feeds = _feeds(tables["feeds"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    host = _with_changes(sources := HostSources(document, given))
    rules = SettingsFile(feed_names=tuple(feeds), context_tokens=host.context_tokens)

    def checked(values: Any, heading: str) -> dict[str, Any]:
        place = f"{path}: {heading} "
        return rules.check(_with_card(_table(values, place.rstrip()), path.parent, place), place)

    guilds = {
        _guild_id(key, path): checked(values, f"[guilds.{key}]")
        for key, values in tables["guilds"].items()
    }
    defaults = checked(tables["defaults"], "[defaults]")
    file = SettingsFile(defaults, guilds, tuple(feeds), host.context_tokens)
    return Config(host, file, feeds, path, sources)


def has_token() -> bool:
    return "DISCORD_TOKEN" in _environment()


def _environment() -> dict[str, Any]:
    try:
        dotenv = DotEnvSettingsSource(HostSettings)
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f".env cannot be read ({error}). Save it as UTF-8 text.") from None
    known = [f"GUILDMATE_{name.upper()}" for name in HostSettings.model_fields]
    known.remove("GUILDMATE_DISCORD_TOKEN")
    for name in map(str.upper, (*os.environ, *dotenv.env_vars)):
        if name.startswith("GUILDMATE_") and name not in known:
            raise InputError(unknown_setting(name, [*known, "DISCORD_TOKEN"]))
    wanted = {*HostSettings.model_fields, "DISCORD_TOKEN"} - {"discord_token"}
    found = dotenv() | EnvSettingsSource(HostSettings)()
    return {name: value for name, value in found.items() if name in wanted}


def _with_changes(sources: HostSources) -> HostSettings:
    host = sources.resolve({})
    changes = read_changes(host.data_dir)
    try:
        return sources.resolve(changes) if changes else host
    except InputError as error:
        raise InputError(f"{host.data_dir / FILE_NAME}: {error}") from None


def _host(values: Mapping[str, Any]) -> HostSettings:
    try:
        return HostSettings(**values)
    except ValidationError as error:
        problem = explain(error, HostSettings.model_fields)
        # A URL or a secret that was mistyped may still hold a password.
        if problem.startswith((*SECRETS, "DISCORD_TOKEN", "database_url", "model_url")):
            problem = problem.partition(" (got ")[0]
        raise InputError(problem) from None


def _table(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{place} must be a table of settings.")
    table = {setting_key(key): item for key, item in value.items()}
    if len(table) < len(value):
        raise InputError(f"{place} gives one key twice, in different spellings. Keep one.")
    return table


def _check_host_keys(document: Mapping[str, Any]) -> None:
    for key in document:
        if key in SECRETS:
            raise InputError(f"{key}: secrets belong in the environment or .env, not in this file.")
        if key in GuildSettings.model_fields:
            raise InputError(f"{key}: this belongs under [defaults] or [guilds.ID].")
        if key not in HostSettings.model_fields or key == "config":
            raise InputError(unknown_setting(key, [*HostSettings.model_fields, *_TABLES]))


def _feeds(table: Mapping[str, Any]) -> dict[str, str]:
    try:
        return TypeAdapter(dict[Name, FeedUrl]).validate_python(table)
    except ValidationError as error:
        raise InputError(f"[feeds] {explain(error, ()).partition(' (got ')[0]}.") from None


def _guild_id(key: str, path: Path) -> int:
    try:
        return TypeAdapter(Id).validate_python(key)
    except ValidationError:
        raise InputError(f"{path}: [guilds.{key}] must be headed by the server's id.") from None


def _with_card(values: dict[str, Any], folder: Path, place: str) -> dict[str, Any]:
    """Turns `persona = { card = "file" }` into the card's persona."""
    persona = values.get("persona")
    if not (isinstance(persona, dict) and isinstance(persona.get("card"), str)):
        return values
    from adapters.config.cards import MAX_CARD_BYTES, read_card

    try:
        card = folder / user_path(Path(persona["card"]))
    except ValueError as error:
        raise InputError(f"{place}persona: card: {error}.") from None
    try:
        with card.open("rb") as file:
            read = read_card(file.read(MAX_CARD_BYTES + 1)).model_dump()
    except (OSError, InputError) as error:
        raise InputError(f"{place}persona: {card}: {error}") from None
    return values | {"persona": read | {k: v for k, v in persona.items() if k != "card"}}
