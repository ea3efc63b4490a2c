"""Pages for people and models to read: the legend of all that a question can name, and contact sheets."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mariogen.arrays import Pixels
from mariogen.errors import InputError
from mariogen.records import BEHIND_TILES, CROP, FLASHING, ROWS, SPRITE, TILE, WIDTH, Look, Pose, Scenes, Tile
from mariogen.render.frames import draw
from mariogen.render.sprites import HEROES
from mariogen.render.videos import png
from mariogen.vocabulary import BLOCKS, ENEMIES, ITEMS, Form, Stage

PAGE_WIDTH, MARGIN, GAP, HEADING, LABEL = 1240, 24, 16, 36, 40
ZOOM = 2
AGES = (0, 6, 13)
FLOOR_ROW = 13
FLOOR = FLOOR_ROW * TILE - CROP

LETTERS = {
    ".": Tile.EMPTY,
    "=": Tile.HILL_TOP,
    ":": Tile.HILL_SIDE,
    "#": Tile.STAIRS,
    "u": Tile.USED_BLOCK,
    "b": Tile.BRICK,
    "c": Tile.COIN_BLOCK,
    "[": Tile.PIPE_LEFT,
    "]": Tile.PIPE_RIGHT,
    "T": Tile.CANNON,
    "I": Tile.CANNON_BASE,
}
# Rows of tiles above the ground, and how many tiles up something stands there.
PLACES = {
    "ground": ("....", 0),
    "hill": (".===. .:::.", 2),
    "stairs": ("..#.. .###.", 2),
    "pipe": (".[]. .[].", 2),
    "cannon": (".T. .I.", 2),
    "block": (".bcb. .....", 2),
    "air": ("....", 2),
}
LANDSCAPE = """
    .......bcb..........
    .====...............
    .::::..........#....
    .::::......[].##..T.
    .::::......[]###..I.
"""
SIGNS = {
    "jump": (Look.JUMP_DUST, Pose.MARK),
    "shoot": (Look.SHOT_FLASH, Pose.MARK),
    "kick": (Look.KICK_STAR, Pose.MARK),
    "throw": (Look.THROW_SWOOSH, Pose.MARK),
    "hold": (Look.HOLD_RING, Pose.MARK),
    "hurt": (Look.HURT_BURST, Pose.MARK),
    "eat": (Look.MUSHROOM, Pose.EATEN),
    "hit": (Look.COIN_BLOCK, Pose.BUMPED),
    "break": (Look.BRICK, Pose.BROKEN),
    "pit": (Look.PIT_SPLASH, Pose.MARK),
}
KILLS = {"stomp": Pose.STOMPED, "fireball": Pose.BURNT, "shell": Pose.KNOCKED}

PAPER, INK = "#1b1528", "#f4f0ff"
FRAME_GAP = 4
CAPTION = 18  # the height of a frame's time


class Actor(NamedTuple):
    look: int
    pose: Pose = Pose.STILL
    age: int = 0
    lift: int = 0
    flags: int = 0


Section = dict[str, Image.Image]


def legend(names: Mapping[str, str] | None = None) -> Image.Image:
    """`names` gives the labels of tokens. Any other token is shown with spaces for its underscores."""
    page = Image.new("RGB", (PAGE_WIDTH, 4 * PAGE_WIDTH), PAPER)
    pen, top = ImageDraw.Draw(page), MARGIN
    for title, section in _sections().items():
        pen.text((MARGIN, top), title, "#ffc825", ImageFont.load_default(22))
        top += HEADING
        for row in _rows(section):
            left = MARGIN
            for token, picture in row.items():
                page.paste(picture, (left, top))
                label = (names or {}).get(token, token.replace("_", " "))
                middle, below = left + picture.width // 2, top + picture.height + 4
                _label(pen, label, middle, below, picture.width + GAP // 2)
                left += picture.width + GAP
            top += max(picture.height for picture in row.values()) + LABEL
    return page.crop((0, 0, PAGE_WIDTH, top))


def _sections() -> dict[str, Section]:
    things = [*(Look[item.name] for item in ITEMS), Look.GREEN_SHELL, Look.RED_SHELL, Look.FIREBALL]
    victims = (Look.GOOMBA, Look.GREEN_PARA_KOOPA, Look.RED_KOOPA)
    return {
        "The player's forms, items, shells and fireballs": {
            **{form: _view([Actor(look)]) for form, look in zip(Form.tokens(), HEROES, strict=True)},
            **{look.name.lower(): _view([Actor(look)]) for look in things},
        },
        "Enemies": {enemy.token: _view([Actor(Look[enemy.name])]) for enemy in ENEMIES},
        "Blocks": {
            **{block.token: _view([Actor(Look[block.name], lift=TILE)]) for block in BLOCKS},
            "used_block": _view([], ".u. ..."),
        },
        "Places": {
            place: _view([Actor(Look.SMALL_HERO, lift=height * TILE)], plan, height=64)
            for place, (plan, height) in PLACES.items()
        },
        "Means of a kill": {
            means: _view([Actor(victim, pose, AGES[1]) for victim in victims], "." * 9, height=56)
            for means, pose in KILLS.items()
        },
        "Events, with each mark as it ages": {
            **{
                event: _view([Actor(look, pose, age, _lift(event)) for age in AGES], "." * 7)
                for event, (look, pose) in SIGNS.items()
            },
            "die": _view([Actor(Look.SMALL_HERO, Pose.DYING, lift=12)]),
            "just_hurt": _view([Actor(Look.SMALL_HERO, flags=FLASHING)]),
            "appear": _view([Actor(Look.PLANT, lift=6, flags=BEHIND_TILES)], ".[]."),
        },
        "Stages": {stage.token: _frame(stage, [], LANDSCAPE) for stage in Stage if stage},
    }


def _lift(event: str) -> int:
    return 0 if event in ("jump", "eat", "pit") else 8


def _view(actors: Sequence[Actor], plan: str = "...", height: int = 48) -> Image.Image:
    """A close-up of the field, as wide as the plan."""
    width = len(plan.split()[0]) * TILE
    close_up = _frame(Stage.FIELD, actors, plan).crop((0, FLOOR + 8 - height, width, FLOOR + 8))
    return close_up.resize((width * ZOOM, height * ZOOM), Image.Resampling.NEAREST)


def _frame(stage: Stage, actors: Sequence[Actor], plan: str) -> Image.Image:
    """The plan's rows of tiles on level ground, with the actors spread evenly over them."""
    rows = [[LETTERS[letter] for letter in row] for row in plan.split()]
    tiles = np.zeros((ROWS, WIDTH // TILE), np.uint8)
    tiles[FLOOR_ROW:] = Tile.GROUND
    tiles[FLOOR_ROW - len(rows) : FLOOR_ROW, : len(rows[0])] = rows
    spacing = len(rows[0]) * TILE // max(len(actors), 1)
    sprites = [
        (0, look, pose, age, flags, spacing * index + spacing // 2, FLOOR - lift)
        for index, (look, pose, age, lift, flags) in enumerate(actors)
    ]
    return Image.fromarray(draw(Scenes.still(stage, tiles, np.array(sprites, SPRITE)), 0, 1)[0])


def _rows(section: Section) -> Iterator[Section]:
    row: Section = {}
    for token, picture in section.items():
        if sum(other.width + GAP for other in row.values()) + picture.width > PAGE_WIDTH - 2 * MARGIN:
            yield row
            row = {}
        row[token] = picture
    yield row


def _label(pen: ImageDraw.ImageDraw, text: str, x: int, y: int, width: int) -> None:
    font, lines = ImageFont.load_default(14), [""]
    for word in text.split():
        if lines[-1] and font.getlength(f"{lines[-1]} {word}") > width:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".strip()
    pen.multiline_text((x, y), "\n".join(lines), INK, font, anchor="ma", spacing=1, align="center")


def labelled_pictures(names: Mapping[str, str]) -> dict[str, list[dict[str, Any]]]:
    """The legend in pieces, for web pages: by section, each picture's name, size and PNG in base64."""
    return {
        title: [{"name": names.get(token, token.replace("_", " "))} | each for token, each in section.items()]
        for title, section in _encoded().items()
    }


@cache
def _encoded() -> dict[str, dict[str, dict[str, Any]]]:
    return {
        title: {token: {"size": it.size, "png": b64encode(png(it)).decode()} for token, it in section.items()}
        for title, section in _sections().items()
    }


def contact_sheet(frames: Pixels, times: Sequence[float], columns: int = 4) -> Image.Image:
    """The frames in reading order. Each has its time in seconds above it, where it hides nothing."""
    if len(frames) != len(times) or not len(frames) or columns < 1:
        raise InputError(
            "A contact sheet needs at least one frame, one time for each, and at least one column."
        )
    columns = min(columns, len(frames))
    width, height = frames[0].shape[1] + FRAME_GAP, frames[0].shape[0] + CAPTION + FRAME_GAP
    sheet = Image.new("RGB", (columns * width + FRAME_GAP, ceil(len(frames) / columns) * height), PAPER)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for index, (frame, time) in enumerate(zip(frames, times, strict=True)):
        left, top = FRAME_GAP + index % columns * width, index // columns * height
        pen.text((left, top + CAPTION // 2), f"{time:.2f} s", INK, font, anchor="lm")
        sheet.paste(Image.fromarray(frame), (left, top + CAPTION))
    return sheet
