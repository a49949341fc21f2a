"""Everything that one guild's actor knows."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from models.chat.conversation import Conversation
from models.chat.members import LATELY, Concern, Member
from models.chat.messages import DIRECT_MESSAGES, ChatMessage, GuildInfo, Source, Speaker
from models.guild.modes import Mode as Mode
from models.guild.modes import listed_modes
from models.guild.moods import ASLEEP, MOODS, Mood
from models.guild.quiet_times import seconds_left
from models.guild.sleep_hours import sleep_ends
from models.guild.state import GuildState, Ledger
from models.moment import DAY, HOUR, MINUTE, Moment, duration
from models.recent import Recent
from models.settings.guild_settings import GuildSettings, SettingsFile
from models.why_not import Refusal

MAX_CONVERSATIONS = 100
MAX_MEMBERS = 500
TEXT_KEPT_FOR = DAY
SECONDS_BETWEEN_PARTS = 10  # of a message that was too long for one
_REVISIONS_KEPT_FOR = 10 * MINUTE  # far longer than any fetch may take

# Whatever the host's defaults say, a DM gets answers and nothing else, and nobody is told of it.
_IN_DIRECT_MESSAGES = {
    "chattiness": 0,
    "open_topics": False,
    "engage_members": False,
    "reaction_probability": 0,
    "scheduled_reaction_probability": 0,
    "pictures": False,
    "channel_settings": {},
    "feeds": (),
    "danger_alert_channel": None,
    "mood_in_nickname": False,
    "nickname_follows_persona": False,
}


class Revision(NamedTuple):
    text_hash: int | None  # None once the message is deleted
    time: float


class Guild:
    def __init__(self, info: GuildInfo, state: GuildState, file: SettingsFile, now: float) -> None:
        self.info = info
        self.state = state
        self.file = file
        self.started = now
        self.conversations: Recent[int, Conversation] = Recent(MAX_CONVERSATIONS)
        self.members: Recent[int, Member] = Recent(MAX_MEMBERS)
        self.reply_times: Recent[int, list[float]] = Recent(MAX_MEMBERS)
        # A history that was fetched just before a deletion or an edit still holds the old words.
        self.revisions: Recent[int, Revision] = Recent(10_000)
        self.answered_by_line: Recent[int, Source] = Recent(200)  # by the id of the bot's message
        # Whom each of its messages was for, and when. This outlasts the message that it answered.
        self.spoken_to: Recent[int, tuple[int, float]] = Recent(200)
        self.erased_lines: Recent[int, None] = Recent(1000)  # the bot's own
        self.blockers: Recent[int, float] = Recent(100)  # members who have blocked it, and when
        self.unprompted_failed_at = -math.inf
        self.concerns: Recent[Speaker, Concern] = Recent(50)
        # Talk of suicide or self-harm, and the answers to it, which no prompt may hold.
        self.withheld: Recent[int, None] = Recent(200)
        self.modes: dict[int, Mode] = {}
        self._enabled_since: dict[int, float] = {}
        self._pushed_out_heard = -math.inf
        self._shadow_ledger: Ledger | None = None
        # Times stored before the host's clock was set back would keep it quiet for too long.
        state.unprompted = [(min(time, now), channel) for time, channel in state.unprompted]
        self.apply_settings(now)

    @property
    def ledger(self) -> Ledger:
        """Shadow mode spends from a copy, so that it shows the real restraint and costs nothing."""
        return self._shadow_ledger or self.state

    @property
    def is_direct(self) -> bool:
        """It holds every DM, each as a channel, so nothing may pass between its channels."""
        return self.info.id == DIRECT_MESSAGES

    def apply_settings(self, now: float) -> None:
        self.settings = self.file.resolve(self.info.id, self.state.settings)
        if self.is_direct:
            self.settings = self.settings.model_copy(update=_IN_DIRECT_MESSAGES)
        # [defaults] may list channels of other guilds.
        modes = listed_modes(self.settings)
        self.modes = {id_: mode for id_, mode in modes.items() if id_ in self.info.channels}
        self._enabled_since = {
            id_: self._enabled_since.get(id_, now) for id_, mode in self.modes.items() if mode.talks
        }
        if not self.settings.shadow:
            self._shadow_ledger = None
        elif self._shadow_ledger is None:
            self._shadow_ledger = Ledger.model_validate(self.state.model_dump())

    def mode(self, channel_id: int, parent_id: int | None = None) -> Mode:
        return self.modes.get(parent_id or channel_id, Mode.FULL if self.is_direct else Mode.OFF)

    def settings_in(self, channel_id: int, parent_id: int | None = None) -> GuildSettings:
        return self.settings.in_channel(parent_id or self.parent_of(channel_id) or channel_id)

    def parent_of(self, channel_id: int) -> int | None:
        """For a thread that it has lately listened to."""
        conversation = self.conversations.get(channel_id)
        return conversation.parent_id if conversation else None

    def talks_in(self, conversation: Conversation) -> bool:
        return self.mode(conversation.channel_id, conversation.parent_id).talks

    def conversation(
        self, channel_id: int, parent_id: int | None = None, created: float = 0
    ) -> Conversation:
        found = self.conversations.get(channel_id)
        if found is None:
            # A silence counts only from when the channel existed and was being listened to.
            enabled = self._enabled_since.get(parent_id or channel_id, self.started)
            since = max(enabled, created, self._pushed_out_heard)
            found = Conversation(channel_id, parent_id, last_heard=since, last_spoke=since)
        if pushed_out := self.conversations.put(channel_id, found):
            self._pushed_out_heard = max(self._pushed_out_heard, pushed_out.last_heard)
        return found

    def conversation_of(self, message: ChatMessage) -> Conversation:
        return self.conversation(message.channel_id, message.parent_id, message.thread_created)

    def plain_channels(self, *modes: Mode) -> list[int]:
        channels = self.info.channels
        return [i for i, mode in self.modes.items() if mode in modes and not channels[i].forum]

    def parts_of(self, line_id: int) -> list[int]:
        """The ids of all parts of one of the bot's messages, if it still knows the message."""
        if (answered := self.answered_by_line.get(line_id)) is None:
            return []
        return [
            id_
            for id_, each in self.answered_by_line.items()
            if (each.id, each.channel_id) == (answered.id, answered.channel_id)
            and abs(each.time - answered.time) <= SECONDS_BETWEEN_PARTS
        ]

    def note_revision(self, message_id: int, text: str | None, now: float) -> None:
        self.revisions.put(message_id, Revision(None if text is None else hash(text), now))
        self.revisions.remove_oldest_while(lambda each: now - each.time > _REVISIONS_KEPT_FOR)

    def note_talker(self, message: ChatMessage, now: float) -> None:
        if self.is_direct:  # a name from one DM must not bear on another
            return
        member = self.members.get(message.author_id) or Member(message.author_id, "", 0, now)
        member.talked(message, now)
        self.members.put(member.id, member)

    def forget_member(self, member_id: int) -> None:
        self.members.pop(member_id, None)
        self.concerns.pop((member_id, ""), None)
        self.spoken_to.remove_where(lambda each: each[0] == member_id)
        self.ledger.engaged.pop(member_id, None)

    def forget_what_has_expired(self, now: float) -> None:
        """Run hourly. docs/privacy.md states these periods."""
        self.members.remove_where(lambda member: now + HOUR - member.last_talked > LATELY)
        self.concerns.remove_where(lambda concern: now >= concern.until)
        self.reply_times.remove_where(lambda times: now - times[-1] > HOUR)
        self.blockers.remove_where(lambda since: now - since > DAY)
        self.revisions.remove_where(lambda revision: now - revision.time > _REVISIONS_KEPT_FOR)
        self.answered_by_line.remove_where(lambda source: now - source.time > TEXT_KEPT_FOR)
        self.spoken_to.remove_where(lambda each: now - each[1] > TEXT_KEPT_FOR)
        self.ledger.forget_greeted_before(now - DAY)
        for conversation in self.conversations.values():
            if now - conversation.last_spoke > TEXT_KEPT_FOR:
                conversation.forget_exchange()

    def sleep_hours_end(self, wall: float) -> float | None:
        if self.settings.sleep_hours is None or wall < self.state.awake_until:
            return None
        return sleep_ends(self.settings.sleep_hours, self.settings.time_zone, wall)

    def mood(self, wall: float) -> Mood:
        asleep = self.state.asleep or self.sleep_hours_end(wall) is not None
        return ASLEEP if asleep else MOODS[self.state.mood]

    def inactive_reason(
        self, moment: Moment, urgent: bool = False, channel_id: int | None = None
    ) -> Refusal | None:
        """Why it does nothing just now. Sleep does not hold back what is `urgent`.

        `channel_id` is a channel or a thread, which may have a pause of its own.
        """
        reasons = self.inactive_reasons(moment, channel_id)
        return next((each for each in reasons if not urgent or each.reason == "paused"), None)

    def inactive_reasons(self, moment: Moment, channel_id: int | None = None) -> Iterator[Refusal]:
        state, wall = self.state, moment.wall
        if wall < state.paused_until:
            left = duration(state.paused_until - wall)
            yield Refusal("paused", f"An admin has paused the bot for another {left}.")
        ends = state.channels_paused_until
        if channel_id and (
            seconds := seconds_left(ends, wall, channel_id, self.parent_of(channel_id))
        ):
            left = duration(seconds)
            yield Refusal(
                "paused", f"An admin has paused the bot in this channel for another {left}."
            )
        if state.asleep:
            yield Refusal("asleep", "The bot is asleep until an admin wakes it.")
        elif self.sleep_hours_end(wall) is not None:
            hours, zone = self.settings.sleep_hours, self.settings.time_zone
            yield Refusal("asleep", f"The bot is asleep: its sleep hours are {hours} ({zone}).")
