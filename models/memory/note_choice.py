"""Which of a member's notes a reply is shown, and which ones they mean to have forgotten."""

import re
from collections.abc import Sequence

from models.chat.messages import GuildInfo
from models.memory.notes import MemberNote
from models.memory.recall import Index, Match
from models.reading.reading import Asked, Reading

MOST_RECALLED = 4
_MOST_UNRANKED = 8  # with nothing but shared words to go by, the model is shown more
_FITS_ANY_TALK = 0.5
_FITS_A_QUESTION = 0.18
_FITS_CLOSELY = 0.33
_BEHIND_THE_BEST = 0.2
_CLEARLY_MEANT = 0.55
_CLEAR_LEAD = 0.1

_ABOUT_THEMSELVES = re.compile(r"\b(?:i|me|my|mine|myself|our|we)\b", re.I)
_ASKS = re.compile(r"[?？؟]|\b(?:what|whats|who|when|where|which|how|tell|remind|remember)\b", re.I)
_ASKS_FOR_ALL = re.compile(r"\b(?:know|remember) (?:about|of) me\b|\bwho am i\b|\bmy notes\b", re.I)
_SMALL_WORDS = re.compile(
    r"\b(?:about|the|that|what|where|when|who|how|which|you|told|said|note|and|have|has|are|was"
    r"|thing|stuff)\b|'s\b",
    re.I,
)
_NAME = "name"
# Things of which a person has one, so that a newer note on it outdates an older one.
_SUBJECTS = {
    _NAME: r"\b(?:call(?:ed)? me|be called|i go by|^my (?:nick)?name(?: is|'s)|^i'?m called)\b",
    "pronouns": r"\bpronouns\b",
    "home": r"^i(?:'m|'ve| am| have|m|ve)? (?:\w+ )?(?:live|living|moved|based) (?:in|to)\b",
    "job": r"^i(?:'m| am|m)? (?:now )?work(?:ing)? as\b",
    "employer": r"^i(?:'m| am|m)? (?:now )?work(?:ing)? (?:at|for) (?!night|home)",
    "age": r"^i(?:'m| am|m| turned| just turned) (?:now )?\d\d(?: years| now|$)",
}
_PROPERTY = re.compile(
    r"^my (?:new |current )?(fav\w* [\w ]+?|[\w' ]*?(?:number|birthday|size|time ?zone|address|job"
    r"|age|name|code|tag|main|major|rank|level))(?: is| are|'s| has changed| changed)\b"
)


def limited_to(
    info: GuildInfo, channel_id: int, parent_id: int | None, in_private_thread: bool
) -> int | None:
    """Where alone a note that is given here may be used, unless everyone can see this place."""
    channel = info.channels.get(parent_id or channel_id)
    if in_private_thread:
        return channel_id
    return None if channel and channel.public else parent_id or channel_id


def usable_in(note: MemberNote, info: GuildInfo, channel_id: int, parent_id: int | None) -> bool:
    """The note's own channel may have been closed to some members since."""
    only_in = note.only_in or limited_to(info, note.channel_id, note.parent_id, False)
    return only_in in (None, channel_id, parent_id)


def asks_about_themselves(text: str, reading: Reading) -> bool:
    if reading.asked in (Asked.RECALL, Asked.UNKNOWABLE):
        return True
    if reading.language or not text.isascii():
        return reading.asked is not Asked.FACT and bool(_ASKS.search(text))
    wants = reading.asked in (Asked.ADVICE, Asked.CREATION) or _ASKS.search(text)
    return bool(wants and _ABOUT_THEMSELVES.search(text))


def fitting(notes: Sequence[MemberNote], text: str, reading: Reading) -> list[MemberNote]:
    """Oldest first, as `notes` are."""
    notes = list({_subject(note) or note.id: note for note in notes}.values())
    notes.sort(key=lambda note: note.time)
    is_asking = asks_about_themselves(text, reading)
    is_embedded = reading.is_by_reader and any(note.embedding for note in notes)
    if is_asking and (not is_embedded or _ASKS_FOR_ALL.search(text)):
        newest_first = notes[::-1]
        matches = _matches(newest_first, text, b"")[:_MOST_UNRANKED]
        return sorted((newest_first[each.position] for each in matches), key=lambda n: n.time)
    matches = _matches(notes, text, reading.embedding)[:MOST_RECALLED]
    best = max((each.meaning for each in matches), default=0)
    least = max(_FITS_A_QUESTION, best - _BEHIND_THE_BEST) if is_asking else _FITS_ANY_TALK
    if is_asking and reading.asked is Asked.ADVICE:  # a hobby is far in meaning from a present
        least = 0
    chosen = {each.position for each in matches if each.meaning >= least or each.words >= 0.5}
    return [note for i, note in enumerate(notes) if i in chosen or _subject(note) == _NAME]


def fits_closely(notes: Sequence[MemberNote], text: str, reading: Reading) -> bool:
    matches = _matches(notes, text, reading.embedding)
    return any(each.meaning >= _FITS_CLOSELY or each.words >= 0.5 for each in matches)


def described(notes: Sequence[MemberNote], about: str, embedding: bytes) -> list[MemberNote]:
    """Several if it is unclear which is meant, and none if nothing fits well."""
    wanted = _subject_of(f"{about} is")
    if named := [note for note in notes if wanted and f" {_subject(note)}".endswith(f" {wanted}")]:
        return named
    matches = _matches(notes, about, embedding)
    meant = [each for each in matches if each.words >= 0.99]
    if not meant:
        best = max((each.meaning for each in matches), default=0)
        least = max(_CLEARLY_MEANT, best - _CLEAR_LEAD)
        meant = [each for each in matches if each.meaning >= least]
    # "My locker number" is close in meaning to "my phone number is ...", and is another thing.
    found = (notes[each.position] for each in meant)
    return [note for note in found if not wanted or _subject(note) in (None, *_SUBJECTS)]


def with_outdated(notes: Sequence[MemberNote], meant: Sequence[MemberNote]) -> list[MemberNote]:
    """All notes on the one thing that is meant, or an older one would come back. Empty if the
    `meant` ones are on different things."""
    subjects = {_subject(note) or note.id for note in meant}
    return [n for n in notes if (_subject(n) or n.id) in subjects] if len(subjects) == 1 else []


def _matches(notes: Sequence[MemberNote], text: str, embedding: bytes) -> list[Match]:
    index = Index([note.text for note in notes], [note.embedding for note in notes])
    return index.best(_SMALL_WORDS.sub(" ", text), embedding, len(notes))


def _subject(note: MemberNote) -> str | None:
    return _subject_of(note.text)


def _subject_of(text: str) -> str | None:
    text = text.casefold().replace("’", "'")
    if " and " in text:  # it says more than the one thing
        return None
    if name := next((name for name, sign in _SUBJECTS.items() if re.search(sign, text)), None):
        return name
    found = _PROPERTY.match(text)
    return re.sub(r"fav\w*", "favourite", found[1]).replace("color", "colour") if found else None
