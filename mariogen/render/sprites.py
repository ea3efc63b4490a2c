"""The hero, creatures and things as they look while nothing happens to them."""

from functools import cache
from typing import NamedTuple

from mariogen.records import Look, Pose
from mariogen.render.pictures import Picture, art, blank, mirrored, outlined, stacked, stand, trimmed


class Figure(NamedTuple):
    frames: tuple[str, ...]
    swap: str | None = None
    wings: int | None = None  # how far above its feet they end


def _pair(name: str) -> tuple[str, str]:
    return f"{name}_0", f"{name}_1"


FIGURES = {
    Look.GOOMBA: Figure(_pair("blob")),
    Look.PARA_GOOMBA: Figure(_pair("blob"), wings=5),
    Look.GREEN_KOOPA: Figure(_pair("turtle")),
    Look.GREEN_PARA_KOOPA: Figure(_pair("turtle"), wings=7),
    Look.RED_KOOPA: Figure(_pair("turtle"), "red"),
    Look.RED_PARA_KOOPA: Figure(_pair("turtle"), "red", wings=7),
    Look.SPIKY: Figure(_pair("beetle")),
    Look.PARA_SPIKY: Figure(_pair("beetle"), wings=5),
    Look.PLANT: Figure(_pair("plant")),
    Look.BULLET: Figure(_pair("rocket")),
    Look.COIN: Figure(_pair("coin")),
    Look.MUSHROOM: Figure(("mushroom",)),
    Look.FIRE_FLOWER: Figure(_pair("flower")),
    Look.GREEN_SHELL: Figure(_pair("shell")),
    Look.RED_SHELL: Figure(_pair("shell"), "red"),
    Look.FIREBALL: Figure(_pair("fireball")),
}
BLOCKS = (Look.BRICK, Look.COIN_BLOCK, Look.MUSHROOM_BLOCK, Look.FIRE_FLOWER_BLOCK)

# Each form's build and swap.
HEROES = {Look.SMALL_HERO: ("short", None), Look.SUPER_HERO: ("tall", None), Look.FIRE_HERO: ("tall", "fire")}

# The torso and legs of each pose, one pair for each beat of its cycle.
_STRIDE, _PASS = ("swing", "stride"), ("rest", "pass")
GAITS = {
    Pose.STILL: [("rest", "stand")],
    Pose.MOVING: [_STRIDE, _STRIDE, _PASS, _PASS],
    Pose.RUNNING: [_STRIDE, _PASS],
    Pose.AIRBORNE: [("raised", "leap")],
    Pose.SKIDDING: [("spread", "stride")],
    Pose.CARRYING: [("reach", "stride"), ("reach", "pass")],
    Pose.SHOOTING: [("reach", "stride")],
    Pose.KICKING: [("swing", "kick")],
    Pose.DYING: [("spread", "stride"), ("spread", "stand")],
}


def figure(look: Look, pose: Pose = Pose.STILL, beat: int = 0) -> Picture:
    """Outlined and facing right, with its feet on the bottom edge."""
    if look in HEROES:
        gait = GAITS.get(pose, GAITS[Pose.STILL])
        return _hero(look, "head_dazed" if pose == Pose.DYING else "head", *gait[beat % len(gait)])
    if look in BLOCKS:
        return art(look.name.lower())
    return _creature(look, 0 if pose == Pose.STILL else beat // 2 % len(FIGURES[look].frames))


def body(look: Look, frame: int = 0) -> Picture:
    """A figure's bare grid, with no wings and no outline."""
    return art(FIGURES[look].frames[frame], FIGURES[look].swap)


def winged(picture: Picture, height: int | None, frame: int = 0) -> Picture:
    """With a wing behind each side, unless `height` is None."""
    if height is None:
        return picture
    cel, wing = blank(), outlined(art(f"wing_{frame}"))
    reach = picture.width // 2 + 2
    stand(cel, wing, -reach, -height)
    stand(cel, mirrored(wing), reach - 1, -height)
    return trimmed(stand(cel, picture))


@cache
def _creature(look: Look, frame: int) -> Picture:
    return winged(outlined(body(look, frame)), FIGURES[look].wings, frame)


@cache
def _hero(look: Look, head: str, torso: str, legs: str) -> Picture:
    build, swap = HEROES[look]
    return outlined(stacked(art(head, swap), art(f"{build}_{torso}", swap), art(f"{build}_{legs}", swap)))
