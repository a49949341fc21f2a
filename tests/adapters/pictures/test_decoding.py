import random

import pytest
from PIL import ExifTags, Image

from adapters.pictures.decoding import FORMATS, LONGEST_SIDE, decode
from models.pictures.picture import MAX_BYTES
from models.why_not import Failure
from tests.drawings import cat, png_that_claims, saved


def is_near(colour, wanted):
    return all(abs(a - b) < 40 for a, b in zip(colour, wanted, strict=True))


@pytest.mark.parametrize("format", FORMATS)
def test_every_common_format_gives_the_same_picture(format):
    picture = decode(saved(cat(), format))
    assert (picture.mode, picture.size) == ("RGB", (512, 512))
    assert is_near(picture.getpixel((256, 170)), (255, 140, 0))


@pytest.mark.parametrize(
    ("mode", "grey", "format"),
    [("L", 128, "JPEG"), ("CMYK", (0, 0, 0, 128), "JPEG"), ("I;16", 32768, "PNG")],
)
def test_unusual_colour_modes_keep_their_brightness(mode, grey, format):
    picture = decode(saved(Image.new(mode, (64, 64), grey), format))
    assert is_near(picture.getpixel((5, 5)), (128, 128, 128))


def test_a_50_megapixel_photo_taken_upright_is_made_small_and_turned():
    photo, exif = Image.new("L", (8160, 6120), 255), Image.Exif()
    photo.paste(0, (0, 0, 2000, 6120))
    exif[ExifTags.Base.Orientation] = 6  # its left edge is the top
    picture = decode(saved(photo, "JPEG", exif=exif))
    assert 512 <= picture.width < picture.height <= LONGEST_SIDE
    assert is_near(picture.getpixel((picture.width - 5, 5)), (0, 0, 0))


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_with_no_background_stands_out_whatever_its_ink(ink):
    drawing = Image.new("LA", (64, 64), (ink, 0))
    drawing.paste((ink, 255), (0, 0, 32, 64))
    picture = decode(saved(drawing))
    assert not is_near(picture.getpixel((5, 5)), picture.getpixel((60, 5)))


def test_a_gif_is_seen_by_its_middle_frame():
    first, *rest = (Image.new("RGB", (64, 64), each) for each in ("black", "red", "white"))
    picture = decode(saved(first, "GIF", save_all=True, append_images=rest))
    assert picture.getpixel((5, 5)) == (255, 0, 0)


@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_a_decompression_bomb_is_refused_by_its_header(side):
    refusal = decode(png_that_claims(side, side))
    assert (refusal.reason, "80 megapixels" in refusal.detail) == ("picture_too_large", True)


def test_too_many_bytes_are_refused():
    assert "50 MB" in decode(bytes(MAX_BYTES + 1)).detail


def test_what_is_no_common_picture_is_refused():
    for data in (b"", b"<svg/>", saved(cat(), "TIFF"), saved(cat(), "EPS"), saved(cat())[:900]):
        assert decode(data).reason == "picture_unreadable"


@pytest.mark.parametrize("format", FORMATS)
def test_damage_anywhere_gives_a_picture_or_a_reason(format):
    rng, whole = random.Random(1), saved(cat().resize((48, 48)), format)
    for _ in range(40):
        data = bytearray(whole)
        data[rng.randrange(min(len(data), 400))] = rng.randrange(256)
        result = decode(bytes(data))
        assert isinstance(result, Failure) or result.mode == "RGB"
