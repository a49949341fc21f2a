"""A message, from the decision to speak to the words in the channel."""

from functools import partial

from actors.guild import feed_sharing, prompts
from actors.guild.context import GuildContext
from actors.guild.lore import Lore
from actors.guild.notes import Notes
from actors.guild.outcomes import Attempt, Outcomes
from actors.guild.pictures import Pictures
from actors.guild.readings import Readings
from actors.guild.reply_queue import SECONDS_TO_REPLY, ReplyQueue, reply_deadline
from actors.guild.tasks import SOURCE_ERASED, Task, Tasks, Work
from actors.guild.writing import Writing
from actors.ports import NO_ANSWER
from actors.requests import Respond
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Sender, Source
from models.chat.wording import wording
from models.guild.modes import Mode
from models.memory.note_wishes import shows_a_note
from models.replies.cleaning import split_message
from models.replies.hints import COMMANDS, Hint
from models.speaking.decision import Action, Decision
from models.speaking.engine import Situation
from models.speaking.spending import Reservation
from models.why_not import WhyNot

SECONDS_TO_CHAT = 120
# After this many it is shown only the message that it answers, so that edits cannot stall it.
MAX_RESTARTS_WITH_CONTEXT = 2

_NO_ANSWER_TO_GIVE = "Sorry, I don't have a good answer to that one."
_GIVING_UP = {
    Hint.GOADING: "I'll pass on that one.",
    Hint.CANNOT_DO: "Sorry, I can't do that. I can only chat.",
    Hint.CANNOT_SEE: "Sorry, I can't see that picture.",
    Hint.NAMES_NOBODY: "Sorry, I don't say who people in pictures are.",
    Hint.IDENTITY: "I'm a bot, not a person.",
    Hint.USAGE: COMMANDS,
}
_SHRUG = "🤷"
_GAVE_UP = "The bot could not write a good answer, and said so."


class Replies:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        outcomes: Outcomes,
        readings: Readings,
        queue: ReplyQueue,
        notes: Notes,
        lore: Lore,
        pictures: Pictures,
    ) -> None:
        self._context, self._tasks, self._outcomes, self._queue = context, tasks, outcomes, queue
        self._readings, self._notes, self._lore = readings, notes, lore
        self._pictures = pictures

    def on_typing(self, channel_id: int, member_id: int) -> None:
        conversation = self._context.guild.conversations.get(channel_id)
        if conversation and conversation.exchange and conversation.exchange.partner_id == member_id:
            self.read_ahead(conversation)

    def read_ahead(self, conversation: Conversation) -> None:
        if not self._queue.is_writing_in(conversation.channel_id):
            prompts.read_ahead(self._context, conversation)

    def speak(
        self, decision: Decision, situation: Situation, respond: Respond | None = None
    ) -> None:
        context, now = self._context, self._context.clock.now()
        attempt = self._outcomes.begin(decision, now, respond)
        if obstacle := context.chat.obstacle(context.place(situation.channel_id), "send"):
            self._outcomes.give_up(attempt, obstacle)
            return
        task = Task(
            Work.MESSAGE, _deadline(decision, now), situation.channel_id, decision.message, decision
        )
        task.addressed = situation.addressed
        self._tasks.start(task, self._deliver(task, attempt, situation))

    async def _deliver(self, task: Task, attempt: Attempt, situation: Situation) -> None:
        context, decision, conversation = self._context, attempt.decision, situation.conversation
        channel_id = conversation.channel_id
        reservation = Reservation(context.guild, conversation, decision, attempt.started)
        context.save()
        sent_ids: list[int] = []
        writing = Writing(
            context, self._tasks, self._readings, self._notes, self._lore, task, situation
        )
        if ready := decision.fixed_text or await self._grant_wish(task, situation):
            text = await self._post(task, conversation, ready, sent_ids)
        else:
            text = await self._write_and_post(task, writing, conversation, sent_ids)
        if sent_ids or text is NO_ANSWER:
            reservation.spend(feed_sharing.chosen_feeds(context), context.clock.now())
        else:
            reservation.give_back(context.clock.now())
        context.save()
        if isinstance(text, WhyNot):
            self._outcomes.give_up(attempt, text)
        else:
            self._outcomes.posted(attempt, sent_ids[0], text)
        if task.addressed and writing.has_no_answer:
            await self._show_giving_up(task, writing.guidance.hint, conversation)
        if not context.guild.talks_in(conversation):
            context.caches.drop(channel_id)
        elif sent_ids:
            prompts.read_ahead(context, conversation)
        self._queue.wake_next(channel_id)

    async def _grant_wish(self, task: Task, situation: Situation) -> str | None:
        if not (task.addressed and task.message):
            return None
        return await self._notes.grant_wish(task, task.message, situation.reading)

    async def _write_and_post(
        self, task: Task, writing: Writing, conversation: Conversation, sent_ids: list[int]
    ) -> str | WhyNot:
        """Starts again whenever a message that the model was shown is erased."""
        chat, place = self._context.chat, self._context.place(conversation.channel_id)
        text: str | WhyNot = SOURCE_ERASED
        for restarts in range(MAX_RESTARTS_WITH_CONTEXT + 2):
            chat.typing(place, True)
            try:
                if task.message is not None:
                    await writing.fetch_earlier()
                if not restarts:
                    await self._pictures.look_for_reply(task, conversation, writing.reading)
                text = await writing.write(with_context=restarts <= MAX_RESTARTS_WITH_CONTEXT)
            finally:
                chat.typing(place, False)
            if isinstance(text, str):
                text = await self._post(task, conversation, text, sent_ids)
            if text is not SOURCE_ERASED or sent_ids:
                break
        return text

    async def _show_giving_up(self, task: Task, hint: Hint, conversation: Conversation) -> None:
        """Silence after a direct question would look like a fault or a snub."""
        assert task.decision is not None and task.message is not None
        context, text = self._context, _GIVING_UP.get(hint, _NO_ANSWER_TO_GIVE)
        place = context.place(conversation.channel_id)
        if wording(text) in conversation.said:
            never_reacts = (
                context.guild.mode(conversation.channel_id, conversation.parent_id)
                is Mode.TALK_ONLY
            )
            if not (never_reacts or context.chat.obstacle(place, "react")):
                shrug = partial(context.chat.react, place, task.message.id, _SHRUG)
                await self._tasks.post(task, shrug)
            return
        decision = task.decision._replace(reason="gave_up", detail=_GAVE_UP)
        attempt = self._outcomes.begin(decision, context.clock.now(), None)
        sent_ids: list[int] = []
        posted = await self._post(task, conversation, text, sent_ids)
        if isinstance(posted, WhyNot):
            self._outcomes.give_up(attempt, posted)
        else:
            self._outcomes.posted(attempt, sent_ids[0], text)

    async def _post(
        self, task: Task, conversation: Conversation, text: str, sent_ids: list[int]
    ) -> str | WhyNot:
        context, place = self._context, self._context.place(conversation.channel_id)
        urgent = bool(task.decision and task.decision.fixed_text)
        for part in split_message(text):
            if why_not := context.inactive_reason(urgent, conversation.channel_id):
                return why_not
            if task.was_erased_from:
                return task.stopped or SOURCE_ERASED
            reply_to = task.message.id if task.message and not sent_ids else None
            sent: int | WhyNot = await self._tasks.post(
                task, partial(context.chat.send, place, part, reply_to)
            )
            if isinstance(sent, WhyNot):
                return sent
            sent_ids.append(sent)
            self._remember(task, conversation, sent, part)
        return text

    def _remember(self, task: Task, conversation: Conversation, sent_id: int, text: str) -> None:
        guild, now, decision = self._context.guild, self._context.clock.now(), task.decision
        assert decision is not None
        if decision.fixed_text:
            guild.withheld.put(sent_id, None)
            return
        if task.was_erased_from:  # while it was on its way
            guild.erased_lines.put(sent_id, None)
            return
        channel_id, parent_id = conversation.channel_id, conversation.parent_id
        greeted = Source(0, channel_id, parent_id, decision.member_id or 0, now, 0)
        guild.answered_by_line.put(sent_id, task.message.source if task.message else greeted)
        conversation.note_said(wording(text))
        if guild.talks_in(conversation):
            name = guild.settings_in(channel_id, parent_id).persona.name
            line = ChatMessage(sent_id, channel_id, 0, name, text, now, Sender.SELF, parent_id)
            if not shows_a_note(guild, line):
                conversation.keep(line)


def _deadline(decision: Decision, now: float) -> float:
    if decision.action is Action.REPLY and decision.message and not decision.fixed_text:
        return reply_deadline(decision.message, now)
    return now + (SECONDS_TO_CHAT if decision.unprompted else SECONDS_TO_REPLY)
