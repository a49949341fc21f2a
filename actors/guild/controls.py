"""Requests that change a guild's stored state. Each returns what to tell the person."""

from typing import assert_never

from actors import requests
from models.chat import consent
from models.errors import InputError
from models.guild.guild import Guild, Mode
from models.guild.moods import ASLEEP, MOODS
from models.guild.state import GuildState
from models.moment import DAY, HOUR, MINUTE, Moment, duration
from models.settings.field_types import setting_key
from models.settings.guild_settings import GuildSettings, keeping_persona, unknown_setting

LONGEST_PAUSE = 365 * DAY


def apply_consent(state: GuildState, change: requests.ConsentChange, chat_now: float) -> str:
    at = change.chat_time or chat_now
    if isinstance(change, requests.Forget):
        state.forgotten_at = at
        return "It has forgotten everything said in this server so far."
    if change.opted_out:
        consent.opt_out(state, change.member_id, at)
        return "You have opted out: it will not react to you, talk to you or read your messages."
    consent.opt_in(state, change.member_id, at)
    return "You have opted back in."


def apply(guild: Guild, change: requests.Adjustment, moment: Moment) -> str:
    """Raises InputError, having changed nothing, if the request is wrong."""
    state = guild.state
    match change:
        case requests.SetMood(name):
            return _set_mood(guild, name.strip().lower(), moment)
        case requests.Sleep():
            state.asleep = True
            return "Asleep until woken."
        case requests.Wake():
            _wake(guild, moment)
            return "Awake."
        case requests.Pause(minutes):
            if not 0 < minutes * MINUTE <= LONGEST_PAUSE:
                raise InputError("minutes: a pause lasts more than no time and at most a year.")
            state.paused_until = moment.wall + minutes * MINUTE
            return f"Paused for {duration(minutes * MINUTE)}."
        case requests.Resume():
            state.paused_until = 0
            return "Resumed."
        case requests.ChangeSettings(values):
            checked = guild.file.check(keeping_persona(values, guild.settings.persona))
            for key in ("channels", "react_only_channels"):
                for channel_id in checked.get(key, ()):
                    _check_channel(guild, int(channel_id), key)
            if alert_channel := checked.get("danger_alert_channel"):
                _check_alert_channel(guild, int(alert_channel))
            state.settings = {**state.settings, **checked}
            if checked.keys() & {"sleep_hours", "time_zone"}:
                state.awake_until = 0
            return f"Saved: {', '.join(checked) or 'nothing'}."
        case requests.ResetSettings(keys):
            return _reset(guild, [setting_key(key) for key in keys])
        case requests.SetChannel(channel_id, mode):
            return _set_channel(guild, channel_id, mode)
        case (
            requests.Shush()
            | requests.ChangeChannelSettings()
            | requests.SetLiveliness()
            | requests.SetIgnored()
        ):
            raise InputError("Not built.")
        case _:
            assert_never(change)


def _set_mood(guild: Guild, name: str, moment: Moment) -> str:
    if name not in MOODS:
        raise InputError(f"mood: there is no such mood. Moods: {', '.join(MOODS)}.")
    if name == ASLEEP.name:
        return apply(guild, requests.Sleep(), moment)
    _wake(guild, moment)
    guild.state.mood, guild.state.mood_held_until = name, moment.now + HOUR
    return f"Feeling {name} {MOODS[name].emoji}"


def _wake(guild: Guild, moment: Moment) -> None:
    guild.state.asleep = False
    guild.state.awake_until = guild.sleep_hours_end(moment.wall) or guild.state.awake_until


def _reset(guild: Guild, keys: list[str]) -> str:
    for key in keys:
        if key not in GuildSettings.model_fields:
            raise InputError(unknown_setting(key, GuildSettings.model_fields))
    guild.state.settings = {k: v for k, v in guild.state.settings.items() if k not in keys}
    return f"Reset: {', '.join(keys)}."


def _check_channel(guild: Guild, channel_id: int, key: str) -> None:
    if channel_id not in guild.info.channels:
        raise InputError(
            f"{key}: {channel_id} is not a channel or forum of this server. "
            "A thread follows its parent channel."
        )


def _check_alert_channel(guild: Guild, channel_id: int) -> None:
    channel = guild.info.channels.get(channel_id)
    if channel is None or channel.forum:
        raise InputError(
            f"danger_alert_channel: {channel_id} is not a text channel of this server."
        )


def _set_channel(guild: Guild, channel_id: int, mode: Mode) -> str:
    _check_channel(guild, channel_id, "channel")
    modes = {**guild.modes, channel_id: mode}
    lists = {
        "channels": [id_ for id_ in modes if modes[id_] is Mode.FULL],
        "react_only_channels": [id_ for id_ in modes if modes[id_] is Mode.REACT_ONLY],
    }
    guild.state.settings = {**guild.state.settings, **guild.file.check(lists)}
    does = {
        Mode.FULL: "reacts and talks",
        Mode.REACT_ONLY: "only reacts",
        Mode.OFF: "only answers direct mentions",
    }
    return f"It now {does[mode]} in #{guild.info.channels[channel_id].name}."
