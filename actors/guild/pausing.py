"""Sleep, moods, pauses and /shush. Each answer says what it replaced and what still holds."""

from actors import requests
from actors.guild.setting_changes import check_channel
from models.chat.consent import is_ignored
from models.errors import InputError
from models.guild.guild import Guild
from models.guild.moods import ASLEEP, MOODS
from models.guild.quiet_times import seconds_left, still_running, with_end
from models.moment import DAY, HOUR, MINUTE, Moment, duration
from models.settings.describing import channel_name, listed

LONGEST_PAUSE = 365 * DAY
LONGEST_SHUSH = DAY


def set_mood(guild: Guild, name: str, moment: Moment) -> str:
    if name not in MOODS:
        raise InputError(f"mood: there is no such mood. Choose one of {', '.join(MOODS)}.")
    if name == ASLEEP.name:
        return sleep(guild)
    woken = "It was asleep, and this woke it up." if guild.mood(moment.wall) is ASLEEP else ""
    _end_sleep(guild, moment)
    guild.state.mood, guild.state.mood_held_until = name, moment.now + HOUR
    feeling = f"Feeling {name} {MOODS[name].emoji} is now the bot's mood in this server."
    return _sentences(feeling, woken, *_still_silent(guild, moment))


def sleep(guild: Guild) -> str:
    guild.state.asleep = True
    return "The bot is now asleep in this server, until an admin wakes it."


def wake(guild: Guild, moment: Moment) -> str:
    now = "now" if guild.mood(moment.wall) is ASLEEP else "already"
    _end_sleep(guild, moment)
    return _sentences(f"The bot is {now} awake in this server.", *_still_silent(guild, moment))


def pause(guild: Guild, request: requests.Pause, moment: Moment) -> str:
    state, seconds = guild.state, request.minutes * MINUTE
    if not 0 < seconds <= LONGEST_PAUSE:
        raise InputError("minutes: give a length of time, up to a year, such as 30 minutes.")
    if request.channel_id is None:
        where, left = "this server", state.paused_until - moment.wall
        state.paused_until = moment.wall + seconds
    else:
        id_, ends = _channel_or_parent(guild, request.channel_id), state.channels_paused_until
        where, left = channel_name(guild.info, id_), seconds_left(ends, moment.wall, id_)
        state.channels_paused_until = with_end(ends, id_, moment.wall + seconds, moment.wall)
    said = [f"Paused for {duration(seconds)}: the bot neither talks nor reacts in {where}."]
    if left > 0:
        change = "shortens" if seconds < left else "replaces"
        said.append(f"This {change} a pause that had {duration(left)} to go.")
    if (whole := state.paused_until - moment.wall) > seconds + 1:
        said.append(f"The whole server stays paused for longer, another {duration(whole)}.")
    return _sentences(*said)


def resume(guild: Guild, channel_id: int | None, moment: Moment) -> str:
    state, wall = guild.state, moment.wall
    if channel_id is None:
        where, was_held = "this server", state.paused_until > wall
        state.paused_until = 0
    else:
        ids = {channel_id, channel_id := _channel_or_parent(guild, channel_id)}
        where, was_held = channel_name(guild.info, channel_id), False
        for ends in (state.channels_paused_until, state.shushed_until, state.backed_off_until):
            for id_ in ids:
                was_held |= ends.pop(id_, 0) > wall
    said = f"Resumed in {where}." if was_held else f"There was no pause of {where} to end."
    return _sentences(said, *_still_silent(guild, moment, channel_id))


def shush(guild: Guild, request: requests.Shush, moment: Moment) -> str:
    state, id_, wall = guild.state, request.channel_id, moment.wall
    if not request.minutes > 0:
        raise InputError("Give a length of time, such as 30 minutes.")
    if is_ignored(guild, request.member_id or 0, request.role_ids):
        return "An admin has told the bot to ignore you, so nothing has changed."
    if guild.is_direct or not guild.mode(id_, request.parent_id).talks:
        return "The bot never speaks here unless someone speaks to it, so nothing has changed."
    seconds = min(request.minutes * MINUTE, LONGEST_SHUSH)
    left = seconds_left(state.shushed_until, wall, id_, request.parent_id)
    if seconds >= left:
        state.shushed_until = with_end(state.shushed_until, id_, wall + seconds, wall)
    return _sentences(
        f"For the next {duration(max(seconds, left))}, the bot will speak here only when "
        "someone speaks to it.",
        "Someone had already asked for that long." if seconds < left else "",
        "That is the longest that /shush can last." if request.minutes * MINUTE > seconds else "",
    )


def _end_sleep(guild: Guild, moment: Moment) -> None:
    guild.state.asleep = False
    guild.state.awake_until = guild.sleep_hours_end(moment.wall) or guild.state.awake_until


def _channel_or_parent(guild: Guild, channel_id: int) -> int:
    channel_id = guild.parent_of(channel_id) or channel_id
    check_channel(guild, channel_id, "channel")
    return channel_id


def _still_silent(guild: Guild, moment: Moment, channel_id: int | None = None) -> list[str]:
    causes = [each.detail for each in guild.inactive_reasons(moment, channel_id)]
    if guild.settings.shadow:
        causes.append("Shadow mode is on, so the bot posts nothing.")
    said = ["It will still be silent, though.", *causes] if causes else []
    if channel_id is None:
        paused = still_running(guild.state.channels_paused_until, moment.wall)
        if names := listed(channel_name(guild.info, id_) for id_ in paused):
            said.append(f"A separate pause still holds in {names}.")
        hushed = still_running(guild.state.shushed_until, moment.wall)
        hushed |= still_running(guild.state.backed_off_until, moment.wall)
        known = filter(guild.info.channels.__contains__, hushed)
        if names := listed(channel_name(guild.info, id_) for id_ in known):
            said.append(f"Members have asked for quiet in {names}. Resuming a channel ends that.")
    elif not (mode := guild.mode(channel_id)).listens:
        said.append(f"In that channel the bot {mode.in_words}.")
    return said


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
