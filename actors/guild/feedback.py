"""What members' reactions tell the bot: thumbs on its messages, and the server's favourites."""

from typing import NamedTuple

from actors.events import ReactionChanged
from actors.guild.context import GuildContext
from actors.guild.removal import Removal
from actors.guild.stats import Stats
from actors.guild.tasks import Tasks, Work
from models.chat.consent import against_member
from models.emoji.palette import plain_form, without_skin_tone
from models.guild import counts
from models.guild.counts import Counted
from models.guild.modes import Mode
from models.guild.quiet_times import seconds_left, with_end
from models.moment import DAY, HOUR
from models.recent import Recent
from models.speaking.restraint import asked_to_hush

BACK_OFF_PER_MEMBER = 2 * HOUR  # each member can bring that about once a day in a channel
LONGEST_BACK_OFF = 8 * HOUR
_REACTIONS_REMEMBERED = 1000
_MEMBERS_REMEMBERED = 500

_CROSS_MARK = "❌"
_THUMBS: dict[str, Counted] = {"👍": "thumbs_up", "👎": "thumbs_down"}


class _Tally(NamedTuple):
    """Where one reaction was counted, so that taking it back undoes just that."""

    day: int
    thumb: Counted | None
    favourite: str | None


class Feedback:
    def __init__(self, context: GuildContext, tasks: Tasks, stats: Stats, removal: Removal) -> None:
        self._context, self._tasks, self._stats, self._removal = context, tasks, stats, removal
        # Both are keyed by hashes, as who reacted to what is not for keeping.
        self._tallies: Recent[int, _Tally] = Recent(_REACTIONS_REMEMBERED)
        self._backed_off_at: Recent[int, float] = Recent(_MEMBERS_REMEMBERED)

    def on_reaction(self, reaction: ReactionChanged) -> None:
        guild, emoji = self._context.guild, plain_form(reaction.emoji)
        mode = guild.mode(reaction.channel_id, reaction.parent_id)
        key = hash((reaction.message_id, reaction.member_id, emoji))
        if not reaction.added:
            if tally := self._tallies.pop(key, None):
                self._count(reaction, tally, -1)
            return
        own = reaction.on_own_message
        if own and emoji == _CROSS_MARK:
            self._removal.on_cross_mark(reaction)
            return
        if mode is Mode.SILENT or against_member(guild, reaction.member_id, reaction.role_ids):
            return
        thumb = _THUMBS.get(emoji) if own else None
        if thumb == "thumbs_down":
            self._back_off(reaction)
        favourite = self._as_favourite(reaction.emoji) if mode.listens and not thumb else None
        if (thumb or favourite) and key not in self._tallies and not guild.is_direct:
            tally = _Tally(counts.day_of(self._context.clock.moment().wall), thumb, favourite)
            self._tallies.put(key, tally)
            self._count(reaction, tally, 1)

    def forget_what_has_expired(self) -> None:
        moment = self._context.clock.moment()
        self._tallies.remove_where(lambda tally: tally.day < counts.day_of(moment.wall) - 1)
        self._backed_off_at.remove_where(lambda time: moment.now - time >= DAY)

    def _as_favourite(self, emoji: str) -> str | None:
        name, _, custom_id = emoji.partition(":")
        if not custom_id:
            return without_skin_tone(emoji)
        return f":{name}:" if str(self._context.guild.info.emoji.get(name)) == custom_id else None

    def _count(self, reaction: ReactionChanged, tally: _Tally, amount: int) -> None:
        if tally.thumb:
            channel_id = reaction.parent_id or reaction.channel_id
            self._stats.count(tally.thumb, channel_id, amount, tally.day)
        if tally.favourite:
            counts.add_favourite(self._context.guild.state.favourite_emoji, tally.favourite, amount)
            self._context.save_soon()

    def _back_off(self, reaction: ReactionChanged) -> None:
        guild, channel_id = self._context.guild, reaction.channel_id
        now, wall = self._context.clock.moment()
        if conversation := guild.conversations.get(channel_id):
            conversation.exchange = None
        key = hash((channel_id, reaction.member_id))
        if guild.is_direct or now - self._backed_off_at.get(key, now - DAY) < DAY:
            return
        self._backed_off_at.put(key, now)
        ends = guild.state.backed_off_until
        seconds = min(seconds_left(ends, wall, channel_id) + BACK_OFF_PER_MEMBER, LONGEST_BACK_OFF)
        guild.state.backed_off_until = with_end(ends, channel_id, wall + seconds, wall)
        self._context.save_soon()
        stop_hushed_talk(self._context, self._tasks)


def stop_hushed_talk(context: GuildContext, tasks: Tasks) -> None:
    """Stops the unprompted messages that are being written where members have asked for quiet."""
    guild, wall = context.guild, context.clock.moment().wall
    for task in tasks.of(Work.MESSAGE):
        channel_id = task.channel_id or 0
        hushed = asked_to_hush(guild, channel_id, guild.parent_of(channel_id), wall)
        if hushed and task.decision and task.decision.unprompted:
            tasks.stop(task, hushed)
