from itertools import combinations

import numpy as np
import pytest
from render.staging import COLUMN, ROW, X, Y, difference, level, sprite, staged

from mariogen.records import FACING_LEFT, FLASHING, MARK_FRAMES, Look, Pose, Tile
from mariogen.render import SKINS, draw
from mariogen.render.marks import SIGNS
from mariogen.render.pictures import parse
from mariogen.render.sprites import HEROES
from mariogen.render.terrain import UNDRAWN
from mariogen.vocabulary import BLOCKS, ENEMIES, ITEMS, Stage

MARKS = [
    *((look, Pose.MARK) for look in SIGNS),
    *((Look[enemy.name], pose) for enemy in ENEMIES for pose in (Pose.STOMPED, Pose.BURNT, Pose.KNOCKED)),
    *((Look(item), Pose.EATEN) for item in ITEMS),
    *((Look(block), Pose.BUMPED) for block in BLOCKS),
    (Look.BRICK, Pose.BROKEN),
]
FIGURES = [(look, Pose.STILL) for look in Look if look not in SIGNS]
SPOT = np.s_[:, Y // 2 - 24 : Y // 2 + 8, X // 2 - 16 : X // 2 + 16]
PLAINLY = 12  # pixels at half size

every_stage = pytest.mark.parametrize("stage", [stage for stage in Stage if stage])
every_skin = pytest.mark.parametrize("skin", SKINS)


def close_ups(sprites, stage=Stage.FIELD, skin="default"):
    """The empty spot at half size, and then each sprite on it."""
    scenes = staged([[], *([member] for member in sprites)], stage)
    frames = draw(scenes, 0, len(sprites) + 1, half=True, skin=skin)[SPOT]
    return frames[0], frames[1:]


def lookalikes(names, pictures):
    pairs = combinations(zip(names, pictures, strict=True), 2)
    return [(name, other) for (name, one), (other, two) in pairs if difference(one, two).sum() < PLAINLY]


@pytest.mark.parametrize("look", Look)
def test_every_look_shows_in_every_pose(look):
    sprites = [sprite(look, pose, age) for pose in Pose for age in (0, 5, 255)]
    empty, pictures = close_ups(sprites)
    assert difference(pictures, empty).sum(axis=(1, 2)).min() >= PLAINLY


@every_stage
@every_skin
def test_kinds_and_marks_differ_at_half_size(stage, skin):
    kinds = FIGURES + MARKS
    empty, pictures = close_ups([sprite(*kind, age=6) for kind in kinds], stage, skin)
    assert lookalikes([None, *kinds], [empty, *pictures]) == []


@every_stage
@every_skin
def test_tiles_differ_at_half_size(stage, skin):
    tiles = [Tile.EMPTY, *(tile for tile in Tile if tile not in UNDRAWN)]
    changes = [(frame, COLUMN, ROW - 2, tile) for frame, tile in enumerate(tiles)]
    scenes = staged([[]] * len(tiles), stage, level(), changes=changes)
    assert lookalikes(tiles, draw(scenes, 0, len(tiles), half=True, skin=skin)[SPOT]) == []


@every_skin
def test_stages_differ_in_most_pixels(skin):
    frames = [draw(staged([[]], stage), 0, 1, half=True, skin=skin).astype(int) for stage in Stage if stage]
    assert all((np.abs(one - other).max(axis=-1) > 8).mean() > 0.7 for one, other in combinations(frames, 2))


@every_stage
@pytest.mark.parametrize(("look", "pose"), MARKS)
def test_a_mark_shows_throughout_and_shows_its_age(look, pose, stage):
    empty, pictures = close_ups([sprite(look, pose, age) for age in range(MARK_FRAMES)], stage)
    assert difference(pictures, empty).sum(axis=(1, 2)).min() >= 2 * PLAINLY
    assert lookalikes(["new", "middling", "old"], pictures[[0, MARK_FRAMES // 2, -1]]) == []


@pytest.mark.parametrize("look", HEROES)
def test_a_flashing_hero_is_whole_in_every_frame(look):
    empty, plain = close_ups([sprite(look, Pose.MOVING, age) for age in range(16)])
    _, flashing = close_ups([sprite(look, Pose.MOVING, age, FLASHING) for age in range(16)])
    hero, changed = difference(plain, empty), difference(flashing, plain)
    assert changed.sum(axis=(1, 2)).min() >= PLAINLY
    assert (hero & ~changed).sum(axis=(1, 2)).min() > hero[0].sum() * 0.6


@pytest.mark.parametrize(
    "look", [*HEROES, *(Look[enemy.name] for enemy in ENEMIES), Look.GREEN_SHELL, Look.FIREBALL]
)
def test_what_moves_is_animated_and_turns_round(look):
    casts = [[sprite(look, Pose.MOVING, age, flags)] for age, flags in ((0, 0), (4, 0), (0, FACING_LEFT))]
    first, later, turned = draw(staged(casts), 0, 3)
    assert difference(first, later).any()
    assert difference(first, turned).any()


def test_grids_stand_side_by_side_under_their_names():
    assert dict(parse("# a comment\n\none two\nab  c\nde  f\n")) == {"one": ["ab", "de"], "two": ["c", "f"]}


@pytest.mark.parametrize("sheet", ["one two\nab c\nde", "one\nab\nc"])
def test_a_ragged_grid_is_named(sheet):
    with pytest.raises(ValueError, match="one"):
        dict(parse(sheet))
