"""The words of a text as recall compares them: without case, accents, endings or filler."""

import re
import unicodedata

# Thai, Lao, Myanmar, Khmer, Japanese and Chinese have no spaces, and Korean joins its particles on.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"

_RUN = re.compile(rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])+)")
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA_ENDING = re.compile("[\u3040-\u309f]{1,2}")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ie[sd]|e[sd]|(?<!s)s|[ey])$")
_STEM_LETTERS = 7
_FILLER_WORDS = """
a about am an and any anyone are as at be been but by can could did do does for from get had has
have he her here hey hi him his how i if in is it its just know ll me my of ok on or our please re
s she should so someone t tell that the their them there they this to us up ve was we were what
whats when where which who why will with would you your
"""
_FILLER = frozenset(_FILLER_WORDS.split())


def terms(text: str) -> set[str]:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    found: set[str] = set()
    for unspaced, word in _RUN.findall(unicodedata.normalize("NFC", bare)):
        if unspaced:
            pairs = [unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1))]
            found.update(pair for pair in pairs if not _KANA_ENDING.fullmatch(pair))
            found.update(_HAN.findall(unspaced))
        elif word not in _FILLER:
            found.add(_ENDING.sub("", word)[:_STEM_LETTERS] if word.isalpha() else word)
    return found
