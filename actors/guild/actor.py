"""The actor that lives in one guild. It never blocks, and wakes only for mail or a due time."""

import math
from functools import cached_property, partial
from typing import assert_never

from actors import events, requests
from actors.guild import controls, feed_sharing, ignoring, reports
from actors.guild.arrivals import Arrivals
from actors.guild.catch_up import CatchUps
from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.feedback import Feedback, stop_hushed_talk
from actors.guild.intake import Intake
from actors.guild.lore import Lore
from actors.guild.notes import Notes
from actors.guild.outcomes import Outcomes
from actors.guild.pictures import Pictures
from actors.guild.reaction_search import ReactionSearch
from actors.guild.reactions import Reactions
from actors.guild.readings import Readings
from actors.guild.removal import Removal
from actors.guild.renaming import keep_nickname
from actors.guild.replies import Replies
from actors.guild.reply_queue import ReplyQueue
from actors.guild.speaking import Speaking
from actors.guild.tasks import StepDone, Tasks, Work
from actors.inference.jobs import ModelQueue
from actors.lore_requests import LoreRequest
from actors.note_requests import NoteRequest
from actors.outcomes import GuildChanged, MoodChanged
from actors.ports import GuildPorts
from actors.requests import Answer, Ask
from actors.runtime.actor import Actor, Alarm, CrashReport, Runtime, Start
from actors.runtime.mailbox import Mailbox
from actors.runtime.timers import Timers
from models.chat.messages import GuildInfo
from models.errors import InputError
from models.guild.guild import Mode
from models.guild.moods import MOODS, next_mood
from models.moment import HOUR, MINUTE
from models.why_not import Refusal

SPEAKING_INTERVAL = 15 * MINUTE
CONVERSATION_INTERVAL = 3 * MINUTE
MOOD_INTERVAL = HOUR
_IN_BACKGROUND = {Work.EMOJI_LABEL, Work.LORE, Work.RENAME}

_STOPPED = Refusal("stopped", "The bot was stopped or restarted before it had finished.")
_RESET = Refusal("reset", "An admin changed what the bot may remember or post.")
_OUTAGE = Refusal(
    "outage", "The bot lost touch with Discord, and may have missed deletions or edits."
)


class GuildActor(Actor[events.GuildMessage]):
    def __init__(
        self,
        runtime: Runtime,
        mailbox: Mailbox[events.GuildMessage | Alarm],
        on_crash: CrashReport,
        info: GuildInfo,
        ports: GuildPorts,
        models: ModelQueue,
    ) -> None:
        super().__init__(runtime, mailbox, on_crash)
        self.guild_id = info.id
        self._open_context = partial(GuildContext, info, ports, runtime.clock, models)
        self._timers = Timers(runtime.clock, info.id)
        self._tasks = Tasks(runtime.clock, mailbox.put)
        self._open_asks: list[Ask] = []  # those that wait for tasks
        self._is_built = False
        self._feedback: Feedback | None = None  # made on first use, as most guilds are idle

    def handle(self, message: events.GuildMessage | Start | Alarm) -> None:
        match message:
            case events.MessagePosted(posted):
                self._arrivals.on_message(posted, self._mailbox.backlog)
                if self._speaking.is_lively(posted.channel_id):
                    self._timers.keep("conversation_check", CONVERSATION_INTERVAL, self._check_talk)
            case StepDone():
                self._arrivals.on_step_done(message)
            case Alarm():
                self._tasks.check_deadlines()
                self._timers.run_due()
                if self._context.clock.now() >= self._context.save_due:
                    self._context.save()
                keep_nickname(self._context, self._tasks)
            case events.MemberTyping(channel_id, member_id):
                self._speaking.on_typing(channel_id, member_id)
            case events.PresenceChanged(presence):
                self._speaking.on_presence(presence)
            case events.MessageEdited(edited):
                self._arrivals.on_edit(edited)
            case events.MessagesDeleted(channel_id, message_ids):
                self._arrivals.on_deletion(channel_id, message_ids)
            case events.ChannelGone(channel_id, deleted):
                self._eraser.channels_closed([channel_id], deleted)
            case events.ReactionChanged():
                self._on_reaction(message)
            case events.GuildUpdated(info):
                self._update(info)
            case events.EventsMissed():
                self._arrivals.drop_held()
                self._eraser.everything(_OUTAGE)
            case Ask():
                self._answer(message)
            case Start():
                self._build()
            case _:
                assert_never(message)
        self._tasks.run_resumable()
        self._arrivals.release_held(self._mailbox.backlog)
        if self._open_asks:
            self._report_idle()
        timer_due = min(self._timers.next_due or math.inf, self._context.save_due)
        self.wake_at(min(timer_due, self._tasks.next_check, self._arrivals.next_due))

    def release(self) -> None:
        try:
            self._tasks.stop_all(_STOPPED)
            if self._is_built:
                self._pictures.switch(False)
                self._eraser.everything(_STOPPED)
                if self._context.save_due < math.inf:
                    self._context.save()
        finally:
            for ask in self._open_asks:
                ask.respond(Answer.refuse(_STOPPED))

    def _build(self) -> None:
        self._context = context = self._open_context()
        self._outcomes = Outcomes(context)
        shared = context, self._tasks, self._outcomes
        readings = Readings(context, self._tasks)
        self._eraser = Eraser(context, self._tasks, readings)
        self._notes = Notes(context, self._tasks, self._eraser)
        self._lore = Lore(context, self._tasks, self._eraser)
        self._pictures = Pictures(*shared, self._eraser)
        queue = ReplyQueue(*shared)
        replies = Replies(*shared, readings, queue, self._notes, self._lore, self._pictures)
        self._speaking = Speaking(*shared, readings, queue, replies)
        self._reactions = Reactions(*shared)
        self._search = ReactionSearch(*shared, readings, self._reactions)
        intake = Intake(
            *shared, readings, self._eraser, self._reactions, self._speaking, self._pictures
        )
        self._arrivals = Arrivals(context, self._tasks, self._eraser, intake)
        self._is_built = True
        self._apply_settings()
        keep_nickname(self._context, self._tasks)

    @cached_property
    def _catch_ups(self) -> CatchUps:
        return CatchUps(self._context, self._tasks)

    def _on_reaction(self, reaction: events.ReactionChanged) -> None:
        if self._feedback is None:
            removal = Removal(self._context, self._tasks, self._outcomes, self._eraser)
            self._feedback = Feedback(self._context, self._tasks, self._outcomes.stats, removal)
        self._feedback.on_reaction(reaction)

    def _answer(self, ask: Ask) -> None:
        context, request = self._context, ask.request
        match request:
            case requests.React():
                self._open_asks.append(ask)
                self._search.on_request(request, ask.respond)
            case requests.SpeakNow() | requests.SharePost():
                self._open_asks.append(ask)
                self._speaking.on_request(request, ask.respond)
            case requests.AwaitIdle():
                self._open_asks.append(ask)
            case requests.GetStatus():
                ask.respond(reports.status(context, self._outcomes, self._timers))
            case requests.GetSettings():
                ask.respond(reports.settings(context))
            case requests.Why():
                ask.respond(reports.why(context, self._outcomes, request))
            case requests.GetStats():
                ask.respond(reports.stats(self._outcomes))
            case requests.CatchUp():
                self._open_asks.append(ask)
                self._catch_ups.on_request(request, ask)
            case _ if isinstance(request, NoteRequest):
                self._open_asks.append(ask)
                self._notes.on_request(request, ask)
            case _ if isinstance(request, LoreRequest):
                self._open_asks.append(ask)
                self._lore.on_request(request, ask)
            case requests.Forget() | requests.SetOptOut():
                self._change_consent(request, ask)
            case _:
                self._adjust(request, ask)

    def _change_consent(self, change: requests.ConsentChange, ask: Ask) -> None:
        guild = self._context.guild
        text = controls.apply_consent(guild.state, change, self._context.chat.now())
        if isinstance(change, requests.Forget):
            self._eraser.all_notes()
            self._forget_all()
        elif change.opted_out:
            self._eraser.opted_out(change.member_id)
        self._store(ask, text)

    def _adjust(self, change: requests.Adjustment, ask: Ask) -> None:
        context, guild = self._context, self._context.guild
        before = guild.settings
        try:
            text = controls.apply(guild, change, context.clock.moment())
        except InputError as error:
            ask.respond(Answer(str(error), "invalid"))
            return
        self._apply_settings()
        self._stop_unwanted_tasks()
        if before.memory and not guild.settings.memory:
            self._eraser.stored_text()
        if guild.settings.shadow != before.shadow:
            self._forget_all()
        keep_nickname(context, self._tasks, try_now=True)
        self._store(ask, text)

    def _stop_unwanted_tasks(self) -> None:
        for task in self._tasks.all():
            urgent = bool(task.decision and task.decision.fixed_text)
            acts = task.decision is not None or task.work is Work.WAITING
            if acts and (inactive := self._context.inactive_reason(urgent, task.channel_id)):
                self._tasks.stop(task, inactive)
        stop_hushed_talk(self._context, self._tasks)

    def _store(self, ask: Ask, text: str) -> None:
        self._outcomes.publish(GuildChanged(type(ask.request).__name__))
        self._context.save(ask.respond_once_stored(text))

    def _forget_all(self) -> None:
        guild = self._context.guild
        self._eraser.everything(_RESET)
        for remembered in (guild.members, guild.concerns, guild.answered_by_line):
            remembered.clear()

    def _update(self, info: GuildInfo) -> None:
        guild = self._context.guild
        before, after = (
            {id_ for id_, channel in each.channels.items() if channel.visible}
            for each in (guild.info, info)
        )
        guild.info = info
        if deleted := before - info.channels.keys():
            self._eraser.channels_closed(deleted, deleted=True)
        if hidden := before - after:  # deletions and edits there will go unseen
            self._eraser.channels_closed(hidden)
        self._apply_settings()

    def _apply_settings(self) -> None:
        context, guild, timers = self._context, self._context.guild, self._timers
        modes, before = guild.modes, guild.settings
        guild.apply_settings(context.clock.now())
        silent = {id_: Mode.OFF for id_, mode in guild.modes.items() if mode is Mode.SILENT}
        if changed := [
            id_ for id_, mode in (silent | modes).items() if guild.mode(id_) is not mode
        ]:
            self._eraser.channels_closed(changed)
        for bridge_id in set(before.bridges) - set(guild.settings.bridges):
            self._eraser.opted_out(bridge_id)
        ignoring.on_settings(context, self._tasks, self._eraser, before)
        self._reactions.custom.on_settings()
        self._pictures.switch(guild.settings.pictures)
        feed_sharing.chosen_feeds(context)
        reacts = any(mode.reacts for mode in guild.modes.values())
        reacting = guild.settings.reaction_interval_minutes * MINUTE if reacts else None
        speaking = SPEAKING_INTERVAL if any(mode.talks for mode in guild.modes.values()) else None
        timers.keep("autonomous_reaction", reacting, self._search.on_timer)
        timers.keep("autonomous_speaking", speaking, self._speaking.on_speaking_timer)
        timers.keep("mood_rotation", MOOD_INTERVAL, self._pass_the_hour)

    def _check_talk(self) -> None:
        if not self._speaking.on_conversation_timer():
            self._timers.keep("conversation_check", None, self._check_talk)

    def _pass_the_hour(self) -> None:
        context, guild, now = self._context, self._context.guild, self._context.clock.now()
        self._eraser.expired()
        self._lore.drop_if_idle()
        guild.forget_what_has_expired(now)
        guild.state.drop_ended_quiet_times(context.clock.moment().wall)
        self._outcomes.stats.forget_what_has_expired()
        if self._feedback:
            self._feedback.forget_what_has_expired()
        self._arrivals.proxies.forget_what_has_expired(now)
        self._speaking.thoughts.forget_what_has_expired(now)
        if guild.settings.rotate_moods and not 0 < guild.state.mood_held_until - now <= HOUR:
            guild.state.mood = next_mood(MOODS[guild.state.mood], context.rng).name
            self._outcomes.publish(MoodChanged(guild.state.mood))
        context.save()

    def _report_idle(self) -> None:
        under_way = {task.work for task in self._tasks.all()} - _IN_BACKGROUND
        for ask in self._open_asks:
            if isinstance(ask.request, requests.AwaitIdle):
                ignored = set() if ask.request.with_pieces else {Work.PIECE}
                if under_way <= ignored:
                    ask.respond(Answer("Nothing is under way."))
        self._open_asks = [ask for ask in self._open_asks if not ask.is_answered]
