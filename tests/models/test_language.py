import pytest

from models.reading.language import foreign_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Miku, ¿cuál es tu canción favorita?", "Spanish"),
        ("Miku wie geht es dir heute", "German"),
        ("tu aimes quel genre de musique Miku", "French"),
        ("Мику, как дела?", "Russian"),
        ("好きな食べ物は何ですか", "Japanese"),
        ("hi Miku!", ""),
        ("lol ok gg wp", ""),
        ("Miku pizza or pasta", ""),
        ("how do you say buenos días in Italian?", ""),
        ("🎉🎉", ""),
    ],
)
def test_a_language_is_named_only_where_it_is_clearly_not_english(text, language):
    assert foreign_language(text) == language
