"""Cuts a feed's XML into one small, well-formed document for each entry.

feedparser has no limits, and one element that it trips on loses the whole document. So it is
given only what is written here, and never the publisher's own text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from itertools import islice
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

MAX_DEPTH = 200

_MAX_TEXT = 20_000  # characters kept of one field
_MAX_DATE = 200
_MAX_ATTRIBUTE = 2000
_MAX_ATTRIBUTES = 64
_MAX_REPEATS = 20  # fields of one name
_MAX_INNER_TAGS = 100  # in one field

_DATES = frozenset({"date", "issued", "modified", "pubdate", "published", "updated"})
_FIELDS = _DATES | {"guid", "id", "link", "enclosure", "title", "description", "summary"}
_FIELDS |= {"abstract", "body", "content", "encoded", "fullitem", "group"}
_ROOTS = ("rss", "feed", "rdf")

# An unclosed one runs to the end, or each would be searched for its end again.
_VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_DECLARATION = re.compile(r"\A(\s*+<\?)xml(?=\s)")
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MENDABLE = re.compile(
    rf"{_VERBATIM}|\]\]>|<(?![^\W\d]|[/!?])|&(?!(?:amp|lt|gt|quot|apos);)"
    r"(?:#(?P<decimal>[0-9]{1,10});|#[xX](?P<hex>[0-9a-fA-F]{1,8});|(?P<name>\w{1,32};))?",
    re.DOTALL,
)
_ESCAPED = {"&": "&amp;", "<": "&lt;", "]]>": "]]&gt;"}
_ENTRY_TAG = re.compile(
    rf"{_VERBATIM}|<(?P<closing>/?)(?P<name>(?:[\w.-]{{1,40}}:)?(?:item|entry))(?=[\s/>])[^<>]*+>",
    re.DOTALL | re.IGNORECASE,
)


class MarkupError(Exception):
    """What is wrong, worded to follow "The feed"."""


def mend(text: str) -> str:
    """Makes XML of what browsers forgive: a bare & or <, HTML's entities, control characters."""
    text = _FORBIDDEN.sub("", text.replace("\v", " ").replace("\f", " "))
    # Renamed, the declaration is passed over, and may follow blank lines.
    return _MENDABLE.sub(_mended, _DECLARATION.sub(r"\1declaration", text))


def _mended(match: re.Match[str]) -> str:
    if name := match["name"]:
        return "".join(f"&#{ord(each)};" for each in html5.get(name, "")) or f"&amp;{name}"
    if match["decimal"] or match["hex"]:
        code = int(match["hex"], 16) if match["hex"] else int(match["decimal"])
        return "" if code > 0x10FFFF or _FORBIDDEN.match(chr(code)) else f"&#{code};"
    return _ESCAPED.get(match[0], match[0])


def entry_spans(text: str) -> Iterator[tuple[int, int]]:
    """Found without parsing, so that broken XML in one entry costs only that entry."""
    name, start, depth = "", 0, 0
    for tag in _ENTRY_TAG.finditer(text):
        if not tag["name"] or tag[0].endswith("/>"):
            continue
        if not depth and not tag["closing"]:
            name, start, depth = tag["name"], tag.start(), 1
        elif depth and tag["name"] == name:
            depth += -1 if tag["closing"] else 1
            if not depth:
                yield start, tag.end()


class Envelope:
    """The feed's root and channel, whose attributes give its dialect and its base address."""

    def __init__(self, text: str, spans: list[tuple[int, int]]) -> None:
        self._text = text
        self._lines_before: dict[int, int] = {}  # by an entry's start
        parts, position, lines = [], 0, 0
        for start, end in spans:
            self._lines_before[start] = lines + text.count("\n", position, start)
            lines += text.count("\n", position, end)
            parts += [text[position:start], "\n" * (lines - self._lines_before[start])]
            position = end
        self._elements: list[Element] = []
        self._depth = 0
        self._closed = False
        parser = _parser()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        try:
            parser.Parse("".join(parts) + text[position:], True)
        except expat.ExpatError as error:
            if not self._elements:
                raise MarkupError("is not RSS or Atom") from None
            if not self._closed:  # what a server appends after the root does no harm
                raise _broken(error, 0) from None
        if not self._elements:
            raise MarkupError("is not RSS or Atom")

    def document(self, start: int, end: int) -> bytes:
        """A feed that holds only the entry at this span, and only the fields that a post needs."""
        entry, parser = _EntryBuilder(), _parser()
        parser.StartElementHandler, parser.EndElementHandler = entry.start, entry.end
        parser.CharacterDataHandler = entry.data
        try:
            parser.Parse(self._text[start:end], True)
        except expat.ExpatError as error:
            raise _broken(error, self._lines_before[start]) from None
        element = entry.tree.close()
        for outer in reversed(self._elements):
            outer[:] = [element]
            element = outer
        return tostring(element, encoding="unicode").encode()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth = _deeper(self._depth)
        wanted = (_ROOTS, ("channel",), ())[len(self._elements)]
        if _local(tag) in wanted:
            self._elements.append(Element(tag, _bounded(attributes)))

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self._closed = not self._depth


class _EntryBuilder:
    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self._kept: list[bool] = []  # for each open element
        self._repeats: Counter[str] = Counter()
        self._tags_left = self._text_left = 0  # in the open field

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        depth = _deeper(len(self._kept))
        if depth == 2:
            name = _local(tag)
            wanted = name in _FIELDS and self._repeats[name] < _MAX_REPEATS
            self._tags_left = _MAX_INNER_TAGS if wanted else 0
            self._text_left = 0
            if wanted:
                self._repeats[name] += 1
                self._text_left = _MAX_DATE if name in _DATES else _MAX_TEXT
        self._kept.append(depth == 1 or self._tags_left > 0)
        if self._kept[-1]:
            self._tags_left -= 1
            self.tree.start(tag, _bounded(attributes))

    def end(self, tag: str) -> None:
        if self._kept.pop():
            self.tree.end(tag)

    def data(self, text: str) -> None:
        if len(self._kept) > 1 and self._text_left > 0:
            self.tree.data(text[: self._text_left])
            self._text_left -= len(text)


def _parser() -> expat.XMLParserType:
    """Without namespaces, as one long namespace would be copied into every tag."""

    def refuse(*_declaration: object) -> None:
        raise MarkupError("declares XML entities or attributes, which can grow without bound")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    return parser


def _broken(error: expat.ExpatError, lines_before: int) -> MarkupError:
    line = lines_before + error.lineno
    return MarkupError(f"is broken XML at line {line}: {expat.ErrorString(error.code)}")


def _deeper(depth: int) -> int:
    if depth == MAX_DEPTH:
        raise MarkupError(f"nests tags more than {MAX_DEPTH} deep")
    return depth + 1


def _local(tag: str) -> str:
    return tag.rpartition(":")[2].lower()


def _bounded(attributes: dict[str, str]) -> dict[str, str]:
    first = islice(attributes.items(), _MAX_ATTRIBUTES)
    return {name: value for name, value in first if len(name) + len(value) <= _MAX_ATTRIBUTE}
