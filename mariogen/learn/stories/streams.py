"""Batches of STORY questions with DramaQA's two streams: the script and the annotated frames.

The visual stream has three frames a second, each with its picture and its characters.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mariogen.annotations import BEHAVIOURS, HERO_NAME
from mariogen.arrays import Bools, Ints
from mariogen.dataset import Dataset
from mariogen.learn.data.batches import Videos
from mariogen.learn.data.examples import Clip
from mariogen.learn.encoder.features import ClipFeatures
from mariogen.learn.encoder.network import SALIENT
from mariogen.learn.models import text
from mariogen.learn.models.registry import STEP
from mariogen.learn.stories.choices import Choices, Encode
from mariogen.qa.text.lexicon import Lexicon
from mariogen.qa.text.wording import Wording
from mariogen.records import HEIGHT, WIDTH
from mariogen.vocabulary import ENEMIES, Form

# Leaving these and the hero's name out of scripts and options halves their length.
FILLERS = {"a", "an", "the", "he", "was", "on", "in", "into", "by", "with", "from", "and", "that"}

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


class StoryBatch(NamedTuple):
    """B questions, O options, K enemies, W words of the script, T frames."""

    question: Tensor  # [B, words]
    question_names: Tensor  # [B, K]: the enemies that it names
    options: Tensor  # [B, O, words]
    option_names: Tensor  # [B, O, K]
    script: Tensor  # [B, W]
    lines: Tensor  # [B, W]: the number of each word's line
    script_names: Tensor  # [B, W, K]: the enemies that its line names
    pictures: Tensor  # uint8 [B, T, cells, channels]
    characters: Tensor  # uint8 [B, T, cast, channels]


class Texts(NamedTuple):
    words: Tensor  # [N, longest]
    names: Tensor  # [N, K]


class Streams:
    def __init__(self, data: Dataset, choices: Choices, encode: Encode) -> None:
        settings = data.settings("STORY")
        lexicon = Wording(data.domain, settings).lexicon
        said = [
            [remark.text for remark in data.commentary(episode, begin, end, settings.lexicon)]
            for episode, begin, end, _ in choices.clips
        ]
        lines = {line: number for number, line in enumerate(sorted(set().union(*said)))}
        self.choices = choices
        self.words = text.distinct_words([*choices.training_texts(), *choices.option_texts, *lines])

        def read(texts: Sequence[str], fillers: set[str]) -> Texts:
            short = [" ".join(w for w in text.split_words(each) if w not in fillers) for each in texts]
            return Texts(text.number_words(short, self.words), enemies_named(texts, lexicon))

        fillers = FILLERS | set(text.split_words(lexicon.hero))
        self._questions, self._options = read(choices.texts, set()), read(choices.option_texts, fillers)
        self._name_words = read([lexicon.names[enemy.token].name for enemy in ENEMIES], fillers).words
        # An empty line leads every script, so that a silent scene has one too.
        known = read(["", *lines], fillers)
        self._scripts = [_script(known, [0, *(1 + lines[line] for line in each)]) for each in said]
        self._pictures = _pictures(data, choices.clips, encode)
        self._characters = [_characters(data, scene) for scene in choices.clips]

    def batch(self, rows: Ints, annotated: bool) -> StoryBatch:
        """Unless it is `annotated`, no enemy is named in the script, and nobody is marked in a frame."""
        clips, question = self.choices.clip[rows], torch.from_numpy(self.choices.text[rows])
        options = torch.from_numpy(self.choices.options[rows])
        scripts = zip(*(self._scripts[clip] for clip in clips), strict=True)
        words, lines, names = (pad_sequence(list(parts), batch_first=True) for parts in scripts)
        if not annotated:
            words[torch.isin(words, self._name_words) & (words != text.PADDING)] = text.UNKNOWN
        return StoryBatch(
            self._questions.words[question],
            self._questions.names[question],
            self._options.words[options],
            self._options.names[options],
            words,
            lines,
            names * annotated,
            torch.from_numpy(np.array([self._pictures[clip] for clip in clips])),
            torch.from_numpy(np.array([self._characters[clip] for clip in clips])) * annotated,
        )


def enemies_named(texts: Sequence[str], lexicon: Lexicon) -> Tensor:
    """[N, K], 1 where a text names an enemy. A "para goomba" is no "goomba"."""
    names = [lexicon.names[enemy.token].name.lower() for enemy in ENEMIES]
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})\b")
    found = [pattern.findall(each.lower()) for each in texts]
    return torch.tensor([[name in each for name in names] for each in found]).float()


def _script(known: Texts, said: list[int]) -> tuple[Tensor, Tensor, Tensor]:
    """The words of these lines one after another, with each one's line and that line's names."""
    words = known.words[said]
    line, place = (words != text.PADDING).nonzero(as_tuple=True)
    return words[line, place], line, known.names[said][line]


def _pictures(data: Dataset, scenes: list[Clip], encode: Encode) -> list[ClipFeatures]:
    """Each scene as uint8 [frames, FINDS + 1, channels]: the strongest finds, and the view of the whole."""
    episodes = data.episodes().to_pydict()
    lengths = dict(zip(episodes["episode"], episodes["frames"], strict=True))
    tiles = {scene: _tiles(scene, lengths[scene.episode]) for scene in scenes}
    videos = encode(sorted({tile for each in tiles.values() for tile in each}))
    return [_picture(scene, tiles[scene], videos) for scene in scenes]


def _characters(data: Dataset, scene: Clip) -> Ints:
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


def _shown(scene: Clip) -> Ints:
    """Frames that the tiles hold. Each stands for its own time step and the one before."""
    return scene.begin + -scene.begin % STEP + np.arange(STEP, scene.end - scene.begin, PERIOD)


def _tiles(scene: Clip, episode_frames: int) -> list[Clip]:
    begins = range(scene.begin - scene.begin % TILE_FRAMES, scene.end, TILE_FRAMES)
    return [scene._replace(begin=begin, end=min(begin + TILE_FRAMES, episode_frames)) for begin in begins]


def _picture(scene: Clip, tiles: list[Clip], videos: Videos) -> ClipFeatures:
    features = np.concatenate([videos([tile])[0].numpy() for tile in tiles])
    steps = (_shown(scene) - tiles[0].begin) // STEP
    finds = np.concatenate([features[steps - 1, :SALIENT], features[steps, :SALIENT]], 1)
    strongest = finds.max(-1).argsort(1, kind="stable")[:, -FINDS:, None]
    return np.concatenate([np.take_along_axis(finds, strongest, 1), features[steps, SALIENT:]], 1)


def _one_hot(column: pa.ChunkedArray, tokens: list[str]) -> Bools:
    numbers = np.asarray(pc.index_in(column, pa.array(tokens)).fill_null(-1))
    return np.asarray(numbers[:, None] == np.arange(len(tokens)))
