"""Counts what the bot said in each channel, and what members made of it."""

from collections import Counter
from typing import NamedTuple

from actors.guild.context import GuildContext
from models.chat.messages import ChatMessage, Sender
from models.guild import counts
from models.guild.counts import Counted
from models.guild.status import ChannelStats, GuildStats
from models.moment import DAY, MINUTE
from models.recent import Recent
from models.speaking.decision import Action, Decision
from models.speaking.spending import OPENER_WINDOW

ANSWERED_WITHIN = 10 * MINUTE
_UNANSWERED_KEPT = 200
_FAVOURITES_SHOWN = 10


class _Unanswered(NamedTuple):
    channel_id: int
    counted_in: int  # the channel, or a thread's parent
    day: int
    spoken_to: int | None  # a hash of the channel and the member; None is everyone
    until: float  # then it counts as ignored, unless someone still uses Reply on it


class Stats:
    """It counts nothing in DMs, whose channels stand for people, or in shadow mode."""

    def __init__(self, context: GuildContext) -> None:
        self._context = context
        self._unanswered: Recent[int, _Unanswered] = Recent(_UNANSWERED_KEPT)

    @property
    def _is_counting(self) -> bool:
        return not (self._context.guild.is_direct or self._context.guild.settings.shadow)

    def count(
        self, what: Counted, channel_id: int, amount: int = 1, day: int | None = None
    ) -> None:
        if self._is_counting:
            day = counts.day_of(self._wall()) if day is None else day
            counts.add(self._context.guild.state.daily_counts, day, channel_id, what, amount)
            self._context.save_soon()

    def on_posted(self, decision: Decision, sent_id: int) -> None:
        channel_id, now = decision.channel_id or 0, self._context.clock.now()
        counted_in = decision.parent_id or channel_id
        if not self._is_counting:
            return
        self.count("said", counted_in)
        if decision.unprompted:
            self.count("unprompted", counted_in)
        to_everyone = decision.action in (Action.GENERAL, Action.SHARE)
        until = now + (OPENER_WINDOW if to_everyone else ANSWERED_WITHIN)
        day = counts.day_of(self._wall())
        spoken_to = None if decision.member_id is None else hash((channel_id, decision.member_id))
        self._unanswered.put(sent_id, _Unanswered(channel_id, counted_in, day, spoken_to, until))

    def on_addressed(self, message: ChatMessage) -> None:
        """It answers the message that it is a Reply to, or else the newest said to its author."""
        if message.quoted and message.quoted.sender is Sender.SELF:
            line_id = message.quoted.id
            parts = self._context.guild.parts_of(line_id) or [line_id]
            found = next((id_ for id_ in parts if id_ in self._unanswered), None)
        else:
            now = self._context.clock.now()
            open_to_them = (
                id_
                for id_, line in reversed(self._unanswered.items())
                if line.channel_id == message.channel_id
                and line.spoken_to in (None, hash((message.channel_id, message.author_id)))
                and now <= line.until
            )
            found = next(open_to_them, None)
        if found is not None:
            line = self._unanswered.pop(found)
            self.count("answered", line.counted_in, day=line.day)

    def forget_what_has_expired(self) -> None:
        state, now = self._context.guild.state, self._context.clock.now()
        state.daily_counts = counts.lately(state.daily_counts, self._wall())
        self._unanswered.remove_where(lambda line: now - line.until > DAY)

    def report(self) -> GuildStats:
        guild, now = self._context.guild, self._context.clock.now()
        waiting = Counter(
            each.counted_in for each in self._unanswered.values() if now <= each.until
        )
        totals = {id_: Counter[Counted]() for id_, mode in guild.modes.items() if mode.listens}
        totals |= counts.totals(guild.state.daily_counts, self._wall())
        channels = [
            ChannelStats(
                id_,
                guild.info.channels[id_].name,
                said=total["said"],
                unprompted=total["unprompted"],
                answered=total["answered"],
                ignored=max(0, total["said"] - total["answered"] - waiting[id_]),
                reactions=total["reactions"],
                thumbs_up=total["thumbs_up"],
                thumbs_down=total["thumbs_down"],
            )
            for id_, total in totals.items()
            if id_ in guild.info.channels
        ]
        channels.sort(key=lambda each: (-each.said, -each.reactions))
        favourites = Counter(guild.state.favourite_emoji).most_common(_FAVOURITES_SHOWN)
        return GuildStats(counts.DAYS_KEPT, tuple(channels), tuple(favourites))

    def _wall(self) -> float:
        return self._context.clock.moment().wall
