"""Whether a message asks the bot to keep or to drop a note, and the words that confirm it."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from models.chat.messages import ChatMessage, Sender
from models.chat.names import own_names
from models.guild.guild import Guild
from models.memory.notes import MAX_NOTE_CHARACTERS
from models.reading.reading import Asked, Reading

KEPT_MARK, DROPPED_MARK = "📝", "🗑️"

_TABLE = tomllib.loads((files("models.memory") / "note_words.toml").read_text("utf-8"))
_SECONDS_BETWEEN_PIECES = 30
_GAP = r"[\s,:;.!、，。！：…~–—-]"
_SPACED = "a-zà-ԯ"  # scripts without spaces have no word edges to find
_QUESTION = re.compile(r"[?？؟吗嗎]\W{0,20}$|^¿")
_NOT_A_STATEMENT = re.compile(
    r"(?:what|when|where|who|why|how|which|if|whether|me$|us|(?:the |that |one )?(?:time|day) "
    r"(?:when|we|i|you)|cu[aá]ndo|quando|quand|когда)\b"
    # Anything else that starts with "to" is a reminder, which the bot cannot give.
    r"|to (?!call me (?!at|in|on|later|tomorrow)|use |address |never |always |not )",
    re.I,
)
_STATEMENT = re.compile(
    r"(?:i|im|ive|we|to|me as)\b\S* \S|\S.* (?:is|are|was|has|have|can|\w+n'?t|\w{2,}(?:s|ed)) \S",
    re.I,
)
_OWN = re.compile(r"\b(?:i|im|my|me|mine|our)\b", re.I)


class Keep(NamedTuple):
    text: str


class Drop(NamedTuple):
    about: str
    which: Literal["described", "last", "all"] = "described"


class _Request(NamedTuple):
    subject: str
    is_clear: bool  # the words alone leave no doubt


def wish_in(guild: Guild, message: ChatMessage, reading: Reading) -> Keep | Drop | None:
    if not _pattern("any").search(message.text.replace("’", "'")):
        return Keep(message.text) if _follows_a_bare_request(guild, message) else None
    text = _without_names(guild, message)
    if request := _request("keep", text, anywhere=reading.asked is Asked.REMEMBER):
        subject = request.subject
        is_sure = request.is_clear or bool(_STATEMENT.match(subject))
        # "Remember my dog's name" asks for it, and gives nothing to keep.
        is_sure = is_sure or (reading.asked is Asked.REMEMBER and len(subject.split()) > 3)
        is_sure = is_sure or (bool(reading.language) and reading.asked is not Asked.RECALL)
        return (
            Keep(subject) if subject and is_sure and not _NOT_A_STATEMENT.match(subject) else None
        )
    if request := _request("drop", text, anywhere=reading.asked is Asked.FORGET):
        if _pattern("everything").fullmatch(request.subject):
            return Drop(request.subject, "all")
        if not request.subject or _pattern("the_last").fullmatch(request.subject):
            return Drop("", "last")
        return Drop(request.subject)
    return None


def is_about_themselves(drop: Drop, reading: Reading) -> bool:
    """Otherwise "forget what they said" would be told that there is no such note."""
    return drop.which != "last" and bool(_OWN.search(drop.about) or reading.language)


def shows_a_note(guild: Guild, message: ChatMessage) -> bool:
    """By its words alone, so that it holds for a channel's history after a restart too."""
    if message.sender is Sender.SELF:
        return message.text.startswith((KEPT_MARK, DROPPED_MARK))
    if not (guild.settings.memory and _pattern("any").search(message.text)):
        return False
    is_to_bot = message.mentions_me or _without_names(guild, message) != message.text.strip()
    return is_to_bot and isinstance(wish_in(guild, message, Reading()), Keep)


def confirmation(wish: Keep | Drop, language: str, quote: str) -> str:
    kept, dropped = _TABLE["confirmations"].get(language, ("Noted", "Forgotten"))
    words = f"{KEPT_MARK} {kept}" if isinstance(wish, Keep) else f"{DROPPED_MARK} {dropped}"
    return f"{words}: “{quote}”" if quote else f"{words}."


def _request(kind: str, text: str, anywhere: bool) -> _Request | None:
    start = _pattern(f"{kind}.before").match(text)
    if start is None and (end := _pattern(f"{kind}.after").search(text)):
        is_apart = bool(end["gap"]) or not end[0].isascii()
        if is_apart and not _QUESTION.search(text):
            return _Request(_trimmed(text[: end.start()]), is_clear=True)
    if start is None and anywhere and len(text) <= MAX_NOTE_CHARACTERS:
        start = _pattern(f"{kind}.before").search(text)
    if start is None:
        return None
    subject = _trimmed(_pattern("closing").sub("", text[start.end() :]))
    # In "remember that song", "that" is not the start of a statement.
    is_clear = (start["that"] or "that").lower() not in ("that", "this") or ":" in start[0]
    is_request = start["requesting"] and (is_clear or kind == "drop" or _STATEMENT.match(subject))
    if _QUESTION.search(_pattern("closing").sub("", text)) and not is_request:
        return None
    return _Request(subject, is_clear or not start[0].isascii())


def _follows_a_bare_request(guild: Guild, message: ChatMessage) -> bool:
    """Such as "remember this:", with the rest in the next message."""
    conversation = guild.conversations.get(message.channel_id)
    lines = conversation.messages[-6:] if conversation else []
    earlier = [each for each in lines if each.id != message.id and each.time <= message.time]
    last = next((each for each in reversed(earlier) if each.speaker == message.speaker), None)
    if last is None or message.time - last.time > _SECONDS_BETWEEN_PIECES:
        return False
    request = _request("keep", _without_names(guild, last), anywhere=False)
    return request is not None and not request.subject and not _QUESTION.search(message.text)


def _without_names(guild: Guild, message: ChatMessage) -> str:
    names = "|".join(map(re.escape, sorted(own_names(guild, message), key=len, reverse=True)))
    name = rf"@?(?:{names})(?:ちゃん|さん|야|아)?(?![{_SPACED}'])"
    at_an_end = rf"\A((?:\w+{_GAP}+){{0,2}}?){name}{_GAP}*|, ?{name}(?=\W{{0,9}}\Z)"
    return re.sub(at_an_end, r"\1", message.text.strip(), flags=re.I)


def _trimmed(text: str) -> str:
    text = " ".join(text.split()).strip(" ,:;.!?、，。！：…~")
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "“”", "「」")
    return text[1:-1] if is_quoted else text


@cache
def _pattern(name: str) -> re.Pattern[str]:
    def either(*lists: list[str]) -> str:
        words = "|".join(word for each in lists for word in each).replace("'", "['’]")
        return rf"(?:{words})(?:(?<![{_SPACED}])|(?![{_SPACED}]))"

    keep, drop, edge = _TABLE["keep"], _TABLE["drop"], f"(?:(?<![{_SPACED}])|(?![{_SPACED}]))"
    kind, _, place = name.partition(".")
    polite = rf"(?:{either(_TABLE['polite'])}{_GAP}*){{0,4}}"
    if place == "before":
        that = either(_TABLE["that"]) if kind == "keep" else r"(?:that|que|dass|что) (?=\S)"
        pattern = (
            rf"{edge}{polite}(?P<requesting>{either(_TABLE['requesting'])} )?{polite}"
            rf"{either(_TABLE[kind]['before'])}{_GAP}{{0,5}}(?P<that>{that})?{_GAP}{{0,5}}"
        )
    elif place == "after":
        pattern = rf"(?P<gap>[,.;!–—-] ?)?{edge}{either(_TABLE[kind]['after'])}\W{{0,9}}\Z"
    elif name == "closing":
        pattern = rf"(?:,|(?<=\w) (?=pl)) ?{either(_TABLE['closing'])}\W{{0,9}}\Z"
    elif name == "any":
        pattern = edge + either(keep["before"], keep["after"], drop["before"], drop["after"])
    else:
        pattern = either(drop[name])
    return re.compile(pattern, re.IGNORECASE)
