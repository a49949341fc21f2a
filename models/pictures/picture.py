"""A picture on a message, and the limits on what is looked at."""

from typing import NamedTuple

from models.why_not import Failure

MAX_MEGABYTES = 50
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_MEGAPIXELS = 80

TOO_MANY_BYTES = Failure("picture_too_large", f"The picture is larger than {MAX_MEGABYTES} MB.")
PICTURE_GONE = Failure("picture_gone", "The picture was removed, or its link has expired.")


class Picture(NamedTuple):
    key: str  # tells it from the message's others, and stays the same when its link is renewed
    url: str = ""
    description: str = ""  # untrusted; empty until the vision model has looked
    in_full: bool = False  # described for an answer, and not only for a reaction
