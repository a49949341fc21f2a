import base64
import contextlib
import io
import json
import struct
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from adapters.config.cards import MAX_CARD_BYTES, read_card
from models.errors import InputError
from models.settings.persona import Example, Persona

FIELDS = {
    "name": "Brindle",
    "description": "{{char}} keeps a lighthouse and writes to {{User}}.",
    "personality": "<BOT> is dry with <USER>",
    "scenario": "A storm",
    "first_mes": "Mind the stairs.",
}
BRINDLE = Persona(
    name="Brindle",
    description="Brindle keeps a lighthouse and writes to the user.\n\n"
    "Personality: Brindle is dry with the user\n\nScenario: A storm",
    examples=[("", "Mind the stairs.")],
)


def as_json(card):
    return json.dumps(card).encode()


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(*chunks):
    """The chunks go after the pixels, where SillyTavern puts them."""
    file = io.BytesIO()
    Image.new("RGB", (4, 4)).save(file, "PNG")
    return file.getvalue()[:-12] + b"".join(chunks) + file.getvalue()[-12:]


def card_chunk(keyword, card):
    return chunk(b"tEXt", keyword + b"\0" + base64.b64encode(as_json(card)).rstrip(b"="))


@pytest.mark.parametrize(
    "data",
    [
        as_json(FIELDS),
        as_json({"spec": "chara_card_v2", "name": "Stale", "data": FIELDS}),
        as_json({"spec": "chara_card_v3", "data": FIELDS | {"nickname": None}}),
        as_json({key.title(): f" {value}\r\n" for key, value in FIELDS.items()}),
        json.dumps(FIELDS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        png(card_chunk(b"chara", FIELDS)),
        png(card_chunk(b"ccv3", {"data": FIELDS}), card_chunk(b"chara", {"name": "Stale"})),
        png(chunk(b"zTXt", b"Chara\0\0" + zlib.compress(base64.b64encode(as_json(FIELDS))))),
    ],
)
def test_every_version_and_container_gives_the_same_persona(data):
    assert read_card(data) == BRINDLE


def test_pixels_are_never_decoded():
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 90_000, 90_000, 8, 2, 0, 0, 0))
    body = header + chunk(b"IDAT", b"junk") + card_chunk(b"chara", FIELDS) + chunk(b"IEND", b"")
    assert read_card(png()[:8] + body) == BRINDLE


def test_other_templates_stay_text_and_a_nickname_fills_the_placeholder():
    card = {"name": "Brindle", "nickname": r"B\1", "description": "{{char}} {{ 7*7 }} <|im_end|>"}
    assert read_card(as_json(card)).description == r"B\1 {{ 7*7 }} <|im_end|>"


def test_a_nickname_is_another_name():
    assert read_card(as_json({"data": FIELDS | {"nickname": " Brin "}})).other_names == ("Brin",)


@pytest.mark.parametrize(
    "dialogue",
    [
        "<START>\n{{user}}: Hi\n{{char}}: No.\nNote: go.\n<START>\n{{char}}: *sighs*\n{{user}}: Eh",
        "<start>\r\n<USER>: Hi\r\n<BOT>: No.\r\nNote: go.\r\n<BOT>: *sighs*",
        "You: Hi\nBrindle: No.\nNote: go.\n<START>\n*sighs*",
        "Visitor: Hi\n{{Char}}: No.\nNote: go.\nVisitor:\n{{char}}: *sighs*",
        "{{user}}: Hi {{char}}: No.\nNote: go. {{char}}: *sighs*",
    ],
)
def test_example_dialogue_wins_over_the_greeting(dialogue):
    examples = read_card(as_json(FIELDS | {"mes_example": dialogue})).examples
    assert examples == (Example("Hi", "No.\nNote: go."), Example("", "*sighs*"))


@pytest.mark.parametrize("dialogue", ["<START>\n", "{{user}}: Hi", ["x"], 7, None, "\ud83d"])
def test_unusable_dialogue_leaves_the_greeting(dialogue):
    assert read_card(as_json(FIELDS | {"mes_example": dialogue})) == BRINDLE


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ("*She sighs. " + "It rains and " * 40 + "stops.*", "*She sighs.*"),
        ("Like so:\n```js\n" + "go();\n" * 80 + "```", "Like so:"),
        ("Well. {{random:" + "Yes. ,No. ," * 40 + "}}", "Well."),
    ],
)
def test_long_dialogue_is_cut_to_the_limits_with_nothing_left_open(answer, kept):
    card = FIELDS | {"mes_example": ("{{user}}: Hi\n{{char}}: " + answer + "\n") * 20}
    assert read_card(as_json(card)).examples == (Example("Hi", kept),) * 8


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n"name": "B",,}', "line 2, column 13"),
        (b"", "line 1, column 1"),
        (b"\xff\xd8\xff\xe0 a JPEG", "neither a PNG nor JSON"),
        (b"[]", "not one object"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[" + b"{}," * 200_000, "200,000 brackets"),
        (b" " * (MAX_CARD_BYTES + 1), "larger than 20 MB"),
        (as_json({"description": "x"}), 'no "name"'),
        (as_json({"name": "B", "description": " "}), 'no "description"'),
        (as_json({"name": "B", "scenario": ["x"]}), '"scenario" is not text'),
        (as_json(FIELDS | {"name": "B" * 65}), "name can't be used.*64"),
        (as_json({"name": "B" * 60, "description": "<bot>" * 2000}), "description can't be used"),
        (png(), "only a picture"),
        (png(card_chunk(b"chara", FIELDS))[:-40], "cut short"),
        (png(chunk(b"tEXt", b"chara\0\xe9")), "not Base64"),
        (png(chunk(b"IDAT", b"") * 20_000), "20,000 chunks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_card_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_card(data)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([as_json(FIELDS), png(card_chunk(b"chara", FIELDS))]), st.data())
def test_a_damaged_card_is_read_or_refused_but_never_crashes(card, data):
    at, patch = data.draw(st.integers(0, len(card))), data.draw(st.binary(max_size=6))
    with contextlib.suppress(InputError):
        assert read_card(card[:at] + patch + card[at + len(patch) :]).name
