"""Whether it has something to offer to a talk in which nobody has addressed it."""

from collections.abc import Sequence

from models.reading.danger import may_be_danger
from models.reading.reading import Asked, Reading
from models.why_not import Refusal

EARLIER_LINES = 5  # that set the tone, if they are
EARLIER_SECONDS = 600  # this recent

_GOOD_NEWS = ("good_news", "congratulation", "birthday", "shipped", "done", "excitement", "joy")
_SHARED = (*_GOOD_NEWS, "sharing", "love", "praise")
_GREETINGS = ("greeting", "morning")
_SHOP_TOPICS = ("computers", "phone", "robot", "science", "repair", "work", "package", "money")

_SCAM = Refusal("scam", "That message looks like spam or a scam.")
_DANGER = Refusal("danger", "That message may be too serious for small talk.")
_GRIEF = Refusal("not_its_place", "Someone here has had bad news, so it makes no small talk.")
_QUARREL = Refusal("not_its_place", "People here are annoyed or at odds, so it keeps out.")
_TROUBLESHOOTING = Refusal(
    "not_its_place", "People here are working on a problem that it cannot see or try out."
)
_FRAGMENT = Refusal("nothing_to_add", "That message says too little by itself to be answered.")
_NOTHING = Refusal(
    "nothing_to_add",
    "It joins in on good news, finished work, hobbies, questions to everyone and a greeting "
    "into a silent room, and that message was none of these.",
)


def against_small_talk(reading: Reading) -> Refusal | None:
    if reading.is_scam:
        return _SCAM
    return _DANGER if may_be_danger(reading) else None


def against_joining(
    reading: Reading, earlier: Sequence[Reading], ends_silence: bool
) -> Refusal | None:
    """A blank reading tells nothing, and so holds nothing back."""
    for each in (reading, *earlier):
        if each.chance_of("grave") >= 0.4 or each.chance_of("bad", "grave") >= 0.7:
            return _GRIEF
        if each.asked is Asked.STOP or _chance(each, "hostility", "anger") >= 0.5:
            return _QUARREL
        if each.asked is Asked.TROUBLESHOOTING or _chance(each, "problem") >= 0.5:
            return _TROUBLESHOOTING
    if sum(_chance(each, "disagreement") >= 0.5 for each in (reading, *earlier)) >= 2:
        return _QUARREL
    if not reading.feelings or _has_something_to_offer(reading, ends_silence):
        return None
    return _FRAGMENT if _chance(reading, "fragment") >= 0.5 else _NOTHING


def _has_something_to_offer(reading: Reading, ends_silence: bool) -> bool:
    if reading.asked not in (Asked.NONE, Asked.PERSONAL, Asked.ADVICE, Asked.IDENTITY):
        return False
    hobby = sum(p for name, p in reading.topics.items() if name not in _SHOP_TOPICS)
    if hobby >= 0.5 and _chance(reading, *_SHARED, "question", "opinion", "plan") >= 0.6:
        return True
    if reading.asked is Asked.ADVICE:
        return False
    if ends_silence and _chance(reading, *_GREETINGS) >= 0.5:
        return True
    if reading.asked is Asked.PERSONAL and _chance(reading, "question", "sharing") >= 0.6:
        return reading.worth >= 0.3  # a question to a colleague is worth less than one to the room
    return _chance(reading, *_GOOD_NEWS) >= 0.6 and reading.worth >= 0.65


def _chance(reading: Reading, *feelings: str) -> float:
    return sum(reading.feelings.get(name, 0) for name in feelings)
