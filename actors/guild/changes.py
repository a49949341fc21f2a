"""Carries a change of consent, settings or channels through to all that depends on it."""

from actors import requests
from actors.guild import controls, feed_sharing, ignoring
from actors.guild.context import GuildContext
from actors.guild.custom_emoji import CustomEmoji
from actors.guild.erasure import Eraser
from actors.guild.feedback import stop_hushed_talk
from actors.guild.outcomes import Outcomes
from actors.guild.pictures import Pictures
from actors.guild.renaming import keep_nickname
from actors.guild.routines import Routines
from actors.guild.tasks import Tasks, Work
from actors.outcomes import GuildChanged
from actors.requests import Answer, Ask
from models.chat.messages import GuildInfo
from models.errors import InputError
from models.guild.modes import Mode
from models.why_not import Refusal

_RESET = Refusal("reset", "An admin changed what the bot may remember or post.")


class Changes:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        outcomes: Outcomes,
        eraser: Eraser,
        pictures: Pictures,
        custom_emoji: CustomEmoji,
        routines: Routines,
    ) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self._eraser, self._pictures, self._custom_emoji = eraser, pictures, custom_emoji
        self._routines = routines

    def change_consent(self, change: requests.ConsentChange, ask: Ask) -> None:
        guild = self._context.guild
        text = controls.apply_consent(guild.state, change, self._context.chat.now())
        if isinstance(change, requests.Forget):
            self._eraser.all_notes()
            self._forget_all()
        elif change.opted_out:
            self._eraser.opted_out(change.member_id)
        self._store(ask, text)

    def adjust(self, change: requests.Adjustment, ask: Ask) -> None:
        context, guild = self._context, self._context.guild
        before = guild.settings
        try:
            text = controls.apply(guild, change, context.clock.moment())
        except InputError as error:
            ask.respond(Answer(str(error), "invalid"))
            return
        self.apply_settings()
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
        for remembered in (guild.members, guild.concerns, guild.answered_by_line, guild.spoken_to):
            remembered.clear()

    def on_info(self, info: GuildInfo) -> None:
        guild = self._context.guild
        before, after = (
            {id_ for id_, channel in each.channels.items() if channel.visible}
            for each in (guild.info, info)
        )
        deleted = guild.info.channels.keys() - info.channels.keys()
        guild.info = info
        if deleted:
            self._eraser.channels_closed(deleted, deleted=True)
        if hidden := before - after:  # deletions and edits there will go unseen
            self._eraser.channels_closed(hidden)
        self.apply_settings()

    def apply_settings(self) -> None:
        context, guild = self._context, self._context.guild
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
        self._custom_emoji.on_settings()
        self._pictures.switch(guild.settings.pictures)
        feed_sharing.chosen_feeds(context)
        self._routines.on_settings()
