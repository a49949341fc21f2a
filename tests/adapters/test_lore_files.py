import base64
import io
import json
import re

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from adapters.config.lore_files import read_lore_file
from adapters.config.lorebooks import has_lorebook
from models.errors import InputError
from models.memory.lore import CONSTANT_TOKENS, MAX_PASSAGES, MAX_TEXT_BYTES, tokens_in
from models.memory.passages import PASSAGE_BYTES
from models.reading.reading import Reading
from tests.lore_set import indexed

GUIDE = """---
title: Guide
---
# Guide
<!-- for staff only -->
## Rules
1. Be kind to everyone, even when they
   are wrong about tea.
2. No advertising without asking a moderator.

Bring:
- mugs
- spoons

FAQ
---
**When is movie night?**

Fridays.
Q: Who runs it
A: Ana does.

### Can I help?
- Ask Ana before Thursday, so that she can plan.
- Bring a film that nobody has seen.

## Ranks
| Rank | Level |
|---|---|
| Leaf | 5 |

```
# not a heading
```
"""


def shown(data, name="lore.md"):
    return [passage.shown for passage in read_lore_file(name, data).passages]


def card(*entries):
    return {
        "spec": "chara_card_v3",
        "data": {"name": "Rin", "character_book": {"entries": entries}},
    }


def recall_from(*entries):
    index = indexed(read_lore_file("c.json", json.dumps(card(*entries)).encode()).passages, None)
    return lambda text: index.recall(text, Reading())


@pytest.mark.parametrize(
    "saved",
    [
        GUIDE,
        "\ufeff" + GUIDE.replace("\n", "\r\n"),
        GUIDE.replace("\n", "\r"),
        "\n\n" + GUIDE.replace("\n", "  \n").replace("\n\n", "\n\n\n"),
    ],
    ids=["clean", "windows", "cr", "spaces"],
)
def test_headings_and_questions_stay_with_their_text(saved):
    assert shown(saved.encode()) == [
        "Guide > Rules: 1. Be kind to everyone, even when they are wrong about tea.",
        "Guide > Rules: 2. No advertising without asking a moderator.",
        "Guide > Rules: Bring: mugs; spoons",
        "When is movie night? Fridays.",
        "Who runs it: Ana does.",
        "Can I help? Ask Ana before Thursday, so that she can plan.",
        "Can I help? Bring a film that nobody has seen.",
        "Guide > Ranks: Rank: Leaf; Level: 5",
        "Guide > Ranks: # not a heading",
    ]


@pytest.mark.parametrize(
    "text",
    ["The king rode north. " * 200, "王は北へ行った。" * 300, "x" * 5000, "Who?\nWhy?\n\n# Hi!"],
    ids=["story", "japanese", "one word", "no answers"],
)
def test_passages_are_short_and_lose_no_text(text):
    passages = read_lore_file("story.txt", text.encode()).passages
    assert max(len(each.text.encode()) for each in passages) <= PASSAGE_BYTES
    kept = "".join(each.text for each in passages)
    assert kept.replace(" ", "") == "".join(text.replace("#", "").split())


def test_a_spoiler_stays_marked_when_it_is_cut():
    passages = shown(f"||{'The king dies. ' * 70}Sadly.||".encode())
    assert len(passages) == 3
    assert all(re.fullmatch(r"\|\|[^|]+\|\|", each) for each in passages)


def test_facts_written_one_to_a_line_become_one_passage_each():
    lines = [f"Town number {n} trades in salt and wool." for n in range(40)]
    assert shown("\n".join(lines).encode()) == lines


def test_every_form_of_a_lorebook_gives_the_same_passages():
    entry = {"keys": ["owl"], "content": "@@depth 4\nIt is Rin's.", "insertion_order": 3}
    off = {"keys": ["cat"], "content": "Hidden.", "enabled": False}
    picture, text = io.BytesIO(), PngInfo()
    as_card = json.dumps(card(entry | {"content": "It is {{char}}'s."}, off)).encode()
    text.add_text("chara", base64.b64encode(as_card).decode())
    Image.new("RGB", (1, 1)).save(picture, "PNG", pnginfo=text)
    tavern = {
        "0": {"key": ["owl"], "content": "It is Rin's.", "order": 3, "caseSensitive": None},
        "1": {"key": ["cat"], "content": "Hidden.", "disable": True},
    }
    first = read_lore_file("card.png", picture.getvalue())
    assert [each.shown for each in first.passages] == ["owl: It is Rin's."]
    for data in (
        as_card,
        first.text.encode(),
        json.dumps({"spec": "lorebook_v3", "data": {"entries": [entry, off]}}).encode(),
        json.dumps({"entries": tavern}).encode("utf-8-sig"),
    ):
        assert read_lore_file("book", data).passages == first.passages
    assert has_lorebook(picture.getvalue())
    assert not has_lorebook(json.dumps(card()).encode())


def test_keys_work_as_the_card_spec_says():
    recall = recall_from(
        {"keys": ["Old Mill", "水車"], "content": "A", "use_regex": True},
        {"keys": ["Rose"], "content": "B", "case_sensitive": True},
        {"keys": ["king"], "secondary_keys": "north, snow", "selective": True, "content": "C"},
        {"keys": ["queen"], "secondary_keys": ["north"], "content": "D"},
        {
            "key": ["bat"],
            "keysecondary": ["ball"],
            "selective": 1,
            "selectiveLogic": 2,
            "content": "E",
        },
        {"keys": [r"/\b(elf|elves)\b/i"], "content": "F"},
    )
    for text, expected in {
        "off to the OLD  mill!": "A",
        "あの水車は": "A",
        "an old miller": "",
        "Rose": "B",
        "a rose?": "",
        "the king?": "",
        "the king's snow": "C",
        "the queen": "D",
        "a bat": "E",
        "bat and ball?": "",
        "elves": "F",
    }.items():
        assert "".join(passage[-1] for passage in recall(text)) == expected, text


def test_priority_chooses_and_insertion_order_arranges():
    keyed = [
        {"keys": ["tea"], "content": f"tea {n}", "insertion_order": -n, "priority": n}
        for n in range(5)
    ]
    constant = [
        {"content": f"always {n} " + "word " * 40, "constant": True, "insertion_order": n}
        for n in range(9)
    ]
    recall = recall_from(*keyed, *constant)
    always = recall("hello")
    assert [passage.split()[1] for passage in always] == ["6", "7", "8"]
    assert sum(map(tokens_in, always)) <= CONSTANT_TOKENS
    assert recall("tea") == ("tea 4", "tea 3", "tea 2", *always)


def test_a_pattern_is_never_run_and_the_admin_is_told():
    entry = {"keys": ["/(a+)+$/", "(a*)*b"], "use_regex": True, "content": "Slow."}
    assert "left out 2 of the keys" in read_lore_file("c", json.dumps(card(entry)).encode()).remark
    assert recall_from(entry)("a" * 3000 + "!") == ()


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.md", b" \n# Only a heading\n", "no text"),
        ("a.txt", "Règles".encode("utf-16"), "UTF-8"),
        ("a.pdf", b"%PDF-1.4 rules", "plain text"),
        ("a.txt", lambda: b"a" * (MAX_TEXT_BYTES + 1), "larger than 5 MB"),
        ("a.txt", lambda: b"a\n\n" * (MAX_PASSAGES + 1), "20,000 passages"),
        ("a.txt", lambda: b"a\n" * 300_000, "200,000 lines"),
        ("a.json", b'{"name": "Rin"}', "no lorebook"),
        ("a.json", b'{"entries": [', "line 1"),
        (
            "a.json",
            b'{"entries": [{}, {"content": []}]}',
            'Entry 2 of the lorebook has a "content"',
        ),
        ("a" * 101, b"Hello.", "100 characters"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_with_the_reason(name, data, said):
    with pytest.raises(InputError, match=said):
        read_lore_file(name, data() if callable(data) else data)
