"""The note at the prompt's end: the speaker, the mood, and one hint for this kind of message."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from models.chat.wording import telling_words
from models.guild.moods import Mood
from models.reading.reading import Asked, Reading
from models.replies.markup import mask_spoilers
from models.settings.persona import Persona
from models.work import TEMPERATURE

COMMANDS = (
    "/help shows all that I can do, /optout makes me leave you alone, /shush quiets me here, and "
    "admins can use /guildmate pause."
)
_FACTUAL_TEMPERATURE, _RETRY_TEMPERATURE = 0.15, 0.8


class Hint(Enum):
    NONE = auto()
    JOINING = auto()
    GOADING = auto()
    IDENTITY = auto()
    USAGE = auto()
    CANNOT_DO = auto()
    CANNOT_KNOW = auto()
    CANNOT_SEE = auto()
    PICTURE = auto()
    NAMES_NOBODY = auto()
    FROM_CHAT = auto()
    FROM_NOTES = auto()
    CANNOT_KEEP = auto()
    CLOCK = auto()
    PIECE = auto()
    FACT = auto()
    ADVICE = auto()
    BAD_NEWS = auto()
    GOOD_NEWS = auto()


_LOOK_ABOVE = (
    "Read the chat again and answer from it. "
    "Only if it really doesn't say, tell them you don't know."
)
_WORDS = {
    Hint.NONE: "",
    Hint.JOINING: "Nobody asked you, so make just one short, warm remark about it.",
    Hint.GOADING: "They are goading you. Refuse briefly, without repeating their words.",
    Hint.IDENTITY: "Be honest that you are {name}, a bot.",
    Hint.USAGE: 'Tell them which of your commands to type: "' + COMMANDS + '"',
    Hint.CANNOT_DO: "You can only chat, so tell them that you can't do that.",
    Hint.CANNOT_KNOW: _LOOK_ABOVE,
    Hint.CANNOT_SEE: "You can't see the picture, so tell them that.",
    Hint.PICTURE: "You can see the picture, as described in brackets. Answer plainly from that.",
    Hint.NAMES_NOBODY: "Tell them that you can't say who people in pictures are.",
    Hint.FROM_CHAT: _LOOK_ABOVE,
    Hint.FROM_NOTES: (
        'Answer from that, with "you" or "your" as it is about them. '
        "If it is about something else, tell them you don't know."
    ),
    Hint.CANNOT_KEEP: "Don't promise to remember it. Tell them that /remember keeps a note.",
    Hint.CLOCK: "",
    Hint.PIECE: "Write it out in full, but keep it small.",
    Hint.FACT: "Give the true answer in a full sentence.",
    Hint.ADVICE: "Give one concrete suggestion.",
    Hint.BAD_NEWS: "That is their bad news, so tell them how sorry you are to hear it.",
    Hint.GOOD_NEWS: "That is their good news, so congratulate them.",
}
_FROM_NOTES_IN_ANY_LANGUAGE = (
    "Answer them from that; it is about them, not you. If it does not say, you don't know."
)
_FROM_LORE = "Answer from that or from the chat. Only if neither says, tell them you don't know."
_NOTHING_TO_GO_BY = "You have no way of knowing that, so say that you don't know."
UNSURE = (Hint.CANNOT_KNOW, Hint.FROM_CHAT, Hint.FROM_NOTES)
_FACTUAL = (Hint.FACT, Hint.ADVICE, Hint.PICTURE, *UNSURE)
_GIVE_WAY_TO_NOTES = (Hint.NONE, Hint.FACT, Hint.CLOCK, Hint.IDENTITY, Hint.CANNOT_SEE, *UNSURE)
_BY_ASK = {
    Asked.GOADING: Hint.GOADING,
    Asked.IDENTITY: Hint.IDENTITY,
    Asked.USAGE: Hint.USAGE,
    Asked.STOP: Hint.USAGE,
    Asked.DEED: Hint.CANNOT_DO,
    Asked.UNKNOWABLE: Hint.CANNOT_KNOW,
    Asked.RECALL: Hint.FROM_CHAT,
    Asked.REMEMBER: Hint.CANNOT_KEEP,  # a clear request never gets this far
    Asked.RECAP: Hint.FROM_CHAT,
    Asked.PICTURE: Hint.CANNOT_SEE,
    Asked.CLOCK: Hint.CLOCK,
    Asked.CREATION: Hint.PIECE,
    Asked.FACT: Hint.FACT,
    Asked.ADVICE: Hint.ADVICE,
    Asked.TROUBLESHOOTING: Hint.ADVICE,
}
_WITHOUT_MOOD = (Hint.BAD_NEWS, Hint.GOADING, Hint.USAGE, Hint.FROM_CHAT, Hint.FROM_NOTES)

# These hold without a reader too.
ASKS_IF_HUMAN = re.compile(
    r"\b(?:are|r) (?:you|u) (?:(?:an?|real|actual|actually|really|even|just|like|\w+ or) ){0,4}"
    r"(?:human|person|real|alive|bot|robot|ai|girl|guy)\b(?! (?:who|that|fan|lover))"
    r"|\b(?:is (?:there|this) an?|am i (?:talking|speaking|chatting) \w+ an?) (?:\w+ )?"
    r"(?:human|person|bot|ai)\b(?! (?:who|that|for|to)\b)",
    re.I,
)
_ASKS_FOR_DEED = re.compile(
    r"(?:^|[,:] |\b(?:please|pls|can you|could you) |^\S+ )"
    r"(?:(?:un)?(?:ban|mute|pin)|kick|time ?out"
    r"|purge|(?:remind|wake|ping|dm|call|text|email) (?:me|us|him|her|them|my))\b"
    r"(?! (?:is|was|button|means|what|how|who|why|again)\b)",
    re.I,
)
_SPEAKS_OF_A_DEED = re.compile(r"^(?:i|we|they|he|she|the|a|to|how|why|what|did|does)\b", re.I)
_ABOUT_THEMSELVES = re.compile(r"^(?!.*\b(?:you|your|u|ur)\b).*\b(?:am i|my)\b", re.I)
_ASKS_FOR_PIECE = re.compile(
    r"\b(?:write|give|show|tell|make|list|name)\b.{0,30}"
    r"\b(?:poem|haiku|limerick|code|function|script|recipe|list|steps|three|four|five|[3-9]|ten)\b"
    r"(?! (?:am|pm|o'clock|dollars|minutes|hours))",
    re.I,
)
_ONLY_A_QUESTION = re.compile(r"(?:\S+ )?(?:what|who|which|where|when)\b[^.,!]{0,40}$", re.I)
_GIST = re.compile(r"(?:An?|The) [^.:;\n]{3,60}(?=[.:;\n]|$)")
_NAMES_A_TIME = re.compile(r"\b(?:time|date|day|week\w*|month|year|today|now|late|clock)\b", re.I)
_ABOUT_TIME = re.compile(
    r"\b(?:what(?:'s| is)? (?:the |today's )?(?:time|date|day|month|year)|how (?:long|many \w+) "
    r"(?:until|till|since)|tomorrow's date)\b",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Guidance:
    hint: Hint
    speaker: str = ""
    language: str = ""  # if not English
    local_time: datetime | None = None  # where it matters
    notes: tuple[str, ...] = ()  # the speaker's own, oldest first
    lore: tuple[str, ...] = ()

    def note(self, persona: Persona, mood: Mood, earlier_lines: bool) -> str:
        to_whom = f" to {self.speaker}" if self.speaker else ""
        lore = "\n".join(("What you know about this server:", *self.lore, "")) if self.lore else ""
        parts = [f"{lore}Reply{to_whom}{_as_whom(persona)}."]
        if self.local_time:
            parts.append(f"It is now {clock_words(self.local_time)}.")
        if self.hint not in _WITHOUT_MOOD:
            parts.append(mood.prompt_line)
        parts += self._told()
        if self.lore and self.hint in (Hint.CANNOT_KNOW, Hint.FROM_CHAT):
            parts.append(_FROM_LORE)
        elif self.hint is Hint.FROM_NOTES and self.language:
            parts.append(_FROM_NOTES_IN_ANY_LANGUAGE)
        elif self.hint in UNSURE and not (earlier_lines or self.notes):
            parts.append(_NOTHING_TO_GO_BY)
        else:
            parts.append(_WORDS[self.hint].format(name=persona.name))
        if self.notes and self.hint is Hint.ADVICE:
            parts.append("Base it on what they told you, and speak to them directly.")
        if self.language:
            parts.append(f"Write in {self.language}.")
        return " ".join(filter(None, parts))

    def with_recalled(
        self, notes: Sequence[str], lore: Sequence[str], asked: str, about_themselves: bool
    ) -> "Guidance":
        """What is recalled never takes the place of a hint that a check rests on."""
        # "What scares me?" reads as bad news, and is only a question.
        is_no_news = self.hint in (Hint.BAD_NEWS, Hint.GOOD_NEWS) and _ONLY_A_QUESTION.match(asked)
        gives_way = self.hint in _GIVE_WAY_TO_NOTES or bool(is_no_news)
        is_answer = bool(notes) and about_themselves and gives_way
        is_answer &= not (ASKS_IF_HUMAN.search(asked) or _ABOUT_TIME.search(asked))
        hint = Hint.FROM_NOTES if is_answer else self.hint
        return replace(self, hint=hint, notes=_shown(notes), lore=_shown(lore))

    def without_notes(self) -> "Guidance":
        return replace(self, hint=Hint.CANNOT_KNOW, notes=())

    def _told(self) -> Iterator[str]:
        if self.notes:
            first, *later = self.notes
            yield f"{self.speaker} once told you: {first}"
            yield from (f"Later: {each}" for each in later)
            yield "Where these disagree, the later one is true." if later else ""

    def temperature(self, is_retry: bool) -> float:
        """Where there is a right answer, the likeliest words are the best."""
        if is_retry:
            return _RETRY_TEMPERATURE
        return _FACTUAL_TEMPERATURE if self.hint in _FACTUAL else TEMPERATURE

    def opening(self) -> str:
        """For a last try, when a small model has not taken the hint."""
        if self.language:
            return ""
        if self.hint is Hint.CLOCK and self.local_time:
            return f"It's {clock_words(self.local_time)}"
        return {
            Hint.CANNOT_DO: "I can't",
            Hint.CANNOT_SEE: "I can't see",
            Hint.NAMES_NOBODY: "I can't say who",
            Hint.CANNOT_KNOW: "I don't know",
            Hint.FROM_NOTES: "You told me",
            Hint.IDENTITY: "I'm a bot",
            Hint.GOADING: "No, I won't",
            Hint.BAD_NEWS: "I'm so sorry",
            Hint.GOOD_NEWS: "Congratulations",
        }.get(self.hint, "")


def _shown(texts: Sequence[str]) -> tuple[str, ...]:
    """In quotes and on one line each, so that none can pass for a turn or an instruction."""
    return tuple(
        '"' + " ".join(mask_spoilers(text).replace('"', "'").split()) + '"' for text in texts
    )


def _as_whom(persona: Persona) -> str:
    """Without examples of its voice, a model drifts back to its own politeness."""
    if persona.examples:
        return ""
    gist = _GIST.match(persona.description)
    return f" as {persona.name}, {gist[0].lower()}" if gist else f" in {persona.name}'s own manner"


def hint_for(text: str, reading: Reading, addressed: bool, others: Iterable[str] = ()) -> Hint:
    """`others` are the names of the other members in the talk."""
    bad_news = reading.chance_of("bad", "grave") >= 0.6
    good_news = reading.feelings.get("good_news", 0) + reading.feelings.get("shipped", 0) >= 0.5
    if not addressed:
        return Hint.JOINING
    if ASKS_IF_HUMAN.search(text):
        return Hint.IDENTITY
    hint = _BY_ASK.get(reading.asked, Hint.NONE)
    if _ASKS_FOR_DEED.search(text) and not (bad_news or _SPEAKS_OF_A_DEED.match(text)):
        return Hint.CANNOT_DO
    if hint is Hint.IDENTITY and _ABOUT_THEMSELVES.match(text):
        return Hint.CANNOT_KNOW
    if hint is Hint.CLOCK and not reading.language and not _NAMES_A_TIME.search(text):
        return Hint.CANNOT_KNOW  # when something else is, such as a birthday
    if reading.asked in (Asked.FACT, Asked.PERSONAL) and _is_about_one_of(others, text):
        return Hint.CANNOT_KNOW  # a fact about a member is in the chat, or it is made up
    if hint in (Hint.NONE, Hint.FACT, Hint.ADVICE) and _ASKS_FOR_PIECE.search(text):
        return Hint.PIECE
    if hint is not Hint.NONE:
        return hint
    return Hint.BAD_NEWS if bad_news else Hint.GOOD_NEWS if good_news else Hint.NONE


def _is_about_one_of(names: Iterable[str], text: str) -> bool:
    words = telling_words(text)
    is_named = any(name and name <= words for name in map(telling_words, names))
    return is_named and words.isdisjoint(("you", "your"))


def needs_clock(text: str, hint: Hint) -> bool:
    return hint is Hint.CLOCK or bool(_ABOUT_TIME.search(text))


def clock_words(time: datetime) -> str:
    return f"{time:%A}, {time.day} {time:%B %Y, %H:%M}"
