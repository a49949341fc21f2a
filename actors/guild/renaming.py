"""Keeps the bot's nickname in step with its settings and mood."""

import math
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.tasks import Task, Tasks, Work
from models.back_off import BackOff
from models.guild.nickname import wanted_nickname
from models.moment import DAY, HOUR, MINUTE
from models.why_not import WhyNot


def keep_nickname(context: GuildContext, tasks: Tasks, try_now: bool = False) -> None:
    """`try_now` cuts short the wait after a refusal."""
    if under_way := tasks.of(Work.RENAME):
        for task in under_way:
            if try_now and not task.is_posting:
                tasks.wake(task)
    elif _wanted(context) != context.guild.state.nickname:
        task = Task(Work.RENAME, math.inf)
        tasks.start(task, _rename(context, tasks, task))


def _wanted(context: GuildContext) -> str | None:
    guild = context.guild
    if guild.settings.shadow:
        return guild.state.nickname
    return wanted_nickname(guild, context.clock.moment().wall)


async def _rename(context: GuildContext, tasks: Tasks, task: Task) -> None:
    guild, back_off = context.guild, BackOff(MINUTE, HOUR, DAY)
    while not task.stopped and (nickname := _wanted(context)) != guild.state.nickname:
        why_not: WhyNot | None = await tasks.post(
            task, partial(context.chat.rename, guild.info.id, nickname)
        )
        if why_not:
            await tasks.pause(task, seconds=back_off.after_failure(context.clock.now()))
        else:
            guild.state.nickname = nickname
            context.save()
