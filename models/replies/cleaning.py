"""Turns what a model wrote into what may be posted."""

import re
from collections.abc import Collection, Iterable

from models.replies.markup import close_markup, without_code
from models.work import Completion

MESSAGE_LIMIT = 2000

_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|\A.*</think>", re.DOTALL | re.IGNORECASE)
_CONTROL_TOKEN = re.compile(r"<\|[\w▁-]{1,30}\|>|<(?:end|start)_of_turn>|</s>|\[/?INST\]")
_ANY_SPEAKER = re.compile(r"\n\s*\**[A-Z][\w.-]{1,31}\**:\**[ \t]+\S")
_SENTENCE_END = re.compile(r"(?:(?<!\d)\.|\.(?=\s\D)|[!?…~])[\"')*]*(?=\s|\Z)|[。！？]")
_NOTE = re.compile(r"\n\s*(?:Reply to |\(?Note:)")
_PLACEHOLDER = re.compile(r"\[[^]]*]|\([^)]*\)")
_STAGE_DIRECTION = re.compile(r"\A\([^()\n]{1,80}\)\s+(?=\S)")
_OFFER_OF_HELP = re.compile(
    r"(?<=[.!?]) (?:How|What) (?:can|may) I (?:help|assist|do for) [^.!?]*\?"
)
_BOUNDARIES = (re.compile(r"\n"), _SENTENCE_END, re.compile(r"\s"))
_STUCK = re.compile(r"(.{3,20}?)\1{9}", re.DOTALL)
_MASS_MENTION = re.compile(r"@+(?=everyone|here)")
_RAW_MENTION = re.compile(r"[ \t]*<@[!&]?\d+>")


def clean_reply(
    completion: Completion, own_name: str, speakers: Collection[str], is_a_piece: bool = False
) -> str:
    """The bot's own first turn, in whole sentences and with its markup closed.

    Empty if nothing usable is left."""
    text = _THINKING.sub("", completion.text).strip()
    text = re.sub(rf"\A(?:[*\[<]*{_any_of([own_name, 'assistant'])}[*\]>]*:\**\s*)+", "", text)
    if re.match(rf"{_any_of([own_name, *speakers])}: ", text) or _PLACEHOLDER.fullmatch(text):
        return ""  # it wrote as a member, or only described a reply
    text = _STAGE_DIRECTION.sub("", text)
    next_turn = re.compile(rf"(?:\n|(?<=[.!?]) )\s*\**{_any_of([own_name, 'user', *speakers])}\**:")
    whole = text
    text = _CONTROL_TOKEN.split(text, maxsplit=1)[0]
    if "```" not in text:  # code is full of lines that look like a speaker's
        for pattern in (next_turn, _NOTE) if is_a_piece else (next_turn, _NOTE, _ANY_SPEAKER):
            text = pattern.split(text, maxsplit=1)[0]
    if completion.cut_off and text == whole:
        text = text[: max(_last_end(_SENTENCE_END, text), text.rfind("\n"))]
    text = _OFFER_OF_HELP.sub("", text)
    # Delivery forbids every ping as well; this keeps them from even looking like one.
    text = _MASS_MENTION.sub("", _RAW_MENTION.sub("", text)).replace("\ufffd", "").strip()
    if "](" in without_code(text):  # a masked link would hide where it leads
        text = text.replace("](", "] (")
    if text.count('"') == 2 and text[0] == text[-1] == '"':
        text = text[1:-1].strip()
    text = close_markup(text)
    return "" if _is_junk(text) else text


def split_message(text: str) -> list[str]:
    """Parts that Discord accepts, cut at a line, else a sentence, else a word."""
    parts = []
    while len(text) > MESSAGE_LIMIT:
        head = text[:MESSAGE_LIMIT]
        ends = (_last_end(boundary, head) for boundary in _BOUNDARIES)
        cut = next((end for end in ends if end > MESSAGE_LIMIT // 2), MESSAGE_LIMIT)
        parts.append(text[:cut].rstrip())
        text = text[cut:].lstrip()
    return [part for part in (*parts, text) if part]


def _any_of(names: Iterable[str]) -> str:
    return f"(?i:{'|'.join(map(re.escape, sorted(set(names))))})"


def _last_end(pattern: re.Pattern[str], text: str) -> int:
    return max((match.end() for match in pattern.finditer(text)), default=0)


def _is_junk(text: str) -> bool:
    says_something = any(character.isalnum() or ord(character) >= 0x2600 for character in text)
    stuck = _STUCK.search(without_code(text))
    return not says_something or (stuck is not None and len(stuck[0]) * 4 > len(text))
