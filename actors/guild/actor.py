"""The actor that lives in one guild. It never blocks, and wakes only for mail or a due job."""

from functools import partial
from typing import assert_never

from actors import events, requests
from actors.guild import controls, reports
from actors.guild.danger import Danger
from actors.guild.desk import Desk
from actors.guild.erasure import Erasure
from actors.guild.intake import Intake
from actors.guild.reaction_search import ReactionSearch
from actors.guild.reactions import Reactions
from actors.guild.readings import Readings
from actors.guild.speaking import Speaking
from actors.inference.jobs import ModelQueue
from actors.ports import Venue
from actors.requests import Answer, Respond
from actors.runtime.actor import Actor, Alarm, CrashReport, Runtime, Start
from actors.runtime.timers import Timers
from models.chat.messages import Failure, GuildInfo
from models.errors import InputError
from models.guild.guild import Mode
from models.guild.moods import MOODS, next_mood
from models.moment import HOUR, MINUTE

SPEAKING_INTERVAL = 15 * MINUTE
CONVERSATION_INTERVAL = 3 * MINUTE
MOOD_INTERVAL = HOUR
_NICKNAME_LIMIT = 32

_STOPPED = Failure("stopped", "It was stopped or restarted before it had finished.")
_RESET = Failure("reset", "An admin changed what it may remember or post.")


class GuildActor(Actor[events.GuildMessage]):
    def __init__(
        self,
        runtime: Runtime,
        on_crash: CrashReport,
        info: GuildInfo,
        venue: Venue,
        model: ModelQueue,
    ) -> None:
        super().__init__(runtime, on_crash)
        self._open_desk = partial(Desk, info, venue, runtime.clock, self.tell, model)
        self._timers = Timers(runtime.clock, info.id)
        self._idle_waiters: list[Respond] = []
        self._started = False

    def hears_channel(self, channel_id: int) -> bool:
        """For any thread, like `hears_member`: most of Discord's traffic need never wake it."""
        return not self._started or channel_id in self._desk.guild.modes

    def hears_member(self, member_id: int) -> bool:
        return self._started and member_id in self._desk.guild.members

    def handle(self, message: events.GuildMessage | Start | Alarm) -> None:
        match message:
            case events.MessagePosted(posted):
                if self._intake.on_message(posted, self.backlog()):
                    self._timers.keep("conversation_check", CONVERSATION_INTERVAL, self._check_talk)
            case events.StepDone():
                for part in (*self._parts, self._reactions.custom):
                    if message.errand_id in part.under_way:
                        part.on_step(message)
            case Alarm():
                self._timers.run_due()
                self._show_mood()
            case events.PresenceChanged(presence):
                self._speaking.on_presence(presence)
            case events.MessageEdited(edited):
                self._intake.on_edit(edited)
            case events.MessagesDeleted(channel_id, message_ids):
                self._erasure.on_delete(channel_id, message_ids)
            case events.ChannelDeleted(channel_id):
                self._erasure.leave_channels(lambda *ids: channel_id in ids)
            case events.GuildUpdated(info, missed_events):
                self._desk.guild.info = info
                self._apply_settings()
                if missed_events:  # edits and deletions among them: read the channels afresh
                    self._erasure.forget_text()
            case requests.Ask(request, respond):
                self._answer(request, respond)
            case Start():
                self._begin()
            case _:
                assert_never(message)
        if self._idle_waiters:
            self._report_idle()
        self.wake_at(self._timers.next_due)

    def release(self) -> None:
        if self._started:
            self._erasure.stop_reading(_STOPPED)
            self._erasure.drop_all_work(_STOPPED)
            self._erasure.forget_text()

    def _begin(self) -> None:
        self._desk = self._open_desk()
        desk = self._desk
        readings, self._reactions, self._speaking = Readings(desk), Reactions(desk), Speaking(desk)
        danger = Danger(desk, self._reactions, self._speaking)
        self._search = ReactionSearch(desk, readings, self._reactions)
        self._intake = Intake(desk, readings, danger, self._reactions, self._speaking)
        self._erasure = Erasure(desk, readings, self._reactions, self._speaking)
        self._parts = (readings, danger, self._reactions, self._speaking.replies, self._search)
        self._started = True
        self._apply_settings()
        self._show_mood()

    def _answer(self, request: requests.Request, respond: Respond) -> None:
        match request:
            case requests.React():
                self._search.on_request(request, respond)
            case requests.SpeakNow() | requests.SharePost():
                self._speaking.on_request(request, respond)
            case requests.GetStatus():
                respond(reports.status(self._desk, self._timers))
            case requests.GetSettings():
                respond(reports.settings(self._desk))
            case requests.Why():
                respond(reports.why(self._desk, request))
            case requests.AwaitIdle():
                self._idle_waiters.append(respond)
            case _:
                self._change(request, respond)

    def _change(self, change: requests.Change, respond: Respond) -> None:
        desk, guild = self._desk, self._desk.guild
        was_shadow, moment = guild.settings.shadow, desk.clock.moment()
        try:
            outcome = controls.apply(guild, change, moment)
        except InputError as error:
            respond(Answer(str(error), "invalid"))
            return
        self._apply_settings()
        if hold := guild.hold(moment):
            self._erasure.drop_all_work(hold)
        if isinstance(change, requests.SetOptOut) and change.opted_out:
            self._erasure.forget_member(change.member_id)
        if isinstance(change, requests.Forget) or guild.settings.shadow != was_shadow:
            self._erasure.stop_reading(_RESET)
            self._erasure.drop_all_work(_RESET)
            self._erasure.forget_text()
            guild.members.clear()
            guild.concerns.clear()
        self._show_mood()
        desk.log.info("guild.changed", reason=type(change).__name__)

        def acknowledge(failure: Failure | None) -> None:
            respond(Answer.refuse(failure) if failure else Answer(outcome))

        desk.save(acknowledge)

    def _apply_settings(self) -> None:
        guild, timers = self._desk.guild, self._timers
        before = guild.modes
        guild.apply_settings(self._desk.clock.now())
        changed = {id_ for id_, mode in before.items() if guild.mode(id_) is not mode}
        if changed:
            self._erasure.leave_channels(lambda *ids: not changed.isdisjoint(ids))
        self._reactions.custom.on_settings()
        self._speaking.feeds()  # from here on, what a newly chosen feed brings is news
        reacting = guild.settings.reaction_interval_minutes * MINUTE if guild.modes else None
        speaking = SPEAKING_INTERVAL if Mode.FULL in guild.modes.values() else None
        timers.keep("autonomous_reaction", reacting, self._search.on_timer)
        timers.keep("autonomous_speaking", speaking, self._speaking.on_speaking_timer)
        timers.keep("mood_rotation", MOOD_INTERVAL, self._pass_the_hour)

    def _check_talk(self) -> None:
        if not self._speaking.on_conversation_timer():
            self._timers.keep("conversation_check", None, self._check_talk)

    def _pass_the_hour(self) -> None:
        desk, guild, now = self._desk, self._desk.guild, self._desk.clock.now()
        self._erasure.forget_old_text(now)
        guild.forget_members_gone_quiet(now)
        if guild.settings.rotate_moods and not 0 < guild.state.mood_held_until - now <= HOUR:
            guild.state.mood = next_mood(MOODS[guild.state.mood], desk.rng).name
            desk.log.info("mood.changed", mood=guild.state.mood)
        desk.save()

    def _show_mood(self) -> None:
        desk, guild = self._desk, self._desk.guild
        nickname = None
        if guild.settings.mood_in_nickname:
            emoji = guild.mood(desk.clock.moment().wall).emoji
            nickname = f"{guild.settings.persona.name[: _NICKNAME_LIMIT - 3]} {emoji}"
        if nickname != guild.state.nickname and not guild.settings.shadow:
            guild.state.nickname = nickname
            desk.chat.rename(guild.info.id, nickname)
            desk.save()

    def _report_idle(self) -> None:
        if not any(part.under_way for part in self._parts):
            while self._idle_waiters:
                self._idle_waiters.pop()(Answer("Nothing is under way."))
