"""Pictures for the tests, drawn here so that none is anyone else's."""

import io
import struct
import zlib

from PIL import Image, ImageDraw


def saved(picture, format="PNG", **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def cat():
    picture = Image.new("RGB", (512, 512), "white")
    draw = ImageDraw.Draw(picture)
    for side in (-1, 1):
        ear = [(256 + side * x, y) for x, y in ((160, 220), (150, 40), (30, 140))]
        draw.polygon(ear, fill="darkorange", outline="black", width=4)
    draw.ellipse((80, 115, 432, 420), fill="darkorange", outline="black", width=4)
    for side in (-1, 1):
        x = 256 + side * 72
        draw.ellipse((x - 34, 205, x + 34, 265), fill="yellowgreen", outline="black", width=3)
        draw.ellipse((x - 7, 208, x + 7, 262), fill="black")
        draw.arc((256 + side * 25 - 25, 300, 256 + side * 25 + 25, 345), 0, 180, "black", 4)
        for tilt in (-30, 0, 30):
            draw.line((256 + side * 70, 315 + tilt // 3, 256 + side * 235, 315 + tilt), "black", 3)
    draw.polygon([(236, 290), (276, 290), (256, 318)], fill="pink", outline="black")
    return picture


def sign(words):
    picture = Image.new("RGB", (600, 300), "white")
    ImageDraw.Draw(picture).text((300, 150), words, "black", anchor="mm", font_size=64)
    return picture


def png_that_claims(width, height):
    """A few bytes that would unpack to that many pixels."""
    data = bytearray(saved(Image.new("1", (1, 1))))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)
