"""Scheduled and manual reactions: finding an earlier message to react to."""

from dataclasses import dataclass, field

from actors.events import StepDone
from actors.guild.desk import Desk
from actors.guild.reactions import LOST_ROLL, Reactions
from actors.guild.readings import Read, Readings
from actors.inference.jobs import Priority
from actors.requests import React, Respond
from models.chat.messages import ChatMessage, Failure
from models.emoji.chance import appeal, draw_weight
from models.emoji.policy import NOT_ENABLED, unreacted_and_young
from models.guild.guild import Mode
from models.speaking.decision import Action, Trigger

MAX_CHANNELS_TRIED = 5
MAX_NEWLY_READ = (
    8  # of the messages to choose from; the others count if they were read as they came
)
_NO_CHANNELS = Failure("no_channels", "No channel is enabled. Enable one with /guildmate channel.")


@dataclass(slots=True)
class _Search:
    trigger: Trigger
    channels: list[int]  # still to try, last first
    respond: Respond | None
    named: bool = False  # an admin chose the message, so its age doesn't matter
    obstacle: Failure | None = None
    unread: set[int] = field(default_factory=set)
    read: list[Read] = field(default_factory=list)


class ReactionSearch:
    def __init__(self, desk: Desk, readings: Readings, reactions: Reactions) -> None:
        self._desk, self._readings, self._reactions = desk, readings, reactions
        self.under_way: dict[str, _Search] = {}

    def on_timer(self) -> None:
        desk = self._desk
        if any(search.trigger is Trigger.TIMER for search in self.under_way.values()):
            return
        search = _Search(Trigger.TIMER, self._channels(None), None)
        why_not = desk.guild.hold(desk.clock.moment())
        if not why_not and desk.rng.random() >= desk.guild.settings.scheduled_reaction_probability:
            why_not = LOST_ROLL
        self._start(search, why_not)

    def on_request(self, request: React, respond: Respond) -> None:
        desk = self._desk
        hold = desk.guild.hold(desk.clock.moment())
        if request.message_id is None or request.channel_id is None:
            channels = self._channels(request.channel_id, request.parent_id)
            self._start(_Search(Trigger.MANUAL, channels, respond), hold)
            return
        search, place = _Search(Trigger.MANUAL, [], respond, True), desk.place(request.channel_id)
        if desk.guild.mode(request.channel_id, request.parent_id) is Mode.OFF:
            hold = hold or NOT_ENABLED
        if why_not := hold or desk.chat.obstacle(place, "react"):
            self._give_up(search, why_not)
        else:
            desk.chat.fetch(place, request.message_id, desk.step(self._register(search), "history"))

    def on_step(self, done: StepDone) -> None:
        desk, search, found = self._desk, self.under_way.pop(done.errand_id), done.outcome
        moment = desk.clock.moment()
        if hold := desk.guild.hold(moment):
            self._give_up(search, hold)
        elif isinstance(found, Failure):
            search.obstacle = found
            self._try_next(search)
        elif isinstance(found, tuple) and search.named:
            if why_not := self._reactions.objection(found[0]):
                self._give_up(search, why_not)
            else:
                self._read(search, list(found))
        elif isinstance(found, tuple):
            young = unreacted_and_young(desk.guild, found, moment.now)
            self._read(search, [each for each in young if not self._reactions.objection(each)])

    def _channels(self, preferred: int | None, parent_id: int | None = None) -> list[int]:
        guild = self._desk.guild
        if preferred is not None and guild.mode(preferred, parent_id) is not Mode.OFF:
            return [preferred]
        heard = {id_ for id_, each in guild.conversations.items() if each.pace}
        channels = sorted({*guild.plain_channels(Mode.FULL, Mode.REACT_ONLY), *heard})
        self._desk.rng.shuffle(channels)
        return sorted(channels, key=heard.__contains__)[-MAX_CHANNELS_TRIED:]

    def _start(self, search: _Search, why_not: Failure | None) -> None:
        if why_not := why_not or (None if self._desk.guild.modes else _NO_CHANNELS):
            self._give_up(search, why_not)
        else:
            self._try_next(search)

    def _try_next(self, search: _Search) -> None:
        desk, settings = self._desk, self._desk.guild.settings
        while search.channels:
            place = desk.place(search.channels.pop())
            if obstacle := desk.chat.obstacle(place, "react"):
                search.obstacle = obstacle
                continue
            done = desk.step(self._register(search), "history")
            desk.chat.history(place, settings.reaction_history_messages, done)
            return
        nothing = (
            f"None of the newest {settings.reaction_history_messages} messages is by a person, "
            f"under {settings.reaction_max_age_hours:g} hours old and still without its reaction."
        )
        self._give_up(search, search.obstacle or Failure("no_candidates", nothing))

    def _read(self, search: _Search, messages: list[ChatMessage]) -> None:
        desk, now = self._desk, self._desk.clock.now()
        known = {message: self._readings.known(message) for message in messages}
        search.read = [Read(message, reading, now) for message, reading in known.items() if reading]
        unread = [message for message, reading in known.items() if reading is None]
        # Not `rng`: how many are drawn depends on the model, which must not shift later decisions.
        unread = desk.variety.sample(unread, min(len(unread), MAX_NEWLY_READ))
        search.unread = {message.id for message in unread}
        if not unread:
            self._choose(search)
            return
        search_id = self._register(search)

        def on_read(read: Read) -> None:
            search.read.append(read)
            search.obstacle = read.failure or search.obstacle
            search.unread.discard(read.message.id)
            if not search.unread:
                self._choose(self.under_way.pop(search_id))

        priority = Priority.CHATTER if search.trigger is Trigger.TIMER else Priority.COMMAND
        for message in unread:
            self._readings.read(message, priority, on_read)

    def _choose(self, search: _Search) -> None:
        reactions = self._reactions
        if hold := self._desk.guild.hold(self._desk.clock.moment()):
            self._give_up(search, hold)
            return
        options = [  # what was edited or erased in the meantime is no longer known
            (read._replace(reading=reading), reactions.rank(reading))
            for read in search.read
            if (reading := self._readings.known(read.message))
            and not reactions.objection(read.message)
        ]
        weights = [
            search.named or draw_weight(appeal(read.reading, ranking)) for read, ranking in options
        ]
        if not any(weights):
            self._try_next(search)
            return
        ((read, ranking),) = self._desk.variety.choices(options, weights)
        reason = "scheduled" if search.trigger is Trigger.TIMER else "manual"
        detail = f"A {reason} reaction to a recent message, drawn by how much each calls for one."
        if search.named:
            detail = "An admin pointed it at that message."
        reactions.react(read, ranking, search.trigger, reason, detail, search.respond)

    def _register(self, search: _Search) -> str:
        search_id = self._desk.new_id()
        self.under_way[search_id] = search
        return search_id

    def _give_up(self, search: _Search, why: Failure) -> None:
        self._desk.report(
            "reaction", why, search.respond, trigger=search.trigger, action=Action.REACT
        )
