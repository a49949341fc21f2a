"""Has the vision model look at pictures, while the guild's setting asks for that.

A description is kept nowhere but on its message, so whatever erases the message erases it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.outcomes import Outcomes
from actors.guild.tasks import SOURCE_ERASED, Task, Tasks, Work
from actors.inference.jobs import Priority
from actors.outcomes import PictureNotSeen
from models.chat import consent
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage
from models.chat.pictures import (
    MAX_PICTURES_PER_ANSWER,
    asks_about_writing,
    descriptions,
    picture_just_before,
    surely_about_picture,
    with_description,
    with_pictures,
)
from models.pictures.picture import Picture
from models.reading.danger import has_danger_phrase
from models.reading.reading import Reading
from models.why_not import Refusal, WhyNot
from models.work import AskedPicture, Completion, IdlePicture, PictureRequest

SECONDS_TO_LOOK = 45

_SWITCHED_OFF = Refusal("reset", "An admin switched pictures off.")


class Pictures:
    __slots__ = ("_context", "_eraser", "_has_looked", "_outcomes", "_tasks", "is_on")

    def __init__(
        self, context: GuildContext, tasks: Tasks, outcomes: Outcomes, eraser: Eraser
    ) -> None:
        self._context, self._tasks, self._outcomes, self._eraser = context, tasks, outcomes, eraser
        self.is_on = self._has_looked = False

    def switch(self, on: bool) -> None:
        if on == self.is_on:
            return
        self.is_on = on
        self._context.models.want_vision(self, on)
        if self._has_looked:
            self._has_looked = False
            self._eraser.everything(_SWITCHED_OFF)

    def on_edit(self, edited: ChatMessage) -> ChatMessage:
        """Returns the message with the descriptions of the pictures that it still has."""
        before = [each for copy in self._copies(edited) for each in copy.pictures]
        if not (before or edited.pictures):
            return edited
        for seen in filter(lambda each: each.description, before):
            edited = with_description(edited, seen)
        keys = {each.key for each in edited.pictures}
        if lost := [each for each in before if each.key not in keys]:
            for task in (*self._tasks.of(Work.PICTURE), *self._tasks.of(Work.REACTION)):
                if task.message and task.message.id == edited.id:
                    self._tasks.stop(task, consent.EDITED)
        if any(each.description for each in lost):
            self._eraser.picture_removed(edited)
        self._change(edited, lambda copy: with_pictures(copy, edited.pictures))
        return edited

    async def look_for_reply(
        self, task: Task, conversation: Conversation, reading: Reading
    ) -> None:
        """Describes the pictures that the task's message is about: its own, or those it quotes."""
        asking = task.message
        if not (self.is_on and asking and task.addressed):
            return
        # As a quote, the earlier message is shown whatever else is left out of the prompt.
        if earlier := picture_just_before(asking, reading, conversation.messages):
            task.message = replace(asking, quoted=replace(earlier, quoted=None))
        subject = asking if asking.pictures else earlier or asking.quoted
        if subject is None:
            return
        wants_writing = asks_about_writing(asking.text)
        request = partial(AskedPicture, wants_writing=wants_writing)
        deadline, task.uses = task.deadline, (subject,)
        task.deadline = min(deadline, self._context.clock.now() + SECONDS_TO_LOOK)
        for picture in subject.pictures[:MAX_PICTURES_PER_ANSWER]:
            is_needed = wants_writing or not picture.in_full
            if is_needed and self._still_has(task, subject, picture):
                await self.look(task, subject, picture, request)
        task.deadline = deadline
        quoted = task.message and task.message.quoted
        is_guess = earlier and not surely_about_picture(asking, reading)
        if is_guess and task.message and quoted and not descriptions(quoted):
            task.message = replace(task.message, quoted=None)

    async def look(
        self,
        task: Task,
        message: ChatMessage,
        picture: Picture,
        request_for: Callable[[bytes], PictureRequest],
    ) -> None:
        """Puts the description on every copy of the message, or logs why there is none."""
        self._has_looked = True
        seen = await self._describe(task, message, picture, request_for)
        if isinstance(seen, Picture):
            self._change(message, lambda copy: with_description(copy, seen))
        elif not task.stopped and seen is not SOURCE_ERASED:
            self._outcomes.publish(PictureNotSeen(message.channel_id, message.id, seen))

    async def _describe(
        self,
        task: Task,
        message: ChatMessage,
        picture: Picture,
        request_for: Callable[[bytes], PictureRequest],
    ) -> Picture | WhyNot:
        context, place = self._context, self._context.place(message.channel_id)
        data: bytes | WhyNot = await self._tasks.call(
            task, partial(context.ports.chat.picture, place, message.id, picture)
        )
        if isinstance(data, WhyNot):
            return data
        request = request_for(data)
        is_asked = not isinstance(request, IdlePicture)
        priority = Priority.DIRECT if is_asked else Priority.CHATTER
        terms = context.terms(priority, context.clock.now(), task.deadline)
        said: Completion | WhyNot = await self._tasks.call(
            task, partial(context.models.see, request, terms)
        )
        if isinstance(said, WhyNot):
            return said
        if has_danger_phrase(said.text):
            return consent.WITHHELD
        return picture._replace(description=said.text, in_full=is_asked)

    def _still_has(self, task: Task, subject: ChatMessage, picture: Picture) -> bool:
        copies = (each for each in _with_quote(task.message) if each.id == subject.id)
        return any(each.key == picture.key for copy in copies for each in copy.pictures)

    def _copies(self, message: ChatMessage) -> list[ChatMessage]:
        conversation = self._context.guild.conversations.get(message.channel_id)
        holders = [task.message for task in self._tasks.all()]
        holders += conversation.messages if conversation else ()
        return [each for holder in holders for each in _with_quote(holder) if each.id == message.id]

    def _change(self, message: ChatMessage, change: Callable[[ChatMessage], ChatMessage]) -> None:
        def changed(each: ChatMessage) -> ChatMessage:
            if each.id == message.id:
                return change(each) if each.shown else each  # an erased quote stays empty
            if each.quoted and each.quoted.id == message.id:
                return replace(each, quoted=changed(each.quoted))
            return each

        for task in self._tasks.all():
            task.message = task.message and changed(task.message)
        if conversation := self._context.guild.conversations.get(message.channel_id):
            conversation.messages = list(map(changed, conversation.messages))


def _with_quote(message: ChatMessage | None) -> Iterator[ChatMessage]:
    return filter(None, (message, message and message.quoted))
