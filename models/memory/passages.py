"""Cuts plain text or Markdown into short passages, each with the heading that it stands under."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from models.errors import InputError
from models.memory.lore import (
    MAX_ENTRY_CHARACTERS,
    MAX_PASSAGES,
    TOO_MANY_PASSAGES,
    Kind,
    LoreSource,
    Passage,
    Trigger,
    checked_keys,
    checked_name,
    storable,
)

PASSAGE_BYTES = 440  # about 110 tokens
MAX_LINES = 200_000
_HEADING_CHARACTERS = 150
_SHORT_ITEM = 30  # items such as "apples" say nothing apart from their list
_ANSWER_PARAGRAPHS = 3  # a question in a story must not stand over the rest of the chapter

_SPOILER_MARK = "||"
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULER = re.compile(r"[-=*_~|:\s]+")
_BOLD = re.compile(r"(?:\*\*|__)+([^*_]+)(?:\*\*|__)+:?")
_MARKS = re.compile(r"\*\*|^(?:>\s?)+")
_ITEM = re.compile(r"[-*+•]\s+|(?=(?:rule |§ ?)?\d{1,3}(?:\.\d{1,3})*[.):]\s)", re.IGNORECASE)
_QUESTION_LABEL = re.compile(r"(?:Q|Question) ?\d{0,4}\s?[:：.)]\s*", re.IGNORECASE)
_ANSWER_LABEL = re.compile(r"(?:A|Answer) ?\d{0,4}\s?[:：]\s*", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=[^\d\s][.!?…])\s+|(?<=\d\d[.!?])\s+|(?<=[。！？])")
_LINE_BREAK = re.compile(r"(?<=[.!?…。！？])\n")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,50}---\n")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def from_entry(name: str, text: str, keys: str = "", constant: bool = False) -> LoreSource:
    """`keys` have commas between them."""
    name, text = checked_name(name), storable(text).strip()
    if len(text) > MAX_ENTRY_CHARACTERS:
        raise InputError(
            f"An entry can have up to {MAX_ENTRY_CHARACTERS:,} characters. Upload it as a file."
        )
    trigger = Trigger(checked_keys(re.split("[,，、]", keys)), constant=constant)
    passages = entry_passages(text, name, trigger if trigger != Trigger() else None)
    if not passages:
        raise InputError("The entry has no text. Write what the bot should know.")
    return LoreSource(name, Kind.ENTRY, text, tuple(passages))


def from_text(name: str, text: str) -> LoreSource:
    text = "\n".join(text.splitlines())
    passages = split(_COMMENT.sub("", _FRONT_MATTER.sub("", text)))
    if not passages:
        raise InputError("That file has no text in it, apart from any headings.")
    return LoreSource(checked_name(name), Kind.FILE, text, tuple(passages))


def entry_passages(text: str, heading: str, trigger: Trigger | None) -> list[Passage]:
    """A short entry stays whole."""
    if len(text.encode()) <= PASSAGE_BYTES:
        passages = [Passage(" ".join(text.split()), heading)] if text.strip() else []
    else:
        passages = split(text, heading)
    if trigger is None or not passages:
        return passages
    first, *rest = passages
    return [replace(first, trigger=trigger), *(replace(each, continues=True) for each in rest)]


def split(text: str, title: str = "") -> list[Passage]:
    lines = text.splitlines()
    if len(lines) > MAX_LINES:
        raise InputError(f"That text has more than {MAX_LINES:,} lines. Shorten it.")
    outline = _Outline(title)
    for line in lines:
        outline.read(" ".join(line.split()), indented=line.startswith(("  ", "\t")))
    outline.end_question()
    return outline.passages


def sentences(text: str) -> list[str]:
    return list(filter(None, _SENTENCE_BREAK.split(text)))


def is_question(text: str) -> bool:
    return text.endswith(("?", "？", "؟"))


class _Outline:
    """Reads line by line, and keeps track of what each paragraph stands under."""

    def __init__(self, title: str) -> None:
        self.passages: list[Passage] = []
        self._headings = {0: title} if title else {}
        self._question, self._answers = "", 0
        self._lines: list[str] = []  # of the paragraph, or of what leads into the list
        self._items: list[str] = []
        self._columns: list[str] = []
        self._in_code = self._after_blank = False

    def read(self, line: str, indented: bool) -> None:
        if line.startswith(("```", "~~~")) and line.count(line[:3]) == 1:
            self._in_code = not self._in_code
        elif self._in_code:
            self._lines += [line] if line else []
        elif heading := _HEADING.fullmatch(line):
            self._start_section(len(heading[1]), heading[2].rstrip("# "))
        elif _UNDERLINE.fullmatch(line) and self._is_one_open_line():
            self._start_section(1 if line[0] == "=" else 2, self._lines.pop())
        elif line and not _RULER.fullmatch(line):
            self._read_text(line, indented)
        self._after_blank = not line
        if not line:
            self._columns = []

    def end_question(self) -> None:
        self._end_paragraph()
        question, self._question = self._question, ""
        if question and not self._answers:
            self._add(question)

    def _is_one_open_line(self) -> bool:
        is_short = len(self._lines) == 1 and len(self._lines[0]) <= _HEADING_CHARACTERS
        return is_short and not (self._items or self._after_blank or self._lines[0][-1] in ".!")

    def _read_text(self, line: str, indented: bool) -> None:
        bold, line = _BOLD.fullmatch(line), _MARKS.sub("", line).strip()
        if not line:
            return
        item = _ITEM.match(line)
        line = line[item.end() :] if item else line
        label = _QUESTION_LABEL.match(line)
        is_open = bool(self._lines or self._items) and not self._after_blank
        ends_sentence = not is_open or (self._items or self._lines)[-1][-1] in ".!。！)"
        is_short = len(line) <= _HEADING_CHARACTERS
        if is_short and (label or (is_question(line) and (ends_sentence or bold or item))):
            self.end_question()
            self._question, self._answers = line[label.end() if label else 0 :], 0
        elif bold and is_short and line[-1] not in ".!" and not self._awaits_answer():
            self._start_section(7, line)
        elif line.startswith("|") and not line.startswith(_SPOILER_MARK):
            self._read_row([cell.strip() for cell in line.strip("|").split("|")])
        elif self._items and (indented or (is_open and not item)):
            self._items.append(line if len(self._items[-1]) > PASSAGE_BYTES else self._join(line))
        elif item:
            if self._lines and not self._items and not self._lines[-1].endswith((":", "：")):
                self._end_paragraph()
            self._items.append(line)
        else:
            if self._after_blank or self._items or label:
                self._end_paragraph()
            answer = _ANSWER_LABEL.match(line)
            self._lines += filter(None, [line[answer.end() if answer else 0 :]])

    def _join(self, line: str) -> str:
        return f"{self._items.pop()} {line}"

    def _awaits_answer(self) -> bool:
        return bool(self._question) and not (self._answers or self._lines or self._items)

    def _read_row(self, cells: list[str]) -> None:
        self._end_paragraph()
        if not self._columns:
            self._columns = [cell[:_SHORT_ITEM] for cell in cells]
            return
        names = self._columns[: len(cells)] + [""] * (len(cells) - len(self._columns))
        named = (
            f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True)
        )
        self._add("; ".join(named))

    def _start_section(self, level: int, heading: str) -> None:
        self.end_question()
        self._headings = {above: text for above, text in self._headings.items() if above < level}
        heading = _MARKS.sub("", heading).strip()
        if len(heading) > _HEADING_CHARACTERS or heading.endswith((".", "!")):
            self._add(heading)  # in Discord, people write whole rules as headings
        self._headings[level] = heading[:_HEADING_CHARACTERS]

    def _end_paragraph(self) -> None:
        lead, items = "\n".join(self._lines), self._items
        self._lines, self._items = [], []
        if not (lead or items):
            return
        whole = f"{lead} {'; '.join(items)}".strip()
        are_short = sum(map(len, items)) <= _SHORT_ITEM * len(items)
        if are_short or (self._question and len(whole.encode()) <= PASSAGE_BYTES):
            self._add(whole)
        else:
            if len(lead) > _HEADING_CHARACTERS:
                self._add(lead)
                lead = ""
            for item in items:
                self._add(f"{lead} {item}".strip())
        self._answers += 1
        if self._answers >= _ANSWER_PARAGRAPHS:
            self._question = ""

    def _add(self, text: str) -> None:
        nearest = [heading for heading in self._headings.values() if heading][-2:]
        if self._question or (nearest and is_question(nearest[-1])):
            nearest = [self._question or nearest[-1]]
        heading = " > ".join(nearest)[-_HEADING_CHARACTERS:]
        are_paired = text.count(_SPOILER_MARK) % 2 == 0
        for piece in _with_whole_spoilers(_pieces(text)) if are_paired else _pieces(text):
            if len(self.passages) >= MAX_PASSAGES:
                raise InputError(TOO_MANY_PASSAGES)
            self.passages.append(Passage(piece, heading))


def _with_whole_spoilers(pieces: Iterator[str]) -> Iterator[str]:
    """A spoiler that was cut in two stays hidden in both parts."""
    mark = ""
    for piece in pieces:
        opened = mark + piece
        mark = _SPOILER_MARK * (opened.count(_SPOILER_MARK) % 2)
        yield opened + mark


def _pieces(text: str) -> Iterator[str]:
    """A long paragraph is cut where a line ends a sentence, or else between sentences."""
    for line in _LINE_BREAK.split(text) if len(text.encode()) > PASSAGE_BYTES else [text]:
        piece = ""
        for part in _short_parts(line):
            if len(f"{piece} {part}".encode()) > PASSAGE_BYTES and piece:
                yield piece
                piece = ""
            piece = f"{piece} {part}".strip()
        if piece:
            yield piece


def _short_parts(text: str) -> Iterator[str]:
    for sentence in sentences(text.replace("\n", " ")):
        width = PASSAGE_BYTES * len(sentence) // len(sentence.encode())
        if len(sentence) <= width:
            yield sentence
            continue
        block = 20 * width  # textwrap takes quadratic time over one endless word
        for start in range(0, len(sentence), block):
            yield from textwrap.wrap(sentence[start : start + block], width)
