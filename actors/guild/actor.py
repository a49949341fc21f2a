"""The actor that lives in one guild. It never blocks, and wakes only for mail or a due time."""

import math
from functools import cached_property, partial
from typing import assert_never

from actors import events, requests
from actors.guild import reports, reposted_notes
from actors.guild.arrivals import Arrivals
from actors.guild.catch_up import CatchUps
from actors.guild.changes import Changes
from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.feedback import Feedback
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
from actors.guild.routines import Routines
from actors.guild.speaking import Speaking
from actors.guild.tasks import StepDone, Tasks, Work
from actors.inference.jobs import ModelQueue
from actors.lore_requests import LoreRequest
from actors.note_requests import NoteRequest
from actors.ports import GuildPorts
from actors.requests import Answer, Ask
from actors.runtime.actor import Actor, Alarm, CrashReport, Runtime, Start
from actors.runtime.mailbox import Mailbox
from actors.runtime.timers import Timers
from models.chat.messages import GuildInfo
from models.why_not import Refusal

_IN_BACKGROUND = {Work.EMOJI_LABEL, Work.LORE, Work.RENAME}

_STOPPED = Refusal("stopped", "The bot was stopped or restarted before it had finished.")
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
                self._routines.on_message(posted.channel_id)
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
                self._changes.on_info(info)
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
                self._lore.release()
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
        reactions = Reactions(*shared)
        self._search = ReactionSearch(*shared, readings, reactions)
        intake = Intake(*shared, readings, self._eraser, reactions, self._speaking, self._pictures)
        keep_note_again = partial(
            reposted_notes.keep_again, context, self._tasks, readings, self._notes
        )
        self._arrivals = Arrivals(context, self._tasks, self._eraser, intake, keep_note_again)
        self._routines = Routines(
            context,
            self._timers,
            self._outcomes,
            self._search,
            self._speaking,
            self._forget_what_has_expired,
        )
        self._changes = Changes(
            *shared, self._eraser, self._pictures, reactions.custom, self._routines
        )
        self._is_built = True
        self._lore.keep_up()
        self._changes.apply_settings()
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
                self._changes.change_consent(request, ask)
            case _:
                self._changes.adjust(request, ask)

    def _forget_what_has_expired(self) -> None:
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

    def _report_idle(self) -> None:
        under_way = {task.work for task in self._tasks.all()} - _IN_BACKGROUND
        for ask in self._open_asks:
            if isinstance(ask.request, requests.AwaitIdle):
                ignored = set() if ask.request.with_pieces else {Work.PIECE}
                if under_way <= ignored:
                    ask.respond(Answer("Nothing is under way."))
        self._open_asks = [ask for ask in self._open_asks if not ask.is_answered]
