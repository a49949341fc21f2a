"""Whether a text calls the bot by one of its names."""

import re
import unicodedata
from functools import lru_cache

from models.chat.messages import ChatMessage
from models.guild.guild import Guild
from models.settings.persona import Persona
from models.settings.short_names import short_names

_INVISIBLE = re.compile("[\u200b\u2060\ufe0f\ufeff]")
_CODE_OR_LINK = re.compile(r"```.*?(?:```|\Z)|``.+?``|`[^`]+`|://\S+", re.DOTALL)
_UNSPACED = re.compile(r"(?:[\w~+/\\@%?=&#-]|\.(?!\.))+")
# A path, a mail address, a channel, or a file's or site's ending. "Miku.how are you" is a typo.
_ADDRESS = re.compile(
    r"/\w|\w/|\w\\[^\W_]|\w@\w|^#|"
    r"\w\.(?!(?:how|what|why|who|are|can|do|did|is|you|i|I)\b)(?:[a-z\d]+|[A-Z\d]{2,4})(?![A-Za-z])"
)

# Word edges are those of spaced scripts, so "Mikuちゃん" counts.
_LETTER = "0-9_a-zÀ-ÖØ-öø-ԯא-ת\u0620-\u065f\u0671-\u06d3\u0900-\u0963\u1e00-\u1eff"
_KATAKANA, _HIRAGANA, _HAN, _HANGUL = "ァ-ヺー", "ぁ-ゖ", "一-鿿々", "가-힣"
_KANA = re.compile(f"[{_KATAKANA}{_HIRAGANA}]")
# Without spaces, a neighbour of the name's own script makes it part of a longer word. These are
# the usual exceptions, before and after it: greetings, honorifics and particles.
_NEIGHBOURS = {
    _KATAKANA: ("", f"ー+(?![{_KATAKANA}])|チャン|サン|クン|サマ"),
    _HIRAGANA: (
        "ねえ|ねぇ|おい|おーい|おはよう|ありがとう|おやすみ|こんにちは|こんばんは|って",
        "ちゃん|さん|くん|さま|たん|って|おはよ|ありがと|おやすみ|こん|どう|[はがもにのとをへ]",
    ),
    _HAN: ("", "[様君殿氏今何]|先生|先輩|元気|大?好"),
    _HANGUL: ("", "[야아님씨는은가이를을도의랑와과]|한테|에게"),
}
_NO_ARTICLE = r"(?<!\ba )(?<!\ban )(?<!\bthe )"


def own_names(guild: Guild, message: ChatMessage | None = None) -> tuple[str, ...]:
    """The persona's name comes first, even if it is not one to answer to."""
    persona = _persona_near(guild, message) if message else guild.settings.persona
    return tuple(dict.fromkeys((persona.name, *answered_names(persona, guild.info.bot_name))))


@lru_cache(maxsize=4096)
def answered_names(persona: Persona, account_name: str) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for name in (persona.name, *persona.other_names, *short_names(persona), account_name):
        names.setdefault(name_key(name), name)
    unwanted = {"", *map(name_key, persona.ignored_names)}
    return tuple(name for key, name in names.items() if key not in unwanted)


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    return " ".join(_plain(name).casefold().split())


def is_named(guild: Guild, message: ChatMessage) -> bool:
    text = _plain(message.text)
    japanese = bool(_KANA.search(text))
    names = _name_pattern(_persona_near(guild, message), guild.info.bot_name, japanese)
    if not names.search(text):
        return False
    prose = _UNSPACED.sub(lambda run: _unless_address(run[0], names), _CODE_OR_LINK.sub(" ", text))
    return bool(names.search(prose))


def _persona_near(guild: Guild, message: ChatMessage) -> Persona:
    return guild.settings_in(message.channel_id, message.parent_id).persona


def _plain(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def _unless_address(run: str, names: re.Pattern[str]) -> str:
    """A name may itself look like an address, as "Crumb.exe" does."""
    return " " if _ADDRESS.search(names.sub("X", run)) else run


@lru_cache(maxsize=4096)
def _name_pattern(persona: Persona, account_name: str, japanese: bool) -> re.Pattern[str]:
    given = {persona.name, account_name, *persona.other_names}
    either = "|".join(
        # "The flux is off" does not call Flux the Cat.
        ("" if name in given else _NO_ARTICLE) + _whole_word(_plain(name).strip(), japanese)
        for name in sorted(answered_names(persona, account_name), key=len, reverse=True)
    )
    # Underscores around it are italics, and ":miku:" is an emoji.
    pattern = rf"(?<![{_LETTER}:])_{{0,3}}(?:{either or '(?!)'})_{{0,3}}(?![{_LETTER}])"
    return re.compile(pattern, re.IGNORECASE)


def _whole_word(name: str, japanese: bool) -> str:
    pattern = r"\s+".join(map(re.escape, name.split()))
    for script, (before, after) in _NEIGHBOURS.items():
        if script == _HAN and not japanese and len(name) > 1:
            continue  # Chinese is all Han, so neighbours say nothing
        if re.match(f"[{script}]", name[0]):
            allowed = "".join(f"|(?<={word})" for word in before.split("|") if word)
            pattern = f"(?:(?<![{script}]){allowed}){pattern}"
        if re.match(f"[{script}]", name[-1]):
            pattern += f"(?=[^{script}]|$|{after})"
    return pattern
