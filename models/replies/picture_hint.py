"""The hint for a message that is about a picture or another attachment."""

from models.chat.messages import UNSEEN, ChatMessage
from models.chat.pictures import descriptions
from models.pictures.people import asks_who, shows_person
from models.replies.hints import Hint

# The others are about the words, and hold whatever the picture shows.
_GIVE_WAY = (Hint.NONE, Hint.FACT, Hint.CANNOT_KNOW, Hint.CANNOT_SEE, Hint.FROM_CHAT)


def hint_with_attachments(hint: Hint, asking: ChatMessage, has_looked: bool) -> Hint:
    attached = f"{asking.extras} {asking.quoted.shown if asking.quoted else ''}".strip()
    if hint is Hint.CANNOT_SEE and attached and UNSEEN not in attached:
        hint = Hint.NONE  # "what's this?" about a link or a forward
    subject = asking if asking.pictures else asking.quoted
    if not (has_looked and subject and subject.pictures):
        return hint
    seen = descriptions(subject)
    if shows_person(seen) and asks_who(asking.text):
        return Hint.NAMES_NOBODY
    if seen:
        return Hint.PICTURE if hint in _GIVE_WAY else hint
    return Hint.CANNOT_SEE if hint in (*_GIVE_WAY, Hint.ADVICE) else hint
