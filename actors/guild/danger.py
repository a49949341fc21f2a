"""What a guild's actor does at once when a message may speak of suicide or self-harm."""

from dataclasses import replace

from actors.events import StepDone
from actors.guild.desk import Desk, Errand
from actors.guild.reactions import Reactions
from actors.guild.readings import Read
from actors.guild.speaking import Speaking
from models.chat.messages import ChatMessage, Failure
from models.reading.danger import is_danger
from models.speaking import care

_OUT_OF_PLACE = Failure("danger", "Someone may be in danger, so that would have been out of place.")
_NO_ALERT_CHANNEL = Failure(
    "unknown_channel", "danger_alert_channel is not a text channel of this server.", fault=True
)


class Danger:
    def __init__(self, desk: Desk, reactions: Reactions, speaking: Speaking) -> None:
        self._desk, self._reactions, self._speaking = desk, reactions, speaking
        self.under_way: dict[str, ChatMessage] = {}  # alerts

    def check(self, read: Read) -> Read:
        """Returns the reading to react by: a member's next lines count as danger too."""
        desk, message, now = self._desk, read.message, self._desk.clock.now()
        if is_danger(read.reading):
            concern = care.note_danger(desk.guild, message, now)
            self._stop_work_near(message)
            hold = desk.guild.hold(desk.clock.moment(), urgent=True)
            if (
                desk.guild.settings.danger_alert_channel
                and not hold
                and care.take_alert(concern, now)
            ):
                self._alert(message, desk.guild.settings.danger_alert_channel)
        elif care.concern_for(desk.guild, message, now) is None:
            return read
        desk.guild.withheld.put(message.id, None)
        conversation = desk.guild.conversations.get(message.channel_id)
        if conversation and conversation.remove(lambda each: each.id == message.id):
            desk.drop_cache(message.channel_id)
        return read._replace(reading=replace(read.reading, danger=1))

    def on_step(self, done: StepDone) -> None:
        self._report(self.under_way.pop(done.errand_id), done.outcome)

    def _stop_work_near(self, message: ChatMessage) -> None:
        def verdict(errand: Errand) -> Failure | None:
            decision = errand.decision
            to_them = decision.message is not None and decision.message.speaker == message.speaker
            small_talk = decision.unprompted and decision.channel_id == message.channel_id
            return _OUT_OF_PLACE if (to_them or small_talk) and not errand.delivering else None

        self._reactions.drop(verdict)
        self._speaking.replies.drop(verdict)

    def _alert(self, message: ChatMessage, channel_id: int) -> None:
        desk, place = self._desk, self._desk.place(channel_id)
        # [defaults] may name a channel of another server, which must learn nothing of this one.
        known = channel_id in desk.guild.info.channels
        if why_not := desk.chat.obstacle(place, "send") if known else _NO_ALERT_CHANNEL:
            self._report(message, why_not)
            return
        alert_id = desk.new_id()
        self.under_way[alert_id] = message
        link = desk.chat.link(desk.place(message.channel_id), message.id)
        desk.chat.send(place, link, None, desk.step(alert_id, "delivery"))

    def _report(self, message: ChatMessage, outcome: object) -> None:
        log = self._desk.log.bind(channel_id=str(message.channel_id), message_id=str(message.id))
        if isinstance(outcome, Failure):
            log.error("alert.failed", reason=outcome.reason, detail=outcome.detail)
        else:
            log.info("alert.sent", shadow=self._desk.guild.settings.shadow)
