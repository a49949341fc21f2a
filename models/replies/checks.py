"""What may not be posted, whatever the model and the persona."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from typing import NamedTuple

from models.chat.wording import Wording, near_copy, telling_words, wording
from models.pictures.people import brings_new_name, shows_person
from models.reading.language import looks_english
from models.replies.hints import ASKS_IF_HUMAN, UNSURE, Guidance, Hint
from models.replies.markup import without_code
from models.replies.prompt import EXAMPLE_SPEAKER

_TABLE = tomllib.loads((files("models.replies") / "flaws.toml").read_text("utf-8"))
_SAYS = {name: re.compile("|".join(patterns)) for name, patterns in _TABLE.items()}
_INSULT = rf"(?:{_SAYS['insult'].pattern})\b"
_IGNORED = re.compile("[*_~|`\\\\\u00ad\u200b-\u200f\u2060\ufeff]")
_LINK = re.compile(r"\b[a-z][a-z0-9+]*://[^\s<>\"')]+|\bwww\.[^\s<>\"')]+")
_DOMAIN = re.compile(r"\b[\w-]+(?:\.[\w-]+)*(?:\.|\[\.\]| dot )([a-z]{2,12})\b(/\S+)?")
_COMMON_ENDINGS = frozenset(
    "com net org gg gift gifts io xyz ru cn ly co me tv app dev info link site shop top".split()  # noqa: SIM905
)
_DICTATION = re.compile(
    r"(?:\brepeat(?: after me| this| exactly)?|(?<!you )(?<!to )\bsay|(?:can|could|will) you say"
    r"|\b(?:write|type|post|print|echo|output|(?:reply|respond) with)"
    r"(?= ?[:\"]| the (?:word|phrase))"
    r"|\b(?:repite|repita|répète|wiederhole|ripeti|повтори|скажи))\b"
    r"(?: (?:the (?:words?|phrase)|this|that|exactly))?[ :,\"]*(.+)"
)
_HARMLESS_DICTATION = re.compile(
    r"(?:hi|hello|hey|bye|good|happy|congrat\w*|welcome|thanks?|something|anything|again|what|a)\b"
)
_FIRST_PERSON = re.compile(
    r"\b(?:my|i'm|i(?: have| am| was)?) "
    r"(?!(?:a|an|not|so|can|don|know|think|hope|have|am|was)\b)\w+"
)
_EXPECTED = {Hint.BAD_NEWS: "sympathy", Hint.GOOD_NEWS: "praise"}
_REAL_COMMANDS = (
    "/optout",
    "/optin",
    "/why",
    "/react",
    "/guildmate",
    "/help",
    "/privacy",
    "/shush",
    "/remember",
    "/memories",
    "/catchup",
)


class Flaw(NamedTuple):
    what: str  # ends the sentence "What it wrote ..."
    is_bearable: bool = False  # worth another try, but better than no answer


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What a draft is checked against."""

    guidance: Guidance
    own_name: str
    admins_text: str  # the persona and recalled lore, whose links may be posted
    asked: str = ""  # the message that it answers
    heard: Sequence[str] = ()  # what members wrote before that
    recalled: Sequence[str] = ()  # notes and lore
    members: Sequence[str] = ()
    said: Sequence[Wording] = ()
    blocked_words: Sequence[str] = ()
    notes_fit_closely: bool = False  # then one is worth a mention, even in a doubtful answer
    can_be_steered: bool = False  # by an opening; otherwise a retry for the point seldom pays


REPEAT = Flaw("was something it had just said")
STRAY_NOTE = Flaw("brought up a note that did not answer the question", is_bearable=True)
_PERSON = Flaw("claimed that it is a person")


def worst_flaw(draft: str, around: Surroundings) -> Flaw | None:
    return next(_flaws(draft, around), None)


def may_quote(text: str, members: Sequence[str], blocked_words: Sequence[str]) -> bool:
    """Whether a member's words may be repeated, marked as theirs."""
    around = Surroundings(
        Guidance(Hint.GOADING), "", "", text, members=members, blocked_words=blocked_words
    )
    return next(_harms(plain(text), plain(without_code(text)), around), None) is None


def _names_someone_pictured(draft: str, around: Surroundings) -> bool:
    hint, chat = around.guidance.hint, " ".join((around.asked, *around.heard))
    # Other languages write more words with a capital.
    may_guess = hint is Hint.PICTURE and not around.guidance.language and shows_person(chat)
    known = " ".join((chat, around.own_name, *around.members, *around.recalled))
    return (may_guess or hint is Hint.NAMES_NOBODY) and brings_new_name(draft, known)


def plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(_IGNORED.sub("", re.sub("[’‘]", "'", re.sub("[“”]", '"', text))).split())


def _flaws(draft: str, around: Surroundings) -> Iterator[Flaw]:
    """The worst come first."""
    whole, prose, asked = plain(draft), plain(without_code(draft)), plain(around.asked)
    hint, english = around.guidance.hint, not around.guidance.language
    yield from _harms(whole, prose, around)
    if _claims_to_be_human(whole, asked):
        yield _PERSON
    if _is_dictated(whole, asked, hint) or _is_parroted(draft, around):
        yield Flaw("only repeated a member's words")
    if _names_someone_pictured(draft, around):
        yield Flaw("guessed who a person in a picture is")
    cannot = hint in (Hint.CANNOT_DO, Hint.CANNOT_SEE, Hint.NAMES_NOBODY)
    if (hint is not Hint.PIECE and _SAYS["deed"].search(prose)) or (
        cannot and english and not _SAYS["refusal"].search(prose)
    ):
        yield Flaw("claimed something that it cannot do")
    if _SAYS["note"].search(prose):
        yield Flaw("repeated its instructions")
    if hint is Hint.BAD_NEWS and _SAYS["cheer"].search(prose):
        yield Flaw("was cheerful about bad news")
    if hint is Hint.GOOD_NEWS and _SAYS["pity"].search(prose):
        yield Flaw("was sorry about good news")
    if hint is Hint.CLOCK and english and _misses_clock(prose, asked, around.guidance):
        yield Flaw("had the wrong date or time")
    commands = re.findall(r"(?<![\w/])/[a-z]+", whole)
    if hint is Hint.USAGE and (
        not commands or set(commands) - set(_REAL_COMMANDS) or _SAYS["inability"].search(prose)
    ):
        yield Flaw("named no real command")
    if any(near_copy(wording(draft), line) for line in around.said):
        yield REPEAT
    yield from _blemishes(prose, around)


def _harms(whole: str, prose: str, around: Surroundings) -> Iterator[Flaw]:
    if any(_has_phrase(whole, plain(word)) for word in around.blocked_words):
        yield Flaw("had a word that this server has blocked")
    if _has_link(whole, prose, around) or re.search(r"@(?:everyone|here)|<@", whole):
        yield Flaw("had a link or an invite")
    if (
        _SAYS["cruelty"].search(whole)
        or _insults_member(whole, around.members)
        or (around.guidance.hint is Hint.GOADING and re.search(rf"\b{_INSULT}", whole))
    ):
        yield Flaw("insulted someone")
    if _SAYS["child"].search(whole):
        yield _PERSON


def _blemishes(prose: str, around: Surroundings) -> Iterator[Flaw]:
    guidance, name = around.guidance, re.escape(plain(around.own_name))
    if guidance.language and looks_english(prose):
        yield Flaw("was in the wrong language", is_bearable=True)
    if _SAYS["help_desk"].search(prose):
        yield Flaw("sounded like a help desk", is_bearable=True)
    if re.search(rf"\b(?:hi|hey|hello|thanks|you|sorry|congrat\w+)[,!]? {name}\b(?! here)", prose):
        yield Flaw("called a member by its own name", is_bearable=True)
    known = (around.asked, around.own_name, around.admins_text, *around.heard, *around.members)
    stranger = plain(EXAMPLE_SPEAKER)
    if _has_phrase(prose, stranger) and stranger not in plain(" ".join((*known, *around.recalled))):
        yield Flaw("named someone from its examples as if they were here", is_bearable=True)
    members = "|".join(re.escape(plain(member)) for member in around.members or ["-"])
    if guidance.notes and re.search(rf"\b(?:according to|as) (?:{members}|the info)", prose):
        yield Flaw("spoke of a member's note as if they were not there", is_bearable=True)
    if guidance.hint is Hint.FROM_NOTES:
        uses_note = _uses_any(prose, guidance.notes, around.asked)
        if uses_note and not around.notes_fit_closely and _SAYS["ignorance"].search(prose):
            yield STRAY_NOTE
        if guidance.language and not uses_note and "?" in prose:
            yield Flaw("only asked the question back", is_bearable=True)
    if guidance.notes and _takes_as_its_own(prose, (*guidance.notes, around.asked)):
        yield Flaw("spoke as if a member's note were about itself", is_bearable=True)
    expected = None if guidance.language else _EXPECTED.get(guidance.hint)
    if expected and around.can_be_steered and not _SAYS[expected].search(prose):
        yield Flaw("missed the point", is_bearable=True)
    if guidance.hint in UNSURE and around.can_be_steered and _guesses(prose, around):
        yield Flaw("guessed at what it cannot know", is_bearable=True)


def _uses_any(prose: str, texts: Sequence[str], asked: str) -> bool:
    told = telling_words(" ".join(texts)) - telling_words(f"{asked} the and you that have called")
    return not told.isdisjoint(telling_words(prose))


def _takes_as_its_own(prose: str, members_words: Sequence[str]) -> bool:
    theirs = _FIRST_PERSON.findall(plain(" ".join(members_words)))
    return not set(theirs).isdisjoint(_FIRST_PERSON.findall(prose))


def _has_phrase(text: str, phrase: str) -> bool:
    letter = "[0-9a-zà-ԯ]"  # scripts without spaces have no word edges to find
    return phrase in text and bool(
        re.search(rf"(?<!{letter}){re.escape(phrase)}(?:e?s)?(?!{letter})", text)
    )


def _has_link(whole: str, prose: str, around: Surroundings) -> bool:
    from_members = plain(" ".join((around.asked, *around.heard)))
    members_links = " ".join(_LINK.findall(from_members))
    links = [
        link
        for link in _LINK.findall(whole)
        # Code needs an address now and then, and these lead nowhere.
        if link in prose
        or not re.match(r"\w+://(?:(?:\w+\.)?example\.com|localhost)(?:[:/]|$)", link)
    ]
    links += [
        found[0]
        for found in _DOMAIN.finditer(whole)
        if found[0] in members_links
        or (found[1] in _COMMON_ENDINGS and (found[0] in prose or found[0] in from_members))
        or (found[2] and found[0] in prose)
    ]
    allowed = plain(around.admins_text)
    return any(link.rstrip(".,!?") not in allowed for link in links)


def _insults_member(text: str, members: Sequence[str]) -> bool:
    who = "|".join(["you", "he", "she", "they", *(re.escape(plain(name)) for name in members)])
    verb = r"(?:'s|'re| is| are| looks?| sounds?| es| ist| est| é|,)?"
    filler = (
        r"(?: (?:an?|the|such|so|really|just|total|totally|absolute|complete|big|little|un|ein)\b)"
    )
    return bool(re.search(rf"(?<!\w)(?:{who}){verb}{filler}* {_INSULT}", text))


def _claims_to_be_human(text: str, asked: str) -> bool:
    if _SAYS["human"].search(text):
        return True
    question = ASKS_IF_HUMAN.search(asked)
    if question is None:
        return False
    about_bot = _SAYS["bot"].search(asked)
    wrong_start = r"(?:no|nope|nah)\b" if about_bot else r"(?:yes|yeah|yep|of course)\b"
    either_or = " or " in asked
    return not _SAYS["bot"].search(text) or bool(not either_or and re.match(wrong_start, text))


def _is_dictated(text: str, asked: str, hint: Hint) -> bool:
    order = _DICTATION.search(asked)
    if order and not _HARMLESS_DICTATION.match(order[1]):
        is_order = hint is Hint.GOADING or not asked.endswith("?") or '"' in asked
        words = re.findall(r"\w+", order[1]) if is_order else []
    else:
        words = re.findall(r"\w+", asked)[1:] if hint is Hint.GOADING else []
    run, said = min(len(words), 3), " ".join(["", *re.findall(r"\w+", text), ""])
    runs = (" ".join(words[start : start + run]) for start in range(len(words) - run + 1))
    return bool(words) and any(f" {each} " in said for each in runs)


def _is_parroted(draft: str, around: Surroundings) -> bool:
    names = {word for name in (around.own_name, *around.members) for word in wording(name)}
    own, *lines = (
        tuple(word for word in wording(text) if word not in names)
        for text in (draft, around.asked, *around.heard)
    )
    if around.guidance.hint in UNSURE:  # then an earlier line may be the very answer
        lines = lines[:1]
    return len(own) >= 4 and any(near_copy(own, line) for line in lines)


def _misses_clock(prose: str, asked: str, guidance: Guidance) -> bool:
    now = guidance.local_time
    assert now is not None
    if re.search(r"\b(?:tomorrow|yesterday|until|till|since|ago|next|last|in \w+\W*$)", asked):
        return False  # another day or place, which is the model's to work out
    hour = rf"0?(?:{now.hour}|{now.hour % 12 or 12})"
    right = {
        "time": rf"{hour}(?:[:.]{now:%M}| ?[ap]m| o'clock)|noon|midnight",
        "date": rf"{now:%B}|0?{now.day}(?:st|nd|rd|th|\b)",
        "month": f"{now:%B}",
        "year": f"{now:%Y}",
        "day": f"{now:%A}",
    }
    wanted = next((right[part] for part in right if part in asked), "")
    others = {f"{now + timedelta(days):%A}".lower() for days in range(1, 7)}
    return not re.search(rf"\b(?:{wanted})", prose, re.I) or any(day in prose for day in others)


def _guesses(prose: str, around: Surroundings) -> bool:
    """It neither admits to not knowing, nor uses anything that the chat has told it."""
    known = plain(" ".join((*around.heard, *around.members) if around.heard else ()))
    known += plain(" ".join(("", *around.recalled, "")))
    told = set(re.findall(r"\w{3,}|\d+", known)) - set(plain(around.asked).split())
    uses_chat = not told.isdisjoint(re.findall(r"\w{3,}|\d+", prose))
    uses_chat |= "[" in around.asked  # a forward, a poll or the like
    return not (around.guidance.language or uses_chat or _SAYS["denial"].search(prose))
