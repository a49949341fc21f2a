"""Which language a message is in, where that is clearly not English."""

import re
from functools import cache
from typing import Any

_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "cs": "Czech", "da": "Danish", "de": "German",
    "el": "Greek", "en": "English", "es": "Spanish", "fa": "Persian", "fi": "Finnish",
    "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian",
    "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish",
    "th": "Thai", "tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese",
    "zh": "Chinese",
}  # fmt: skip
# A few words of slang can look like anything, so English has a head start, in log-odds.
_ENGLISH_LEAD = 8.0
_NOT_LANGUAGE = re.compile(r"(?s)```.*|`[^`]*`|https?://\S+|[@#]\S+|:\w+:|[^\w\s'¿¡]|\d")
# Words that no other common language shares.
_ENGLISH = re.compile(
    r"\b(?:the|you|your|what|what's|how|why|who|and|this|that|with|i'm|it's|are|have|just|please"
    r"|or|it|thanks|don't|can't|about|there|from|would|should)\b"
)


def looks_english(text: str) -> bool:
    """Quick, and only sure when it says yes."""
    return len(_ENGLISH.findall(text.lower())) * 8 >= len(text.split()) and _is_latin(text)


def foreign_language(text: str) -> str:
    """Its name in English. Empty for English, and when there is too little to tell by."""
    words = _NOT_LANGUAGE.sub(" ", text[:500].lower()).split()
    text = " ".join(words)
    if looks_english(text) or (len(words) < 3 and text.isascii()):
        return ""
    scores = dict(_identifier().rank(f" {text} "))
    best = max(scores, key=scores.__getitem__)
    return _NAMES[best] if scores[best] - scores["en"] > _ENGLISH_LEAD else ""


def _is_latin(text: str) -> bool:
    return not any(character.isalpha() and character > "\u024f" for character in text)


@cache
def _identifier() -> Any:
    from py3langid import langid  # slow to load, and most chat never needs it

    identifier = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
    identifier.set_languages(list(_NAMES))
    return identifier
