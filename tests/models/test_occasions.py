import pytest

from models.emoji.ranking import rank
from models.reading.occasions import settle_occasion
from models.reading.reading import Reading


@pytest.mark.parametrize(
    ("text", "feeling", "emoji"),
    [
        ("Happy 30th birthday!", "joy", "🎂"),
        ("@otter hbd", "fragment", "🎂"),
        ("ok gn all", "farewell", "🌙"),
        ("such a good night out", "joy", "😊"),
        ("happy birthday to me I guess, nobody came", "sadness", "😢"),
        ("gnome is my desktop", "plain", "👍"),
    ],
)
def test_a_set_phrase_gets_its_own_emoji_unless_the_news_is_bad(text, feeling, emoji):
    assert rank(settle_occasion(Reading({feeling: 1}), text)).candidates[0].emoji == emoji
