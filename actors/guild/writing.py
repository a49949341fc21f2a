"""Has the chat model write a message, and checks it before it may be posted."""

from dataclasses import replace
from functools import partial

from actors.guild import prompts
from actors.guild.context import GuildContext
from actors.guild.lore import Lore
from actors.guild.notes import Notes
from actors.guild.readings import Readings
from actors.guild.tasks import Task, Tasks
from actors.guild.thread_start import first_message
from actors.inference.jobs import Priority
from models.chat.addressing import Addressed
from models.chat.consent import Purpose, against_use, with_allowed_quote
from models.chat.conversation import as_line
from models.chat.messages import ChatMessage, Sender
from models.guild.guild import TEXT_KEPT_FOR
from models.guild.moods import MOODS
from models.memory.note_choice import asks_about_themselves, fits_closely
from models.replies import checks
from models.replies.cleaning import clean_reply
from models.replies.context import lines_that_matter, stands_alone, wide_view
from models.replies.hints import Guidance, Hint, hint_for, needs_clock
from models.replies.markup import as_spoiler, has_spoiler
from models.replies.picture_hint import hint_with_attachments
from models.replies.prompt import speaker_name
from models.settings.persona import Persona
from models.speaking.decision import Action, Decision, Trigger
from models.speaking.engine import Situation
from models.why_not import Failure, Refusal, WhyNot
from models.work import Completion, ReplyKind, ReplyRequest

MAX_ATTEMPTS = 3
REFILLED_MESSAGES = 20
_SECONDS_TO_POLISH = 10  # later than this, a draft with a blemish is posted as it is

_KINDS = {
    Action.GENERAL: ReplyKind.OPEN_TOPIC,
    Action.ENGAGE: ReplyKind.GREET,
    Action.SHARE: ReplyKind.SHARE,
}
_JUNK = Failure("junk", f"The bot wrote nothing usable in {MAX_ATTEMPTS} tries.")
_REPEAT = Refusal("repeat", "The bot could only think of something it had just said.")


class Writing:
    """For one task."""

    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        readings: Readings,
        notes: Notes,
        lore: Lore,
        task: Task,
        situation: Situation,
    ) -> None:
        assert task.decision is not None
        self._context, self._tasks, self._readings, self._task = context, tasks, readings, task
        self._notes, self._lore = notes, lore
        self._decision, self._conversation = task.decision, situation.conversation
        self.reading, now = situation.reading, context.clock.now()
        self._since = min(task.message.time, now) if task.addressed and task.message else now
        self.guidance = self._guidance(task.message) if task.message else Guidance(Hint.NONE)
        self._notes_fit_closely = False
        self.has_no_answer = False  # every draft was turned down

    async def fetch_earlier(self) -> None:
        """Fetches the channel's earlier messages, once."""
        context, guild, conversation = self._context, self._context.guild, self._conversation
        place = context.place(conversation.channel_id)
        if (
            conversation.refilled
            or not guild.talks_in(conversation)
            or context.chat.obstacle(place, "read")
        ):
            return
        history: tuple[ChatMessage, ...] | WhyNot = await self._tasks.fetch(
            self._task, partial(context.chat.history, place, REFILLED_MESSAGES)
        )
        if not isinstance(history, WhyNot):
            oldest = context.clock.now() - TEXT_KEPT_FOR
            conversation.refill(
                with_allowed_quote(guild, message)
                for message in history
                if message.time > oldest and not against_use(guild, message, Purpose.CONTEXT)
            )

    async def write(self, with_context: bool) -> str | WhyNot:
        task, first = self._task, None
        if with_context and task.message and not task.message.quoted:
            first = await first_message(self._context, self._tasks, task, self._conversation)
        await self._recall()
        if task.stopped:
            return task.stopped
        request = self._request(with_context, first)
        why_not: WhyNot = _JUNK
        bearable = None
        for attempt in range(1, MAX_ATTEMPTS + 1):
            seed = self._context.variety.getrandbits(31)
            temperature = self.guidance.temperature(is_retry=attempt > 1)
            opening = self.guidance.opening() if attempt == MAX_ATTEMPTS or bearable else ""
            completion = await self._ask_model(
                replace(request, seed=seed, temperature=temperature, opening=opening)
            )
            if isinstance(completion, WhyNot):
                return completion
            speakers = [message.author for message in self._task.uses]
            text = clean_reply(
                completion, request.persona.name, speakers, request.length.is_a_piece
            )
            if not text:
                continue
            flaw = checks.worst_flaw(text, self._surroundings(request))
            if flaw is None:
                return self._finished(text, request)
            if flaw.is_bearable and (bearable or not self._has_time_to_spare()):
                return self._finished(text, request)
            if flaw.is_bearable:
                bearable = text
            if flaw is checks.STRAY_NOTE:
                self.guidance = self.guidance.without_notes()
                request = replace(request, note=self._note(request.persona, True))
            unfit = Refusal("unfit", f"What the bot wrote {flaw.what}.")
            why_not = _REPEAT if flaw is checks.REPEAT else unfit
        self.has_no_answer = bearable is None
        return why_not if bearable is None else self._finished(bearable, request)

    async def _recall(self) -> None:
        """Notes come last, so that none can be erased between their recall and the prompt."""
        task, target, reading = self._task, self._task.message, self.reading
        if target is None or self._decision.action is not Action.REPLY:
            return
        task.recalls, task.was_erased_from = True, False
        lore = await self._lore.recall(task, target, reading)
        notes = await self._notes.recall(task, target, reading)
        self._notes_fit_closely = bool(notes) and fits_closely(notes, target.text, reading)
        self.guidance = self._guidance(target).with_recalled(
            [note.text for note in notes],
            () if task.was_erased_from else lore,
            target.text,
            asks_about_themselves(target.text, reading),
        )

    def _has_time_to_spare(self) -> bool:
        waited = self._context.clock.now() - self._since
        return waited < _SECONDS_TO_POLISH and not self._context.models.has_replies_waiting()

    def _guidance(self, target: ChatMessage) -> Guidance:
        is_reply, settings = self._decision.action is Action.REPLY, self._context.guild.settings
        lines = self._conversation.messages
        others = {m.author for m in lines if m.sender is not Sender.SELF} - {target.author}
        hint = hint_for(target.text, self.reading, is_reply, others)
        hint = hint_with_attachments(hint, target, settings.pictures and is_reply)
        time = prompts.local_time(self._context) if needs_clock(target.text, hint) else None
        return Guidance(hint, speaker_name(as_line(target)), self.reading.language, time)

    def _request(self, with_context: bool, thread_start: ChatMessage | None) -> ReplyRequest:
        context, task, decision = self._context, self._task, self._decision
        target = task.message
        earlier = self._earlier_lines(target) if target and with_context else []
        quoted = target.quoted if with_context and target and target.quoted else None
        quoted = quoted if quoted and quoted.shown else thread_start
        task.uses, task.was_erased_from = (*earlier, *filter(None, [target, quoted])), False
        request = prompts.base_request(context, self._conversation, earlier)
        return replace(
            request,
            note=self._note(request.persona, bool(earlier or quoted or (target and target.extras))),
            history=(*request.history, as_line(target)) if target else (),
            kind=_KINDS.get(decision.action, ReplyKind.ANSWER),
            subject=decision.post.title if decision.post else decision.subject,
            quoted=as_line(quoted) if quoted else None,
            length=request.length._replace(is_a_piece=self.guidance.hint is Hint.PIECE),
        )

    def _note(self, persona: Persona, shows_chat: bool) -> str:
        return self.guidance.note(persona, MOODS[self._context.guild.state.mood], shows_chat)

    def _earlier_lines(self, target: ChatMessage) -> list[ChatMessage]:
        earlier = [
            each
            for each in self._conversation.messages
            if each.id != target.id and not self._notes.is_for_another(each, target.author_id)
        ]
        cached = self._context.caches.cached_ids(target.channel_id)
        if (
            self._context.models.writer().reads_quickly
            or self.guidance.hint is Hint.FROM_CHAT
            or not self.reading.is_by_reader
        ):
            return wide_view(earlier, cached)

        def embed(message: ChatMessage) -> bytes:
            reading = self.reading if message is target else self._readings.known(message)
            return reading.embedding if reading else b""

        needs_talk = (
            self._task.addressed in (None, Addressed.FOLLOW_UP, Addressed.REPLY)
            or self.guidance.hint is Hint.CANNOT_KNOW
            or not stands_alone(target.text, earlier)
        )
        return lines_that_matter(earlier, target, cached, embed, needs_talk)

    async def _ask_model(self, request: ReplyRequest) -> Completion | WhyNot:
        context, task, channel_id = self._context, self._task, self._conversation.channel_id
        if task.message:
            context.caches.note_shown(channel_id, task.uses)
        terms = context.terms(_priority(self._decision), self._since, task.deadline)
        completion: Completion | WhyNot = await self._tasks.call(
            task, partial(context.models.write, request, terms)
        )
        if task.message and isinstance(completion, Completion):
            context.caches.note_answered(channel_id, task.uses)
        return completion

    def _surroundings(self, request: ReplyRequest) -> checks.Surroundings:
        target = self._task.message
        heard = [each for each in self._task.uses if each.sender is not Sender.SELF]
        return checks.Surroundings(
            self.guidance,
            request.persona.name,
            " ".join((request.persona.description, *self.guidance.lore)),
            recalled=(*self.guidance.notes, *self.guidance.lore),
            asked=as_line(target).text if target else "",
            heard=[as_line(each).text for each in heard if not target or each.id != target.id],
            members=list({each.author for each in (*heard, *self._conversation.messages)}),
            said=self._conversation.said,
            notes_fit_closely=self._notes_fit_closely,
            can_be_steered=self._context.models.writer().takes_opening,
            blocked_words=self._context.guild.settings.blocked_words,
        )

    def _finished(self, text: str, request: ReplyRequest) -> str:
        if any(has_spoiler(line.text) for line in (*request.history[-1:], request.quoted) if line):
            text = as_spoiler(text)
        return f"{text}\n{self._decision.post.link}" if self._decision.post else text


def _priority(decision: Decision) -> Priority:
    if decision.trigger is Trigger.MANUAL:
        return Priority.COMMAND
    return Priority.CHATTER if decision.unprompted else Priority.DIRECT
