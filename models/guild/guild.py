"""Everything that one guild's actor knows."""

from enum import StrEnum

from models.chat.conversation import Conversation
from models.chat.members import LATELY, Concern, Member
from models.chat.messages import ChatMessage, Failure, GuildInfo, Sender, Speaker
from models.guild.moods import ASLEEP, MOODS, Mood
from models.guild.sleep_hours import sleep_ends
from models.guild.state import GuildState
from models.moment import DAY, Moment, duration
from models.reading.danger import has_danger_phrase
from models.recent import Recent
from models.settings.guild_settings import SettingsFile

MAX_CONVERSATIONS = 100
MAX_MEMBERS = 500
TEXT_KEPT_FOR = DAY


class Mode(StrEnum):
    FULL = "full"
    REACT_ONLY = "react-only"
    OFF = "off"


class Guild:
    def __init__(self, info: GuildInfo, state: GuildState, file: SettingsFile, now: float) -> None:
        self.info = info
        self.state = state
        self.file = file
        self.started = now
        self.conversations: Recent[int, Conversation] = Recent(MAX_CONVERSATIONS)
        self.members: Recent[int, Member] = Recent(MAX_MEMBERS)
        self.reply_times: Recent[int, list[float]] = Recent(MAX_MEMBERS)
        # A history that was fetched just before a deletion still holds the message.
        self.deleted: Recent[int, None] = Recent(100)
        self.concerns: Recent[Speaker, Concern] = Recent(50)
        # Talk of suicide or self-harm, and the answers to it, which no prompt may hold.
        self.withheld: Recent[int, None] = Recent(200)
        self.modes: dict[int, Mode] = {}
        self._enabled_since: dict[int, float] = {}
        self.apply_settings(now)
        # Times stored before the host's clock was set back would keep it quiet for too long.
        state.unprompted = [(min(time, now), channel) for time, channel in state.unprompted]
        state.forgotten_at = min(state.forgotten_at, now)

    def apply_settings(self, now: float) -> None:
        self.settings = self.file.resolve(self.info.id, self.state.settings)
        modes = dict.fromkeys(self.settings.channels, Mode.FULL)
        modes |= dict.fromkeys(self.settings.react_only_channels, Mode.REACT_ONLY)
        # [defaults] may list channels of other guilds.
        self.modes = {id_: mode for id_, mode in modes.items() if id_ in self.info.channels}
        self._enabled_since = {id_: self._enabled_since.get(id_, now) for id_ in self.modes}

    def mode(self, channel_id: int, parent_id: int | None = None) -> Mode:
        return self.modes.get(parent_id or channel_id, Mode.OFF)

    def conversation(self, channel_id: int, parent_id: int | None = None) -> Conversation:
        found = self.conversations.get(channel_id)
        if found is None:
            since = self._enabled_since.get(parent_id or channel_id, self.started)
            found = Conversation(channel_id, parent_id, last_heard=since, last_spoke=since)
        self.conversations.put(channel_id, found)
        return found

    def plain_channels(self, *modes: Mode) -> list[int]:
        channels = self.info.channels
        return [i for i, mode in self.modes.items() if mode in modes and not channels[i].forum]

    def listens_to(self, message: ChatMessage) -> bool:
        if message.sender is Sender.WEBHOOK:
            return message.author_id in self.settings.bridges
        return message.sender is Sender.PERSON and message.author_id not in self.state.opted_out

    def may_keep(self, message: ChatMessage) -> bool:
        """Whether an earlier message may enter a prompt."""
        wanted = message.sender is Sender.SELF or self.listens_to(message)
        gone = message.id in self.deleted or message.time < self.state.forgotten_at
        withheld = message.id in self.withheld or has_danger_phrase(message.text)
        return wanted and bool(message.text) and not gone and not withheld

    def note_talker(self, message: ChatMessage, now: float) -> None:
        member = self.members.get(message.author_id) or Member(message.author_id, "", 0, now)
        member.talked(message, now)
        self.members.put(member.id, member)

    def forget_members_gone_quiet(self, now: float) -> None:
        for member in list(self.members.values()):
            if now - member.last_talked > LATELY:
                del self.members[member.id]
        for speaker in [key for key, each in self.concerns.items() if now >= each.until]:
            del self.concerns[speaker]
        self.state.engaged = {i: at for i, at in self.state.engaged.items() if now - at < DAY}

    def sleep_hours_end(self, wall: float) -> float | None:
        if self.settings.sleep_hours is None or wall < self.state.awake_until:
            return None
        return sleep_ends(self.settings.sleep_hours, self.settings.time_zone, wall)

    def mood(self, wall: float) -> Mood:
        asleep = self.state.asleep or self.sleep_hours_end(wall) is not None
        return ASLEEP if asleep else MOODS[self.state.mood]

    def hold(self, moment: Moment, urgent: bool = False) -> Failure | None:
        """Why it does nothing just now. Sleep does not hold back what is `urgent`."""
        if moment.wall < self.state.paused_until:
            left = duration(self.state.paused_until - moment.wall)
            return Failure("paused", f"It is paused for another {left}.")
        if urgent:
            return None
        if self.state.asleep:
            return Failure("asleep", "It is asleep until an admin wakes it.")
        if self.sleep_hours_end(moment.wall) is not None:
            hours, zone = self.settings.sleep_hours, self.settings.time_zone
            return Failure("asleep", f"It is asleep: its sleep hours are {hours} ({zone}).")
        return None
