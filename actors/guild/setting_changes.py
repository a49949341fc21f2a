"""Changes to a guild's settings. Each answer says what the value now is, and where it applies."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from actors import requests
from models.errors import InputError
from models.guild.guild import Guild
from models.guild.modes import MODE_SETTINGS, Mode, listed_modes
from models.settings.describing import channel_name, in_words, listed
from models.settings.field_types import setting_key
from models.settings.guild_settings import (
    ChannelSettings,
    GuildSettings,
    Values,
    keeping_persona,
    unknown_setting,
)
from models.settings.liveliness import PRESETS, Liveliness
from models.settings.typed_values import check_sleep_hours, settled_bans

_FOLLOWS_SERVER = {"", "default", "server", "reset"}


def change(guild: Guild, values: Values) -> str:
    typed = keeping_persona(values, guild.settings.persona)
    checked = guild.file.check(typed)
    check_sleep_hours(typed.get("sleep_hours"))
    if bans := checked.get("banned_emoji"):
        before = guild.settings.banned_emoji
        checked["banned_emoji"] = settled_bans(
            bans, typed["banned_emoji"], guild.info.emoji, before
        )
    for key in (*MODE_SETTINGS.values(), "channel_settings"):
        # One that is there already may have been deleted, which must not block other changes.
        for channel_id in set(checked.get(key, ())) - set(guild.state.settings.get(key, ())):
            check_channel(guild, int(channel_id), key)
    if alert_channel := checked.get("danger_alert_channel"):
        _check_alert_channel(guild, int(alert_channel))
    if str(guild.info.id) in checked.get("ignored_roles", ()):
        raise InputError(
            "ignored_roles: everybody has the role @everyone. To stop the bot for all, pause it."
        )
    settings = _store(guild, checked)
    if not checked:
        return "No setting was given, so nothing has changed."
    return " ".join(["Saved.", *_described(guild, settings, checked)])


def reset(guild: Guild, typed_keys: Iterable[str]) -> str:
    keys = [setting_key(key) for key in typed_keys]
    for key in keys:
        if key not in GuildSettings.model_fields:
            raise InputError(unknown_setting(key, GuildSettings.model_fields))
    guild.state.settings = {k: v for k, v in guild.state.settings.items() if k not in keys}
    return " ".join(["Reset.", *_described(guild, _store(guild, {}), keys)])


def set_mode(guild: Guild, channel_id: int, mode: Mode) -> str:
    check_channel(guild, channel_id, "channel")
    modes = {**guild.modes, channel_id: mode}
    lists = {
        key: ids
        for each, key in MODE_SETTINGS.items()
        if (ids := tuple(id_ for id_ in modes if modes[id_] is each))
        != getattr(guild.settings, key)
        or each is mode
    }
    _store(guild, guild.file.check(lists))
    said = (
        f"In {channel_name(guild.info, channel_id)} and its threads, the bot now {mode.in_words}."
    )
    return " ".join([said, *_obstacles(guild, {channel_id: mode})])


def change_channel(guild: Guild, channel_id: int, values: Values, new_mode: Mode | None) -> str:
    check_channel(guild, channel_id, "channel")
    values = {setting_key(key): value for key, value in values.items()}
    for key in values.keys() - ChannelSettings.model_fields.keys():
        allowed = listed(ChannelSettings.model_fields)
        raise InputError(f"{key[:80]}: a channel cannot have its own. Only {allowed} can differ.")
    cleared = {key for key, value in values.items() if _follows_server(value)}
    given = {key: value for key, value in values.items() if key not in cleared}
    table: dict[int, dict[str, Any]] = {
        id_: own.model_dump(exclude_none=True)
        for id_, own in guild.settings.channel_settings.items()
        if id_ in guild.info.channels
    }
    own = table.pop(channel_id, {})
    # A whole new character takes nothing over from the server's.
    if "persona" in own or not _is_whole_persona(given.get("persona")):
        given = dict(keeping_persona(given, guild.settings_in(channel_id).persona))
    if own := {k: v for k, v in own.items() if k not in cleared} | guild.file.check(given):
        table[channel_id] = own
    settings = _store(guild, guild.file.check({"channel_settings": table}))
    if not table and guild.file.source(guild.info.id, {}, "channel_settings") == "default":
        del guild.state.settings["channel_settings"]
    mode = new_mode or guild.mode(channel_id)
    said = _channel_described(guild, settings.in_channel(channel_id), channel_id, mode, own, values)
    return f"{set_mode(guild, channel_id, new_mode)} {said}" if new_mode else said


def set_liveliness(guild: Guild, liveliness: Liveliness) -> str:
    preset = PRESETS[liveliness]
    settings = _store(guild, guild.file.check(preset))
    starts = "It also opens topics" if settings.open_topics else "It never opens a topic"
    said = (
        f"Liveliness is now {liveliness} in this server. The bot reacts to about "
        f"{settings.reaction_probability:.0%} of new messages, and speaks without being asked at "
        f"most {settings.chattiness} times a day. {starts} when a channel has gone quiet."
    )
    return " ".join([said, *_overrides(guild, settings, preset)])


def set_ignored(guild: Guild, request: requests.SetIgnored) -> str:
    ids, is_role = getattr(guild.settings, request.key), request.key == "ignored_roles"
    who = f"everyone with the role {request.name}" if is_role else request.name
    if (request.id in ids) == request.ignored:
        does = "already ignores" if request.ignored else "was not set to ignore"
        return f"The bot {does} {who} in this server, so nothing has changed."
    others = [id_ for id_ in ids if id_ != request.id]
    change(guild, {request.key: [*others, request.id] if request.ignored else others})
    if request.ignored:
        return (
            f"The bot now ignores {who} everywhere in this server: it will not read, answer or "
            "react to their messages."
        )
    said = f"The bot no longer ignores {who} in this server."
    if set(guild.state.ignored_by_role.get(request.id, ())) & set(guild.settings.ignored_roles):
        said += " They still have a role that it ignores, though."
    return said


def check_channel(guild: Guild, channel_id: int, key: str) -> None:
    if channel_id not in guild.info.channels:
        raise InputError(
            f"{key}: {channel_id} is not a channel or forum of this server. "
            "For a thread, choose the channel that it belongs to."
        )


def _check_alert_channel(guild: Guild, channel_id: int) -> None:
    channel = guild.info.channels.get(channel_id)
    if channel is None or channel.forum:
        raise InputError(
            f"danger_alert_channel: {channel_id} is not a text channel of this server."
        )


def _store(guild: Guild, checked: Values) -> GuildSettings:
    """Returns the new settings. `guild.settings` stays as it was until the actor applies them."""
    guild.state.settings = {**guild.state.settings, **checked}
    if checked.keys() & {"sleep_hours", "time_zone"}:
        guild.state.awake_until = 0
    return guild.file.resolve(guild.info.id, guild.state.settings)


def _follows_server(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _FOLLOWS_SERVER)


def _is_whole_persona(value: object) -> bool:
    return isinstance(value, dict) and value.keys() >= {"name", "description"}


def _described(guild: Guild, settings: GuildSettings, keys: Collection[str]) -> list[str]:
    values = (f"{key} is now {in_words(key, getattr(settings, key), guild.info)}" for key in keys)
    said = [f"In this server, {'; '.join(values)}."] if keys else []
    if "sleep_hours" in keys and settings.sleep_hours:
        said.append(f"Those times are on the 24-hour clock, in the time zone {settings.time_zone}.")
    if "danger_alert_channel" in keys and settings.danger_alert_channel:
        said += _obstacles(guild, {settings.danger_alert_channel: Mode.TALK_ONLY})
    if not set(MODE_SETTINGS.values()).isdisjoint(keys):
        modes = listed_modes(settings)
        counts = Counter(id_ for key in MODE_SETTINGS.values() for id_ in getattr(settings, key))
        said += [
            f"{channel_name(guild.info, id_)} is in more than one list, so there the bot "
            f"{modes.get(id_, Mode.OFF).in_words}."
            for id_, count in counts.items()
            if count > 1 and id_ in guild.info.channels
        ]
        said += _obstacles(guild, modes)
    return said + _overrides(guild, settings, keys)


def _channel_described(
    guild: Guild,
    settings: GuildSettings,
    channel_id: int,
    mode: Mode,
    own: Values,
    keys: Collection[str],
) -> str:
    values = [
        f"{_called(key)} is {'now ' * bool(keys)}"
        + f"{in_words(key, getattr(settings, key), guild.info)}"
        + ("" if key in own else ", as in the rest of the server")
        for key in keys or ChannelSettings.model_fields
    ]
    said = f"In {channel_name(guild.info, channel_id)} and its threads, {'; '.join(values)}."
    used = {
        "reaction_probability": mode.reacts,
        "chattiness": mode.talks,
        "persona": mode is not Mode.SILENT,
    }
    if unused := listed(_called(key) for key in keys if key in own and not used[key]):
        said += f" For now {unused} has no effect, because there the bot {mode.in_words}."
    return said


def _called(key: str) -> str:
    """As /guildmate channel and the panel call it."""
    return "reaction rate" if key == "reaction_probability" else key


def _overrides(guild: Guild, settings: GuildSettings, keys: Iterable[str]) -> list[str]:
    said = []
    for key in filter(ChannelSettings.model_fields.__contains__, keys):
        if names := listed(
            channel_name(guild.info, id_)
            for id_, own in settings.channel_settings.items()
            if getattr(own, key) is not None and id_ in guild.info.channels
        ):
            said.append(f"In {names}, the channel's own {_called(key)} still applies instead.")
    return said


def _obstacles(guild: Guild, modes: Mapping[int, Mode]) -> list[str]:
    lacking: dict[tuple[str, ...], list[str]] = {}
    for id_, mode in modes.items():
        if (channel := guild.info.channels.get(id_)) and mode.listens:
            missing = channel.lacking or (() if channel.visible else ("View Channel",))
            if names := tuple(each for each in missing if mode.reacts or each != "Add Reactions"):
                lacking.setdefault(names, []).append(channel_name(guild.info, id_))
    return [
        f"But the bot lacks the permission{'s' * (len(names) > 1)} {listed(names)} in "
        f"{listed(channels)}. Allow that for its role in the channel's settings in Discord."
        for names, channels in lacking.items()
    ]
