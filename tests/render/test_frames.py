import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from render.staging import COLUMN, ROW, X, Y, jumble, level, sprite, staged

from mariogen.errors import InputError
from mariogen.records import BEHIND_TILES, CROP, TILE, Look, Pose, Tile
from mariogen.render import SKINS, draw
from mariogen.vocabulary import Stage

STAGES = [stage for stage in Stage if stage]
both_sizes = pytest.mark.parametrize("half", [False, True])


@pytest.mark.parametrize(("half", "size"), [(False, (240, 320)), (True, (120, 160))])
@pytest.mark.parametrize(("begin", "end", "step"), [(0, 40, 1), (3, 20, 4), (5, 5, 1)])
def test_frames_are_contiguous_rgb(half, size, begin, end, step):
    frames = draw(jumble(), begin, end, step, half=half)
    assert frames.shape == (len(range(begin, end, step)), *size, 3)
    assert frames.dtype == np.uint8
    assert frames.flags.c_contiguous


@both_sizes
@pytest.mark.parametrize("stage", STAGES)
def test_a_frame_is_the_same_in_any_range(stage, half):
    scenes = jumble(stage)
    whole = draw(scenes, 0, 40, half=half)
    assert np.array_equal(draw(scenes, 7, 33, 4, half=half), whole[7:33:4])
    for frame in range(40):
        assert np.array_equal(draw(scenes, frame, frame + 1, half=half)[0], whole[frame])


def test_a_stretch_renumbered_from_zero_looks_the_same():
    scenes = jumble()
    changes = scenes.changes.copy()
    changes["frame"] = np.maximum(changes["frame"] - 13, 0)
    sprites = scenes.sprites[scenes.frames["sprites"][:13].sum() :]
    stretch = scenes._replace(frames=scenes.frames[13:], sprites=sprites, changes=changes)
    assert np.array_equal(draw(stretch, 0, 27), draw(scenes, 13, 40))


@pytest.mark.parametrize("stage", STAGES)
def test_half_size_is_the_mean_of_four_pixels(stage):
    scenes = jumble(stage)
    mean = draw(scenes, 0, 40).reshape(40, 120, 2, 160, 2, 3).mean(axis=(2, 4))
    error = np.abs(mean - draw(scenes, 0, 40, half=True))
    assert error.mean(axis=(1, 2, 3)).max() < 0.5
    assert (error > 16).mean() < 0.003


@both_sizes
def test_a_tile_changes_from_its_frame_on(half):
    history = [Tile.EMPTY, Tile.COIN_BLOCK, Tile.COIN_BLOCK, Tile.BUMPING, Tile.USED_BLOCK]
    changes = [(frame, COLUMN, ROW, history[frame]) for frame in (1, 3, 4)]
    frames = draw(staged([[]] * 5, changes=changes), 0, 5, half=half)
    for frame, tile in zip(frames, history, strict=True):
        tiles = level()
        tiles[ROW, COLUMN] = tile
        assert np.array_equal(frame, draw(staged([[]], tiles=tiles), 0, 1, half=half)[0])


@pytest.mark.parametrize("camera", [0, 5, 16, 31])
def test_a_block_and_its_sprite_fall_on_the_same_pixels(camera):
    casts = [[sprite(Look.BRICK, x=X - camera)], []]
    scenes = staged(casts, cameras=[camera] * 2, changes=[(1, COLUMN, ROW, Tile.BRICK)])
    as_sprite, as_tile = draw(scenes, 0, 2)
    assert np.array_equal(as_sprite, as_tile)


@pytest.mark.parametrize(
    ("tile", "hidden"), [(Tile.BRICK, True), (Tile.HILL_SIDE, False), (Tile.COIN, False)]
)
def test_a_sprite_behind_tiles_is_still_in_front_of_hills_and_coins(tile, hidden):
    tiles = level()
    tiles[ROW, COLUMN] = tile
    casts = [[], [sprite(Look.MUSHROOM)], [sprite(Look.MUSHROOM, flags=BEHIND_TILES)]]
    empty, in_front, sheltered = draw(staged(casts, tiles=tiles), 0, 3)
    assert np.array_equal(sheltered, empty if hidden else in_front)


def test_a_hill_goes_on_behind_a_coin():
    tiles = level()
    tiles[ROW - 1, 5:15], tiles[ROW, 5:15] = Tile.HILL_TOP, Tile.HILL_SIDE
    scenes = staged([[sprite(Look.COIN)], []], tiles=tiles, changes=[(1, COLUMN, ROW, Tile.COIN)])
    as_sprite, as_tile = draw(scenes, 0, 2)
    assert np.array_equal(as_sprite, as_tile)


def test_later_sprites_cover_earlier_ones():
    block, brick = sprite(Look.COIN_BLOCK), sprite(Look.BRICK)
    alone, covering = draw(staged([[brick], [block, brick]]), 0, 2)
    assert np.array_equal(alone, covering)


@pytest.mark.parametrize("skin", SKINS[1:])
@pytest.mark.parametrize("stage", STAGES)
def test_a_skin_recolours_the_scenery_but_not_what_questions_name(stage, skin):
    scenes = staged([[sprite(Look.BRICK), sprite(Look.RED_SHELL, Pose.MOVING)]], stage)
    plain, skinned = draw(scenes, 0, 1)[0], draw(scenes, 0, 1, skin=skin)[0]
    things = np.s_[ROW * TILE - CROP : Y, COLUMN * TILE : (COLUMN + 1) * TILE]
    assert np.array_equal(plain[things], skinned[things])
    for part in (np.s_[:Y], np.s_[Y:]):
        assert np.abs(plain[part].astype(int) - skinned[part]).max(axis=-1).mean() > 15


@pytest.mark.parametrize(
    ("arguments", "skin", "cause"),
    [
        ((-1, 5), "default", "-1 to 5"),
        ((0, 41), "default", "40"),
        ((9, 3), "default", "9 to 3"),
        ((0, 5, 0), "default", "step"),
        ((0, 5), "plaid", "plaid"),
    ],
)
def test_bad_input_is_named(arguments, skin, cause):
    with pytest.raises(InputError, match=cause):
        draw(jumble(), *arguments, skin=skin)


def test_threads_draw_what_one_would():
    def clip(begin):
        return draw(scenes, begin, begin + 20, half=begin % 2 == 1, skin=SKINS[-1])

    scenes = jumble(Stage.CAVE, 60)
    with ThreadPoolExecutor(4) as pool:
        clips = list(pool.map(clip, range(0, 40, 5)))
    assert all(np.array_equal(drawn, clip(5 * index)) for index, drawn in enumerate(clips))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_drawing_leaves_the_process_as_it_was_and_survives_a_fork():
    script = """
import os, pathlib, re, numpy

def caught():
    return re.search("SigCgt.*", pathlib.Path("/proc/self/status").read_text())[0]

before = caught()
from mariogen.render import legend
picture = legend()
assert caught() == before and "SDL_VIDEODRIVER" not in os.environ
if os.fork() == 0:
    os._exit(legend() != picture)
assert os.wait()[1] == 0
"""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("SDL", "PYGAME"))
    }
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
    result = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
