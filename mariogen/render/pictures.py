"""Small operations on pictures. A sprite is composed on a cel, a square with a fixed anchor."""

from PIL import Image

from mariogen.render.sheets import Picture, colour

CEL = 64
ANCHOR_X, ANCHOR_Y = 32, 48  # where a sprite's x and y fall on its cel


def blank(width: int = CEL, height: int = CEL) -> Picture:
    return Image.new("RGBA", (width, height))


def stand(cel: Picture, part: Picture, x: float = 0, y: float = 0) -> Picture:
    """Draw a part with the middle of its bottom edge at an offset from the anchor."""
    cel.paste(part, (ANCHOR_X + round(x) - part.width // 2, ANCHOR_Y + round(y) - part.height), part)
    return cel


def centre(cel: Picture, part: Picture, x: float, y: float) -> Picture:
    return stand(cel, part, x, round(y) + part.height // 2)


def outlined(picture: Picture, letter: str = "k") -> Picture:
    """With a line around it, and so a pixel larger on each side."""
    result = blank(picture.width + 2, picture.height + 2)
    for corner in ((0, 1), (2, 1), (1, 0), (1, 2)):
        result.paste(colour(letter), corner, picture)
    result.paste(picture, (1, 1), picture)
    return result


def trimmed(picture: Picture) -> Picture:
    return picture.crop(picture.getbbox())


def stacked(*parts: Picture) -> Picture:
    result = blank(parts[0].width, sum(part.height for part in parts))
    top = 0
    for part in parts:
        result.paste(part, (0, top))
        top += part.height
    return result


def mirrored(picture: Picture) -> Picture:
    return picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)


def upturned(picture: Picture) -> Picture:
    return picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def resized(picture: Picture, width: float, height: float) -> Picture:
    return picture.resize((round(width), round(height)), Image.Resampling.NEAREST)
