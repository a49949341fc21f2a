"""Keeps other people's text from steering a terminal."""

import re

# Controls, line separators, and the marks that make a terminal reorder text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Escapes as JSON does, so that JSON stays valid."""
    return text if text.isprintable() else _UNSAFE.sub(lambda hit: f"\\u{ord(hit[0]):04x}", text)


def one_line(text: str) -> str:
    return harmless(" ".join(text.splitlines()))
