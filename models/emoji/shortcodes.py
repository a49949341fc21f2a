"""Emoji by the names that people know from Discord."""

import re
from collections.abc import Collection
from functools import lru_cache

# Where Discord's name is not one that the emoji package knows, or means another emoji there.
# It covers everything in the palette, and the faces and hands that are asked for most.
_DISCORD_NAMES = {
    "slight_smile": "🙂",
    "slight_frown": "🙁",
    "frowning2": "☹️",
    "smiling_face_with_3_hearts": "🥰",
    "face_with_symbols_over_mouth": "🤬",
    "sick": "🤢",
    "thermometer_face": "🤒",
    "drool": "🤤",
    "sneeze": "🤧",
    "liar": "🤥",
    "cowboy": "🤠",
    "poo": "💩",
    "skeleton": "💀",
    "skull_crossbones": "☠️",
    "face_palm": "🤦",
    "thumbup": "👍",
    "thumbdown": "👎",
    "fingers_crossed": "🤞",
    "hand_with_index_and_middle_finger_crossed": "🤞",
    "shaking_hands": "🤝",
    "call_me": "🤙",
    "vulcan": "🖖",
    "left_fist": "🤛",
    "right_fist": "🤜",
    "hand_splayed": "🖐️",
    "flame": "🔥",
    "wilted_rose": "🥀",
    "cloud_rain": "🌧️",
    "thunder_cloud_rain": "⛈️",
    "egg": "🥚",
    "salad": "🥗",
    "champagne_glass": "🥂",
    "actual_football": "⚽",
    "table_tennis": "🏓",
    "hockey": "🏒",
    "cricket_bat_ball": "🏏",
    "boxing_gloves": "🥊",
    "karate_uniform": "🥋",
    "lifter": "🏋️",
    "first_place": "🥇",
    "drum_with_drumsticks": "🥁",
    "race_car": "🏎️",
    "beach": "🏖️",
    "gay_pride_flag": "🏳️‍🌈",
}


@lru_cache(maxsize=4096)
def emoji_named(name: str) -> str | None:
    """Discord leaves "face" out of many names, and adds "_tone1" to "_tone5" for skin tones."""
    import emoji  # its tables are large, and few guilds ban any

    typed, name = name, name.lower()
    name = name[:-6] if name[-6:-1] == "_tone" else name
    if re.fullmatch("flag_[a-z]{2}", name):
        flag = "".join(chr(ord("🇦") + ord(letter) - ord("a")) for letter in name[-2:])
        return flag if emoji.is_emoji(flag) else None
    if name in _DISCORD_NAMES:
        return _DISCORD_NAMES[name]
    codes = (f":{each}:" for each in (typed, name, f"{name}_face", f"face_with_{name}"))
    return next(filter(emoji.is_emoji, (emoji.emojize(c, language="alias") for c in codes)), None)


def with_named_emoji(banned: Collection[str], own_names: Collection[str] = ()) -> frozenset[str]:
    """Adds the emoji that bare names stand for, unless the server has its own of that name."""
    if not banned:
        return frozenset()
    own = {name.lower() for name in own_names}
    names = (each for each in banned if each.isascii() and each.lower() not in own)
    return frozenset([*banned, *filter(None, map(emoji_named, names))])
