"""Frames laid out on a page, with their times."""

from collections.abc import Sequence
from math import ceil

from PIL import Image, ImageDraw, ImageFont

from mariogen.errors import InputError
from mariogen.records import Array

PAPER, INK = "#1b1528", "#f4f0ff"
GAP = 4
CAPTION = 18  # its height


def contact_sheet(frames: Array, times: Sequence[float], columns: int = 4) -> Image.Image:
    """The frames in reading order. Each has its time in seconds above it, where it hides nothing."""
    if len(frames) != len(times) or not len(frames) or columns < 1:
        raise InputError(
            "A contact sheet needs at least one frame, one time for each, and at least one column."
        )
    columns = min(columns, len(frames))
    width, height = frames[0].shape[1] + GAP, frames[0].shape[0] + CAPTION + GAP
    sheet = Image.new("RGB", (columns * width + GAP, ceil(len(frames) / columns) * height), PAPER)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for index, (frame, time) in enumerate(zip(frames, times, strict=True)):
        left, top = GAP + index % columns * width, index // columns * height
        pen.text((left, top + CAPTION // 2), f"{time:.2f} s", INK, font, anchor="lm")
        sheet.paste(Image.fromarray(frame), (left, top + CAPTION))
    return sheet
