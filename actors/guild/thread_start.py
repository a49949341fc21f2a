"""Fetches a thread's first message, which is often too old or too far up to be remembered."""

from functools import partial

from actors.guild.context import GuildContext
from actors.guild.tasks import Task, Tasks
from models.chat.consent import allowed_as_quote
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage
from models.why_not import WhyNot


async def first_message(
    context: GuildContext, tasks: Tasks, task: Task, thread: Conversation
) -> ChatMessage | None:
    """None outside threads, or if it is among the lines already. It is for one prompt only."""
    guild, first_id = context.guild, thread.channel_id  # a thread has its first message's id
    if thread.parent_id is None or not guild.talks_in(thread):
        return None
    if any(message.id == first_id for message in thread.messages):
        return None
    in_forum = guild.info.channels[thread.parent_id].forum
    place = context.place(thread.channel_id if in_forum else thread.parent_id)
    first: ChatMessage | WhyNot = await tasks.fetch(
        task, partial(context.chat.fetch, place, first_id)
    )
    return first if isinstance(first, ChatMessage) and allowed_as_quote(guild, first) else None
