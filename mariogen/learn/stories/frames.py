"""The visual stream of a scene: three frames a second, each with its picture and its characters."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.annotations import BEHAVIOURS, HERO_NAME
from mariogen.dataset import Dataset
from mariogen.learn.batches import Videos
from mariogen.learn.encoder import SALIENT, STEP
from mariogen.learn.examples import Clip
from mariogen.learn.stories.choices import Encode
from mariogen.records import HEIGHT, WIDTH, Array
from mariogen.vocabulary import ENEMIES, Form

PERIOD = 2 * STEP
TILE_FRAMES = 144  # scenes overlap, so an episode is encoded once, in tiles of this length
FINDS, CAST = 4, 6  # how many of the encoder's finds, and of the characters, are kept of a frame
TRAITS = {
    "name": [*(enemy.token for enemy in ENEMIES), HERO_NAME],
    "behaviour": BEHAVIOURS,
    "form": Form.tokens(),
}
BOX = {"min_x": WIDTH, "min_y": HEIGHT, "max_x": WIDTH, "max_y": HEIGHT}
CHARACTER_CHANNELS = sum(map(len, TRAITS.values())) + len(BOX)


def pictures(data: Dataset, scenes: list[Clip], encode: Encode) -> list[Array]:
    """Each scene as uint8 [frames, FINDS + 1, channels]: the strongest finds, and the view of the whole."""
    episodes = data.episodes().to_pydict()
    lengths = dict(zip(episodes["episode"], episodes["frames"], strict=True))
    tiles = {scene: _tiles(scene, lengths[scene.episode]) for scene in scenes}
    videos = encode(sorted({tile for each in tiles.values() for tile in each}))
    return [_picture(scene, tiles[scene], videos) for scene in scenes]


def characters(data: Dataset, scene: Clip) -> Array:
    """uint8 [frames, CAST, CHARACTER_CHANNELS]. Of a crowd, those in front are kept."""
    shown = _shown(scene)
    table = data.characters(scene.episode, shown[0], shown[-1] + 1, PERIOD)
    traits = [255 * _one_hot(table[trait], tokens) for trait, tokens in TRAITS.items()]
    box = [np.asarray(table[side]) * (255 / size) for side, size in BOX.items()]
    frame = np.searchsorted(shown, table["frame"])
    depth = np.searchsorted(frame, frame, side="right") - 1 - np.arange(len(frame))
    cast, kept = np.zeros((len(shown), CAST, CHARACTER_CHANNELS), np.uint8), depth < CAST
    cast[frame[kept], depth[kept]] = np.column_stack([*traits, *box])[kept]
    return cast


def _shown(scene: Clip) -> Array:
    """Frames that the tiles hold. Each stands for its own time step and the one before."""
    return scene.begin + -scene.begin % STEP + np.arange(STEP, scene.end - scene.begin, PERIOD)


def _tiles(scene: Clip, episode_frames: int) -> list[Clip]:
    begins = range(scene.begin - scene.begin % TILE_FRAMES, scene.end, TILE_FRAMES)
    return [scene._replace(begin=begin, end=min(begin + TILE_FRAMES, episode_frames)) for begin in begins]


def _picture(scene: Clip, tiles: list[Clip], videos: Videos) -> Array:
    features = np.concatenate([videos([tile])[0].numpy() for tile in tiles])
    steps = (_shown(scene) - tiles[0].begin) // STEP
    finds = np.concatenate([features[steps - 1, :SALIENT], features[steps, :SALIENT]], 1)
    strongest = finds.max(-1).argsort(1, kind="stable")[:, -FINDS:, None]
    return np.concatenate([np.take_along_axis(finds, strongest, 1), features[steps, SALIENT:]], 1)


def _one_hot(column: pa.ChunkedArray, tokens: list[str]) -> Array:
    numbers = np.asarray(pc.index_in(column, pa.array(tokens)).fill_null(-1))
    return np.asarray(numbers[:, None] == np.arange(len(tokens)))
