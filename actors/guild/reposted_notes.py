"""Keeps a note whose message a proxy bot has deleted and posted again."""

from actors.guild.context import GuildContext
from actors.guild.notes import Notes
from actors.guild.readings import Readings
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from models.chat.messages import ChatMessage
from models.memory.note_wishes import Keep, wish_in


def keep_again(
    context: GuildContext, tasks: Tasks, readings: Readings, notes: Notes, repost: ChatMessage
) -> None:
    """The deletion erased the note, which the member has already been told is kept."""

    async def keep(task: Task) -> None:
        reading = (await readings.read(task, Priority.DIRECT)).reading
        if not task.stopped and isinstance(wish_in(context.guild, repost, reading), Keep):
            await notes.grant_wish(task, repost, reading)

    context.guild.erased_lines.put(repost.id, None)
    task = readings.new_task(repost, Work.NOTES)
    tasks.start(task, keep(task))
