"""Batches of STORY questions with DramaQA's two streams: the script and the annotated frames."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mariogen.dataset import Dataset
from mariogen.learn import text
from mariogen.learn.stories import frames
from mariogen.learn.stories.choices import Choices, Encode
from mariogen.qa.lexicon import Lexicon
from mariogen.qa.settings import BuildSettings
from mariogen.qa.templates import Templates
from mariogen.records import Array
from mariogen.vocabulary import ENEMIES

# Leaving these and the hero's name out of scripts and options halves their length.
FILLERS = {"a", "an", "the", "he", "was", "on", "in", "into", "by", "with", "from", "and", "that"}


class Batch(NamedTuple):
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
        settings = BuildSettings.model_validate(data.folder.manifest.sets[data.set]["STORY"])
        lexicon = Templates(settings.templates).lexicon(settings.lexicon)
        said = [
            [remark.text for remark in data.commentary(episode, begin, end, settings.lexicon)]
            for episode, begin, end, _ in choices.clips
        ]
        lines = {line: number for number, line in enumerate(sorted(set().union(*said)))}
        self.choices = choices
        self.words = text.vocabulary_of([*choices.training_texts(), *choices.option_texts, *lines])

        def read(texts: Sequence[str], fillers: set[str]) -> Texts:
            short = [" ".join(w for w in text.split_words(each) if w not in fillers) for each in texts]
            return Texts(text.number_words(short, self.words), enemies_named(texts, lexicon))

        fillers = FILLERS | set(text.split_words(lexicon.hero))
        self._questions, self._options = read(choices.texts, set()), read(choices.option_texts, fillers)
        self._name_words = read([lexicon.names[enemy.token].name for enemy in ENEMIES], fillers).words
        # An empty line leads every script, so that a silent scene has one too.
        known = read(["", *lines], fillers)
        self._scripts = [_script(known, [0, *(1 + lines[line] for line in each)]) for each in said]
        self._pictures = frames.pictures(data, choices.clips, encode)
        self._characters = [frames.characters(data, scene) for scene in choices.clips]

    def batch(self, rows: Array, annotated: bool) -> Batch:
        """Unless it is `annotated`, no enemy is named in the script, and nobody is marked in a frame."""
        clips, question = self.choices.clip[rows], torch.from_numpy(self.choices.text[rows])
        options = torch.from_numpy(self.choices.options[rows])
        scripts = zip(*(self._scripts[clip] for clip in clips), strict=True)
        words, lines, names = (pad_sequence(list(parts), batch_first=True) for parts in scripts)
        if not annotated:
            words[torch.isin(words, self._name_words) & (words != text.PADDING)] = text.UNKNOWN
        return Batch(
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
