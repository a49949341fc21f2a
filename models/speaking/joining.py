"""Whether it has something to offer to a talk in which nobody has addressed it."""

import re
from collections.abc import Sequence

from models.reading.danger import may_be_danger
from models.reading.reading import Asked, Reading
from models.why_not import SERIOUS_TALK, Refusal

EARLIER_LINES = 5  # that set the tone, if they are
EARLIER_SECONDS = 600  # this recent

_GOOD_NEWS = ("good_news", "congratulation", "birthday", "shipped", "done", "excitement", "joy")
_SHARED = (*_GOOD_NEWS, "sharing", "love", "praise", "amusement", "question", "opinion", "plan")
_BUSINESSLIKE = ("plain", "advice", "plan", "opinion", "problem", "confusion", "question", "done")
_GREETINGS = ("greeting", "morning")
_SHOP_TOPICS = ("computers", "phone", "robot", "science", "repair", "work", "package", "money")

_SHORTEST_NEWS = 7  # in characters
_SHORTEST_QUESTION = 12  # a shorter one leans on what came before
# News is told by someone whom it concerns, or with feeling. A status report has neither.
_TOLD_WITH_FEELING = re.compile(
    r"[!！\U0001f300-\U0001faff]|^\W*(?:\w{2,}\W+)?(?:i|we|my|just|finally|got)\b(?=.* .* )", re.I
)
_TO_THE_ROOM = re.compile(
    r"\b(?:every(?:one|body)|any(?:one|body)|y'?all|(?:you|u) (?:all|guys)|folks|favou?rite)\b",
    re.I,
)
_CALL_FOR_HELP = re.compile(r"\bany(?:one|body)\b", re.I)  # unless it invites a reaction
_TO_ONE_PERSON = re.compile(r"\b(?:you|your|u|ur)\b", re.I)
_LEADS_TO_MORE = re.compile(r"(?:[:,]|\.\.\.|…)$")

_SCAM = Refusal("scam", "That message looks like spam or a scam.")
_DANGER = Refusal("danger", SERIOUS_TALK)
_GRIEF = Refusal("not_its_place", SERIOUS_TALK)
_QUARREL = Refusal("not_its_place", "People here are annoyed or at odds, so the bot keeps out.")
_TROUBLESHOOTING = Refusal(
    "not_its_place", "People here are working on a problem that the bot cannot see or try out."
)
_FRAGMENT = Refusal("nothing_to_add", "That message says too little by itself to be answered.")
_NOTHING = Refusal(
    "nothing_to_add",
    "The bot joins in on good news, finished work, hobbies, questions to everyone and a greeting "
    "into a silent room, and that message was none of these.",
)


def against_small_talk(reading: Reading) -> Refusal | None:
    if reading.is_scam:
        return _SCAM
    return _DANGER if may_be_danger(reading) else None


def against_joining(
    text: str, reading: Reading, earlier: Sequence[Reading], ends_silence: bool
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
    if not reading.feelings or (ends_silence and _chance(reading, *_GREETINGS) >= 0.5):
        return None
    if _chance(reading, "fragment") >= 0.5 or _LEADS_TO_MORE.search(text):
        return _FRAGMENT
    shop_lines = sum(map(_is_shop_talk, earlier))
    in_shop_talk = 2 * shop_lines > len(earlier)
    is_welcome = (
        _is_about_a_hobby(reading, in_shop_talk)
        or _is_good_news(text, reading, in_shop_talk)
        or (shop_lines <= 1 and _is_social_question(text, reading))
    )
    return None if is_welcome else _NOTHING


def _is_shop_talk(reading: Reading) -> bool:
    is_social = reading.asked is Asked.PERSONAL or _hobby(reading) >= 0.5
    return not is_social and _chance(reading, *_BUSINESSLIKE) >= 0.5


def _is_about_a_hobby(reading: Reading, in_shop_talk: bool) -> bool:
    """Jargon is often mistaken for a hobby, so among shop talk the reading has to be sure."""
    return (
        reading.asked in (Asked.NONE, Asked.PERSONAL, Asked.ADVICE)
        and _hobby(reading) >= (0.9 if in_shop_talk else 0.5)
        and _chance(reading, *_SHARED) >= 0.6
    )


def _is_good_news(text: str, reading: Reading, in_shop_talk: bool) -> bool:
    if reading.asked is not Asked.NONE or len(text) < _SHORTEST_NEWS:
        return False
    if not in_shop_talk and _chance(reading, "good_news", "birthday") >= 0.85:
        return True
    return (
        _chance(reading, *_GOOD_NEWS) >= 0.65
        and reading.worth >= 0.75
        and bool(_TOLD_WITH_FEELING.search(text))
    )


def _is_social_question(text: str, reading: Reading) -> bool:
    if _chance(reading, "question", "sharing", *_GREETINGS) < 0.6:
        return False
    if _CALL_FOR_HELP.search(text) and reading.worth < 0.2:
        return False
    if _TO_THE_ROOM.search(text):
        greets = reading.asked is Asked.NONE and _chance(reading, *_GREETINGS) >= 0.15
        return greets or reading.asked in (Asked.PERSONAL, Asked.IDENTITY)
    is_open = (
        text.endswith(("?", "？"))
        and len(text) >= _SHORTEST_QUESTION
        and not _TO_ONE_PERSON.search(text)
    )
    return is_open and reading.asked is Asked.PERSONAL


def _hobby(reading: Reading) -> float:
    return max((p for name, p in reading.topics.items() if name not in _SHOP_TOPICS), default=0)


def _chance(reading: Reading, *feelings: str) -> float:
    return sum(reading.feelings.get(name, 0) for name in feelings)
