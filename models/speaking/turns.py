"""What a line does in a conversation: ends it, fills a pause, or begins a longer thought."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from models.chat.addressing import Addressed, open_question
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage
from models.chat.names import own_names
from models.guild.guild import Guild
from models.reading.reading import Asked, Reading

_MOST_WORDS = 12  # in filler, a lead-in or a wish for silence
_FEW_WORDS = 4
_FILLER_FEELINGS = ("amusement", "agreement", "gratitude", "farewell")

_TABLE = tomllib.loads((files("models.speaking") / "turn_words.toml").read_text("utf-8"))
_MARKS = re.compile("['’`\u0300-\u036f]")
_CUSTOM_EMOJI = re.compile(r":\w+:")
_DRAWN_OUT = re.compile(r"(\w)\1{2,}")
_CLOSED = re.compile(r"(?:[?!？！؟。]|(?<!\.)\.)\W*$")
_LEFT_OPEN = re.compile(r"(?:[,，、]|\w:)$")
_QUESTION_MARK = re.compile("[?？؟]")


def _either(section: str, *lists: str) -> str:
    patterns = (pattern for name in lists for pattern in _TABLE[section][name])
    return unicodedata.normalize("NFKD", f"(?:{'|'.join(patterns)})")


def _made_of(section: str, *lists: str) -> re.Pattern[str]:
    """Matches words that each have a space after them. Atomic, so that no line takes long."""
    return re.compile(f"(?>{_either(section, *lists)} )+")


_STOP = re.compile(rf"(?<!\S){_either('stop', 'phrases')} ")
_BESIDE_STOP = _made_of("stop", "beside")
_NOT_SILENCE = re.compile(_either("stop", "not_silence"))
_BESIDE_FILLER = _made_of("filler", "beside")
_FILLER = _made_of("filler", "always", "assent", "answers", "beside")
_FILLER_AFTER_OPEN_QUESTION = _made_of("filler", "always", "assent", "beside")
_FILLER_AFTER_YES_OR_NO = _made_of("filler", "always", "beside")
_LEAD_IN = re.compile(f"(?:{_either('unfinished', 'lead_ins')} )*")
_UNFINISHED_END = re.compile(
    rf"(?:\b{_either('unfinished', 'ends')}|{_either('unfinished', 'unspaced_ends')}) $"
)
_PREPOSITION_END = re.compile(rf"\b{_either('unfinished', 'prepositions')} $")
_QUESTION_WORD = re.compile(rf"\b{_either('unfinished', 'question_words')}\b")


class Said(NamedTuple):
    text: str
    words: str  # as turn_words.toml describes, with a space after each
    reading: Reading

    @property
    def length(self) -> int:
        return self.words.count(" ")

    @property
    def is_question(self) -> bool:
        return bool(_QUESTION_MARK.search(self.text))

    @property
    def spellings(self) -> set[str]:
        """Of a short line: "stoppp" and "coool" are both drawn out."""
        if self.length > _MOST_WORDS or len(self.words) > 20 * _MOST_WORDS:
            return set()
        return {_DRAWN_OUT.sub(kept, self.words) for kept in (r"\1", r"\1\1")}


def said_in(guild: Guild, message: ChatMessage, reading: Reading) -> Said:
    words = _words(_CUSTOM_EMOJI.sub(" ", message.text))
    for name in sorted(map(_words, own_names(guild, message)), key=len, reverse=True):
        if name:
            words = re.sub(rf"(?<![a-z]){re.escape(name.strip())}(?![a-z])", " ", words)
    return Said(message.text.strip(), _spaced(words.split()), reading)


def asks_for_silence(line: Said) -> bool:
    for words in line.spellings:
        rest = _spaced(_STOP.sub(" ", words).split())
        if rest != words and (not rest or _BESIDE_STOP.fullmatch(rest)):
            return True
    return (
        line.reading.asked is Asked.STOP
        and 0 < line.length <= _MOST_WORDS
        and not _NOT_SILENCE.search(line.words)
    )


def is_filler(
    line: Said, conversation: Conversation, message: ChatMessage, addressed: Addressed
) -> bool:
    """Whoever calls it by name or by a mention wants an answer, whatever else they say."""
    if addressed not in (Addressed.FOLLOW_UP, Addressed.REPLY) or line.is_question:
        return False
    question = open_question(conversation, message)
    if not line.words:
        laughs = line.reading.feelings.get("amusement", 0) >= 0.5
        return not is_lead_in(line) and (laughs or not question)
    if not question:
        filler = _FILLER
    elif _QUESTION_WORD.search(_words(question)):
        filler = _FILLER_AFTER_OPEN_QUESTION
    else:
        filler = _FILLER_AFTER_YES_OR_NO
    if any(filler.fullmatch(each) for each in line.spellings):
        return not _BESIDE_FILLER.fullmatch(line.words)
    reading = line.reading
    return (
        not question
        and reading.is_by_reader
        and reading.asked is Asked.NONE
        and line.length < _FEW_WORDS
        and "," not in line.text
        and not looks_unfinished(line, False)
        and sum(reading.feelings.get(name, 0) for name in _FILLER_FEELINGS) >= 0.75
    )


def is_lead_in(line: Said) -> bool:
    """Its name alone is one too, but not with an emoji or an exclamation mark."""
    if not line.words:
        return line.text.rstrip(",.…")[-1:].isalnum()
    return any(_LEAD_IN.fullmatch(each) for each in line.spellings)


def looks_unfinished(line: Said, follows_a_piece: bool) -> bool:
    if _CLOSED.search(line.text[-40:]):
        return False
    if is_lead_in(line) or _LEFT_OPEN.search(line.text):
        return True
    end, asks = line.words[-80:], _QUESTION_WORD.search(line.words)
    if _UNFINISHED_END.search(end) and not (asks and _asks_in_full(line)):
        return True
    if not asks and _PREPOSITION_END.search(end):
        return True
    reading = line.reading
    if not reading.is_by_reader or reading.asked is not Asked.NONE or line.length > _FEW_WORDS:
        return False
    return reading.feelings.get("fragment", 0) >= (0.5 if follows_a_piece else 0.95)


def most_telling(earlier: Reading, later: Reading) -> Reading:
    """Of two pieces of a thought: the last thing asked for, and any bad news."""
    keeps_earlier = not later.feelings or (
        later.asked is Asked.NONE and earlier.asked is not Asked.NONE
    )
    chosen = earlier if keeps_earlier else later
    worst = max(later, earlier, key=lambda each: each.chance_of("bad", "grave"))
    if worst.chance_of("bad", "grave") >= 0.5:
        return replace(chosen, feelings=worst.feelings)
    return chosen


def _asks_in_full(line: Said) -> bool:
    """Such as "what do you think", which "do you think" alone is not."""
    return line.words.endswith(
        (" think ", " know ", " like ", " prefer ", " you ", " u ", " have ", " need ", " was ")
    ) and not line.words.endswith((" do you ", " do u ", " would you ", " did you "))


def _words(text: str) -> str:
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return _spaced(re.findall(r"(?:[^\W_]|[\u3099\u309a])+", plain))


def _spaced(words: Iterable[str]) -> str:
    return "".join(f"{word} " for word in words)
