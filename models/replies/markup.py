"""Discord's markup in what members and the model write."""

import re

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_SPOILER = re.compile(r"\|\|.+?\|\|", re.DOTALL)
# A star between spaces, between digits or at the head of a list item is not markup.
_MARK = re.compile(r"\*\*|\|\||~~|`|(?<![\s\d])\*|(?<!\d)\*(?![\s\d]|\Z)|\A\*")


def without_code(text: str) -> str:
    return _CODE.sub(" ", text)


def has_open_markup(text: str) -> bool:
    return text.count("```") % 2 == 1 or bool(_open_marks(text))


def close_markup(text: str) -> str:
    if text.count("```") % 2:
        before, _, code = text.rpartition("```")
        return f"{text}\n```" if code.partition("\n")[2].strip() else before.rstrip()
    for mark in reversed(_open_marks(text)):
        text = text.removesuffix(mark).rstrip() if text.endswith(mark) else text + mark
    return text


def has_spoiler(text: str) -> bool:
    return bool(_SPOILER.search(without_code(text)))


def mask_spoilers(text: str) -> str:
    return _SPOILER.sub("[a hidden spoiler]", text) if has_spoiler(text) else text


def as_spoiler(text: str) -> str:
    return f"||{text.replace('||', '')}||"


def _open_marks(text: str) -> list[str]:
    marks: list[str] = []
    for mark in _MARK.findall(without_code(text)):
        if mark in marks:
            marks.remove(mark)
        else:
            marks.append(mark)
    return marks
