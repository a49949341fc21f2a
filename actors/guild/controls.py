"""Requests that change a guild's stored state. Each returns what to tell the person."""

from typing import assert_never

from actors import requests
from actors.guild import pausing, setting_changes
from models.chat import consent
from models.guild.guild import Guild
from models.guild.state import GuildState
from models.moment import Moment


def apply_consent(state: GuildState, change: requests.ConsentChange, chat_now: float) -> str:
    at = change.chat_time or chat_now
    if isinstance(change, requests.Forget):
        state.forgotten_at, state.favourite_emoji = at, {}
        return "The bot has forgotten everything said in this server so far, and every note."
    if change.opted_out:
        consent.opt_out(state, change.member_id, at)
        return (
            "You have opted out: the bot will not react to you, talk to you or read your "
            "messages here. Any notes that it kept for you here are deleted."
        )
    consent.opt_in(state, change.member_id, at)
    return "You have opted back in. The bot reads what you write here from now on."


def apply(guild: Guild, change: requests.Adjustment, moment: Moment) -> str:
    """Raises InputError, having changed nothing, if the request is wrong."""
    match change:
        case requests.SetMood(name):
            return pausing.set_mood(guild, name.strip().lower(), moment)
        case requests.Sleep():
            return pausing.sleep(guild)
        case requests.Wake():
            return pausing.wake(guild, moment)
        case requests.Pause():
            return pausing.pause(guild, change, moment)
        case requests.Resume(channel_id):
            return pausing.resume(guild, channel_id, moment)
        case requests.Shush():
            return pausing.shush(guild, change, moment)
        case requests.ChangeSettings(values):
            return setting_changes.change(guild, values)
        case requests.ResetSettings(keys):
            return setting_changes.reset(guild, keys)
        case requests.SetChannel(channel_id, mode):
            return setting_changes.set_mode(guild, channel_id, mode)
        case requests.ChangeChannelSettings(channel_id, values, mode):
            return setting_changes.change_channel(guild, channel_id, values, mode)
        case requests.SetLiveliness(liveliness):
            return setting_changes.set_liveliness(guild, liveliness)
        case requests.SetIgnored():
            return setting_changes.set_ignored(guild, change)
        case _:
            assert_never(change)
