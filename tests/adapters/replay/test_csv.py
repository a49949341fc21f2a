import pytest

from adapters.replay.chat_log import read_chat_log
from models.errors import InputError

WHEN = 1_531_839_540  # 2018-07-17T14:59:00Z
HEADER = "AuthorID,Author,Date,Content,Attachments,Reactions\n"


def export(date="2018-07-17T16:59:00.0000000+02:00"):
    return (
        f'{HEADER}"281029674837082113","wren#0018","{date}","thé ""messages"": [\nmore","",""\n'
        f'"6","ash","{date}","Pinned a message.","",""\n'
        f'"6","ash","{date}","","https://example.org/a.png","👍 (1)"\n'
    )


@pytest.fixture
def read(tmp_path):
    def read(content, day_first=None):
        path = tmp_path / "chat.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(m.time, m.author_id, m.author, m.text) for m in read_chat_log(path, day_first)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        export(),
        "\ufeff" + export().replace("\n", "\r\n"),
        export().replace(",", ";"),
        export().replace(",", ";").replace('"\n', '";\n').replace("ions\n", "ions;\n"),
        export().replace(",", "\t"),
        "Our chat\n\n" + export() + ",,,,,\n\n" + HEADER,
        export().replace("AuthorID,Author", '"author id", AUTHOR'),
        export().replace('"6"', "6.0"),
        export("17-Jul-18 02:59 PM"),
        export("17-Jul-18 02:59:00\u202fPM"),
        export("07/17/2018 2:59 PM"),
        export("17.07.2018 14:59"),
    ],
    ids=range(12),
)
def test_every_spelling_of_an_export_reads_the_same(read, content):
    assert read(content) == [
        (WHEN, 281029674837082113, "wren", 'thé "messages": [\nmore'),
        (WHEN, 6, "ash", ""),
    ]


def test_without_whole_ids_people_are_told_apart_by_name(read):
    rows = [f"{name};17-Jul-18 02:59 PM;hi;;\n" for name in "aba"]
    old = "Author;Date;Content;Attachments;\n" + "".join(rows)
    rounded = "AuthorID;Author;Date;Content;Attachments\n" + "".join(f"2,8E+17;{r}" for r in rows)
    first, second, third = (author_id for _, author_id, *_ in read(old))
    assert first == third != second and read(rounded) == read(old)


@pytest.mark.parametrize("date", ["07/08/2018 14:59", "7/8/18 14:59"])
def test_an_ambiguous_date_is_named_and_can_be_settled(read, date):
    with pytest.raises(InputError, match=f"line 2: the time '{date}' could have.*--day-first"):
        read(export(date))
    assert [(read(export(date), first)[0][0] - WHEN) / 86_400 for first in (True, False)] == [
        21,
        -9,
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (export() + '"6","ash","2018-07-17T15:00Z","cut sh', "line 6: unexpected end"),
        (export() + "6,ash,2018-07-17T15:00Z,a, b, c, d\n", "line 6: 7 columns"),
        (export() + "6,ash\n", "line 6: 2 columns"),
        (export().encode("latin-1", "replace"), "line 2: not UTF-8"),
        (HEADER + '"\n",' * 300_000, "line 2: a row is longer"),
        (HEADER, "no chat messages"),
    ],
    ids=lambda value: value[:20] if len(value) < 30 else "",
)
def test_a_bad_export_is_refused_with_the_line(read, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read(content)
