"""From an untrusted file to the pixels that a person would see. For the vision process only."""

import io
import warnings

from PIL import Image, ImageOps

from models.pictures.picture import MAX_BYTES, MAX_MEGAPIXELS, TOO_MANY_BYTES
from models.why_not import Failure

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
LONGEST_SIDE = 1024
_SHORTEST_SIDE = 32
# Each frame is drawn over those before it, so reaching one costs them all.
_MAX_PIXELS_TO_SEEK = 20_000_000
_MAX_FRAMES_TO_SEEK = 100

_TOO_MANY_PIXELS = Failure(
    "picture_too_large", f"The picture has more than {MAX_MEGAPIXELS} megapixels."
)
_UNREADABLE = Failure(
    "picture_unreadable", f"The picture is damaged, or is none of these: {', '.join(FORMATS)}."
)


def decode(data: bytes) -> Image.Image | Failure:
    """An upright RGB picture that is no larger than a vision model needs."""
    if len(data) > MAX_BYTES:
        return TOO_MANY_BYTES
    try:
        with warnings.catch_warnings(action="ignore"):
            # A later frame of a GIF may be larger than its header says.
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            picture = Image.open(io.BytesIO(data), formats=FORMATS)
            if picture.width * picture.height > MAX_MEGAPIXELS * 1_000_000:
                return _TOO_MANY_PIXELS
            if picture.format == "GIF":
                _seek_middle(picture)
            return _as_seen(picture)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        return _TOO_MANY_PIXELS
    except Exception:  # Pillow's decoders raise errors of many kinds over a damaged file
        return _UNREADABLE


def _seek_middle(gif: Image.Image) -> None:
    """Many animations fade in, so their first frame shows nothing."""
    frames_left = min(getattr(gif, "n_frames", 1) // 2, _MAX_FRAMES_TO_SEEK)
    pixels = gif.width * gif.height
    while frames_left and pixels < _MAX_PIXELS_TO_SEEK:
        gif.seek(gif.tell() + 1)
        frames_left, pixels = frames_left - 1, pixels + gif.width * gif.height


def _as_seen(picture: Image.Image) -> Image.Image:
    picture.draft("RGB", (LONGEST_SIDE // 2, LONGEST_SIDE // 2))  # a JPEG decodes at a fraction
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        picture = picture.point(lambda value: value / 256)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    if picture.mode != mode:
        picture = picture.convert(mode)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # Grey shows both black and white drawings that have no background of their own.
    size = max(picture.width, _SHORTEST_SIDE), max(picture.height, _SHORTEST_SIDE)
    canvas = Image.new("RGB", size, "silver")
    canvas.paste(picture, mask=picture if mode == "RGBA" else None)
    return canvas
