"""Turns a feed's bytes into text, whatever its server and its XML declaration claim."""

import codecs
import re
from contextlib import suppress

# A byte order mark, or the zero bytes of a first ASCII character. The first match counts.
_SIGNATURES = {
    "utf-32-le": rb"\xff\xfe\0\0|[<\s]\0\0\0",
    "utf-32-be": rb"\0\0\xfe\xff|\0\0\0[<\s]",
    "utf-16-le": rb"\xff\xfe|[<\s]\0",
    "utf-16-be": rb"\xfe\xff|\0[<\s]",
    "utf-8": rb"\xef\xbb\xbf",
    "cp037": rb"\x4c\x6f\xa7\x94",
}
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})""")
# Publishers name the older set and use characters of the wider one.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
# Python's own codecs are not character sets, and the first two take quadratic time.
_NOT_CHARSETS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")


def decode(data: bytes, http_charset: str | None) -> str:
    for name, signature in _SIGNATURES.items():
        if re.match(signature, data):
            return data.decode(name, "replace").lstrip("\ufeff")
    declared = _DECLARED.match(data)
    named = [_codec(http_charset or ""), _codec(declared[1].decode() if declared else "")]
    # Latin-1 is what servers say by default, and any bytes pass for it.
    named.sort(key=lambda name: name == "iso8859-1")
    # Text in another encoding is almost never valid UTF-8, so that outweighs any label.
    for name in filter(None, named if data.isascii() else ["utf-8", *named]):
        with suppress(ValueError, LookupError):
            if (text := data.decode(name)).lstrip().startswith("<"):
                return text
    text = data.decode(errors="replace")
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    mostly_utf8 = 2 * text.count("\ufffd") < non_ascii
    return text if mostly_utf8 else data.decode("cp1252", "replace")


def _codec(label: str) -> str:
    try:
        name = codecs.lookup(label).name
    except (ValueError, LookupError):
        return ""
    return "" if name in _NOT_CHARSETS else _WIDER.get(name, name)
