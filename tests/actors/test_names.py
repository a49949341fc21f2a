import pytest


def is_answered(world, text, name, **parts):
    world.set(persona={"name": name, "description": "A regular here."} | parts)
    world.post("ana", text)
    world.wait(30)
    return bool(world.chat.sent)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Flux the Cat", "flux, are you up?"),
        ("Crumb🥐", "morning crumb"),
        ("✨ Crumb ✨ (v2)", "morning crumb"),
        ("Dr. Quillon, Keeper of Keys", "ask Quillon"),
        ("Captain *Crumb*", "ahoy crumb"),
        ("Ｃｒｕｍｂ", "hi crumb"),
        ("Crumb.exe", "hi crumb.exe"),
        ("Мурка🐈", "МУРКА, привет"),
        *(
            ("Rin", text)
            for text in (
                "_Rin_ hello",
                "__hello Rin__",
                "*Rin*?",
                "Ｒｉｎ！",
                "hi 𝑅𝑖𝑛",
                "@Rin hello",
                "Rin...are you there",
                "rin.how are you",
                "Rin-chan!",
                "rin what does `x.y` do in main.py?",
                "```x``` Rin, why?",
            )
        ),
        *(("ミク", text) for text in ("ミクちゃん", "初音ミクは？", "ミクー！", "ﾐｸ、おはよう")),
        ("みく", "ねえみくちゃん"),
        ("雪", "雪先生、おはよう"),
        ("小明", "小明你好"),
        ("미쿠", "미쿠야 안녕"),
    ],
)
def test_it_answers_to_its_name_as_people_write_it(world, name, text):
    assert is_answered(world, text, name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("The Captain", "captain, the ship is here"),
        ("Captain Crumb", "aye captain"),
        ("Coding Sensei", "coding is hard, sensei"),
        ("Hope the Healer", "hope it works"),
        ("Lord of Bones", "oh lord, my bones"),
        ("Doctor Who", "who is there"),
        ("Pixel Goblin", "one pixel off"),
        ("Flux the Cat", "clean the flux off, said my cat"),
        *(
            ("Rin", text)
            for text in (
                "```py\nprint(Rin)\n```",
                "run `rin --help`",
                "see rin.png",
                "RIN.PNG",
                "rin-v2.tar.gz",
                "my_rin and rin_bot",
                "/home/rin",
                r"C:\Users\rin",
                "rin@example.org",
                "www.rin.example",
                "example.org/?q=rin",
                "try #rin",
                "<:rin:123>",
            )
        ),
        *(("ミク", text) for text in ("ミクロの世界", "ケミクス", "ミク.png")),
        ("みく", "おみくじを引いた"),
        ("雪", "大雪だった"),
    ],
)
def test_other_uses_of_the_word_get_silence(world, name, text):
    assert not is_answered(world, text, name)


def test_a_word_that_the_description_uses_as_a_name_counts(world):
    assert is_answered(world, "odile?", "Odile Marsh", description="Odile keeps bees.")


@pytest.mark.parametrize(
    ("text", "answered"), [("hi floof", True), ("hi flux", False), ("hi miku", False)]
)
def test_admins_add_and_remove_names(world, text, answered):
    names = {"other_names": "Floof", "ignored_names": "FLUX, miku"}
    assert is_answered(world, text, "Flux the Cat", **names) == answered


def test_with_every_name_removed_no_text_calls_it(world):
    assert not is_answered(world, "hi, Miku!", "Miku", ignored_names="Miku")


def test_other_names_outlast_a_change_of_name_and_text(world):
    world.set(persona={"other_names": "Floof"})
    assert is_answered(world, "hi floof", "Rin")
