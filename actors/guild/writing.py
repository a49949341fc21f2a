"""Has the chat model write a message, from the text that it may be shown."""

from functools import partial

from actors.guild.context import GuildContext
from actors.guild.tasks import Task, Tasks
from actors.inference.jobs import Priority
from models.chat.consent import Purpose, against_use, with_allowed_quote
from models.chat.conversation import MAX_LINES, Conversation, as_line
from models.chat.messages import ChatMessage
from models.chat.wording import near_copy, wording
from models.guild.guild import TEXT_KEPT_FOR
from models.guild.moods import MOODS
from models.replies.cleaning import clean_reply
from models.speaking.decision import Action, Decision, Trigger
from models.why_not import Failure, Refusal, WhyNot
from models.work import Completion, ReplyKind, ReplyRequest

MAX_ATTEMPTS = 3
REFILLED_MESSAGES = 20

_KINDS = {
    Action.GENERAL: ReplyKind.OPEN_TOPIC,
    Action.ENGAGE: ReplyKind.GREET,
    Action.SHARE: ReplyKind.SHARE,
}
_JUNK = Failure("junk", f"The model wrote nothing usable in {MAX_ATTEMPTS} tries.")
_REPEAT = Refusal("repeat", "It could only think of something it had just said.")


class Writing:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        task: Task,
        decision: Decision,
        conversation: Conversation,
    ) -> None:
        self._context, self._tasks, self._task = context, tasks, task
        self._decision, self._conversation = decision, conversation
        now = context.clock.now()
        self._since = min(task.message.time, now) if task.addressed and task.message else now

    async def catch_up(self) -> None:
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
        flaw: WhyNot = _JUNK
        for _ in range(MAX_ATTEMPTS):
            completion = await self._ask_model(with_context)
            if isinstance(completion, WhyNot):
                return completion
            speakers = [message.author for message in self._task.uses]
            text = clean_reply(completion, self._context.guild.settings.persona.name, speakers)
            if not text:
                flaw = _JUNK
            elif any(near_copy(wording(text), line) for line in self._conversation.said):
                flaw = _REPEAT
            else:
                return f"{text}\n{self._decision.post.link}" if self._decision.post else text
        return flaw

    async def _ask_model(self, with_context: bool) -> Completion | WhyNot:
        context, guild, task = self._context, self._context.guild, self._task
        decision, target, channel_id = self._decision, task.message, self._conversation.channel_id
        if task.stopped:
            return task.stopped
        earlier = self._conversation.messages if with_context and target else []
        lines = [*(m for m in earlier if target and m.id != target.id), *filter(None, [target])]
        lines = lines[-MAX_LINES:]
        quoted = target.quoted if with_context and target and target.quoted else None
        quoted = quoted if quoted and quoted.text else None
        request = ReplyRequest(
            conversation=context.caches.key(channel_id),
            persona=guild.settings.persona,
            mood_line=MOODS[guild.state.mood].prompt_line,
            history=tuple(map(as_line, lines)),
            kind=_KINDS.get(decision.action, ReplyKind.ANSWER),
            subject=decision.post.title if decision.post else decision.subject,
            quoted=as_line(quoted) if quoted else None,
            seed=context.variety.getrandbits(31),
        )
        task.uses, task.was_erased_from = (*lines, *filter(None, [quoted])), False
        context.caches.note_shown(channel_id, task.uses)
        terms = context.terms(_priority(decision), self._since, task.deadline)
        completion: Completion | WhyNot = await self._tasks.call(
            task, partial(context.models.write, request, terms)
        )
        if target and isinstance(completion, Completion):
            context.caches.note_answered(channel_id, task.uses)
        return completion


def _priority(decision: Decision) -> Priority:
    if decision.trigger is Trigger.MANUAL:
        return Priority.COMMAND
    return Priority.CHATTER if decision.unprompted else Priority.DIRECT
