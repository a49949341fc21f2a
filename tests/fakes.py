"""A model and a chat that a test can steer. Both can hold their answers back."""

import itertools
from dataclasses import dataclass, replace

from actors.inference.port import JobDone, ModelReady, WriterTraits
from actors.ports import CALLED_BACK
from models.chat.messages import ChatMessage, Sender
from models.pictures.picture import PICTURE_GONE
from models.reading.reading import Reading
from models.why_not import Failure
from models.work import Completion, ReadRequest

GONE = Failure("unknown_message", "That message is gone.")


def reading(feeling="good_news", worth=0.9, danger=0, **fields):
    return Reading({feeling: 1}, worth=worth, danger=danger, embedding=b"by the reader", **fields)


class ScriptedModel:
    """Answers at once unless `holding`; `replies` are used up first, and `readings` go by text."""

    def __init__(self):
        self.reply_slots, self.writer, self.preloaded = 4, WriterTraits(), []
        self.requests, self.replies, self.forgotten = [], [], []
        self.held, self.holding, self.starts = {}, False, 0
        self.readings, self.usual_reading = {}, reading()

    def start(self, notify):
        self.notify = notify
        self.starts += 1
        self.held.clear()
        notify(ModelReady("scripted", None, 16, self.reply_slots, self.writer))

    def submit(self, job_id, request):
        self.requests.append(request)
        self.held[job_id] = request
        if not self.holding:
            self.finish(job_id)

    def finish(self, job_id):
        if isinstance(request := self.held.pop(job_id), ReadRequest):
            self.notify(JobDone(job_id, self.readings.get(request.text, self.usual_reading)))
            return
        reply = self.replies.pop(0) if self.replies else f"Reply number{job_id}."
        self.notify(JobDone(job_id, Completion(reply) if isinstance(reply, str) else reply))

    def cancel(self, job_id):
        self.held.pop(job_id, None)

    def read_ahead(self, request):
        self.preloaded.append(request)

    def forget(self, conversation):
        self.forgotten.append(conversation)

    def stop(self):
        pass

    @property
    def prompts(self):
        return [each for each in self.requests if not isinstance(each, ReadRequest)]

    @property
    def last_history(self):
        return [line.text for line in self.prompts[-1].history]


@dataclass
class Sent:
    id: int
    channel_id: int
    text: str
    reply_to: int | None
    time: float


@dataclass(eq=False)
class Call:
    """A request to the chat. It is first carried out, and then answered."""

    use: str
    act: object
    done: object
    result: object = None
    carried_out: bool = False

    def carry_out(self):
        if not self.carried_out:
            self.carried_out, self.result = True, self.act()

    def cancel(self):
        if not self.carried_out:
            self.carried_out, self.result = True, CALLED_BACK


class RecordingChat:
    """Calls of a use in `holding` wait in `held`. A held fetch has already looked."""

    def __init__(self, clock):
        self.clock, self.ids, self.ahead = clock, itertools.count(1000), 0
        self.messages, self.reactions, self.sent, self.nicknames = {}, [], [], []
        self.typing_in, self.obstacles, self.react_failures, self.send_failures = set(), {}, [], []
        self.holding, self.held = set(), []
        self.files, self.rename_failures = {}, []

    def now(self):
        return self.clock.now() + self.ahead

    def obstacle(self, place, use):
        return self.obstacles.get(use)

    def react(self, place, message_id, emoji, done):
        def act():
            if self.react_failures:
                return self.react_failures.pop(0)
            if message_id not in self.messages:
                return GONE
            self.reactions.append((message_id, emoji))
            self.messages[message_id] = replace(self.messages[message_id], reacted=True)
            return None

        return self._call("react", act, done)

    def send(self, place, text, reply_to, done):
        def act():
            if self.send_failures:
                return self.send_failures.pop(0)
            sent = Sent(next(self.ids), place.channel_id, text, reply_to, self.clock.now())
            self.sent.append(sent)
            own = ChatMessage(sent.id, place.channel_id, 1, "Miku", text, sent.time, Sender.SELF)
            self.messages[sent.id] = replace(
                own, quoted=self.messages.get(reply_to), clock_offset=self.ahead
            )
            return sent.id

        return self._call("send", act, done)

    def history(self, place, limit, done):
        here = (m for m in reversed(self.messages.values()) if m.channel_id == place.channel_id)
        found = tuple(map(self.as_it_stands, itertools.islice(here, limit)))
        self._call("read", lambda: found, done)

    def fetch(self, place, message_id, done):
        found = (
            self.as_it_stands(self.messages[message_id]) if message_id in self.messages else GONE
        )
        self._call("read", lambda: found, done)

    def picture(self, place, message_id, picture, done):
        done(self.files.get(picture.key, PICTURE_GONE))

    def as_it_stands(self, message):
        if message.quoted is None:
            return message
        quoted = self.messages.get(message.quoted.id)
        changed = quoted is None or quoted.text != message.quoted.text
        return replace(
            message, quoted=quoted and replace(quoted, quoted=None), quote_changed=changed
        )

    def link(self, place, message_id):
        return f"link/{place.guild_id}/{place.channel_id}/{message_id}"

    def typing(self, place, active):
        (self.typing_in.add if active else self.typing_in.discard)(place.channel_id)

    def delete(self, place, message_id, done):
        return self._call(
            "send", lambda: None if self.messages.pop(message_id, None) else GONE, done
        )

    def rename(self, guild_id, nickname, done):
        why_not = self.rename_failures.pop(0) if self.rename_failures else None
        if why_not is None:
            self.nicknames.append(nickname)
        done(why_not)

    def answer(self, call):
        self.held.remove(call)
        call.carry_out()
        call.done(call.result)

    def _call(self, use, act, done):
        call = Call(use, act, done)
        self.held.append(call)
        if use not in self.holding:
            self.answer(call)
        return call.cancel
