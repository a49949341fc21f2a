"""The hint for a message that is about a picture."""

from models.chat.messages import ChatMessage
from models.chat.pictures import descriptions
from models.pictures.people import asks_who, shows_person
from models.replies.hints import Hint

# The others are about the words, and hold whatever the picture shows.
_GIVE_WAY = (Hint.NONE, Hint.FACT, Hint.CANNOT_KNOW, Hint.CANNOT_SEE, Hint.FROM_CHAT)


def hint_with_picture(hint: Hint, asking: ChatMessage) -> Hint:
    """For a guild that has pictures on, once they have been looked at."""
    subject = asking if asking.pictures else asking.quoted
    if subject is None or not subject.pictures:
        return hint
    seen = descriptions(subject)
    if shows_person(seen) and asks_who(asking.text):
        return Hint.NAMES_NOBODY
    if seen:
        return Hint.PICTURE if hint in _GIVE_WAY else hint
    return Hint.CANNOT_SEE if hint in (*_GIVE_WAY, Hint.ADVICE) else hint
