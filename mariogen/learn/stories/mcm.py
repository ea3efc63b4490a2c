"""DramaQA's Multi-level Context Matching, made narrow enough for a processor.

Each stream has a low level (words, frames) and a high one (lines, shots). Each level is matched
with the question and an option and gives a score, and the scores are added.

Shapes: B questions, O options, T items of a level, D channels, K enemies. What is the same for
all options has an O of 1, and is computed once.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.encoder.network import CHANNELS
from mariogen.learn.models.text import PADDING, UNKNOWN
from mariogen.learn.stories.streams import CHARACTER_CHANNELS, StoryBatch
from mariogen.learn.training.trainer import Scores
from mariogen.vocabulary import ENEMIES

WIDTH = 48  # D; the paper's is 300
NARROW = 16  # channels before the convolutions
KERNELS, FILTERS = (1, 2, 3, 4), 8
SHOT = 6  # frames, which is two seconds
FAR_BELOW = -1e4


class Variant(NamedTuple):
    streams: tuple[str, ...] = ("script", "visual")
    levels: tuple[str, ...] = ("low", "high")
    annotated: bool = True


class MatchedLevel(NamedTuple):
    states: Tensor  # [B, O, T, D]
    present: Tensor  # bool [B, T]
    names: Tensor  # [B, T, K]: who is in each item


class Query(NamedTuple):
    states: Tensor  # [B, O, words, D]
    absent: Tensor  # [B, O, 1, words]: far below zero for padding
    names: Tensor  # [B, O, K]


class ContextMatching(nn.Module):
    def __init__(self, words: int, variant: Variant) -> None:
        super().__init__()
        self.levels = variant.levels
        self.words = nn.Embedding(words + UNKNOWN + 1, WIDTH)
        self.reader = Context(WIDTH)
        self.cast = nn.Embedding(len(ENEMIES), WIDTH)
        nn.init.normal_(self.words.weight, std=0.5)
        self.streams = nn.ModuleDict({name: STREAMS[name]() for name in variant.streams})
        self.selectors = nn.ModuleDict(
            {f"{stream}_{level}": Selector() for stream in variant.streams for level in variant.levels}
        )

    def forward(self, batch: StoryBatch) -> Scores:
        question = self._read(batch.question[:, None], batch.question_names[:, None])
        options = self._read(batch.options, batch.option_names)
        cast = question.names.maximum(options.names) @ self.cast.weight  # [B, O, D]
        scores = []
        for name, stream in self.streams.items():
            low, groups = stream(batch, self.words)
            for level in self.levels:
                items = low if level == "low" else high_level(low, groups, cast)
                scores.append(self.selectors[f"{name}_{level}"](items, question, options))
        return Scores(torch.stack(scores).sum(0))

    def _read(self, words: Tensor, names: Tensor) -> Query:
        words = words[..., : int((words != PADDING).sum(-1).max())]
        distinct, which = torch.unique(words.flatten(0, 1), dim=0, return_inverse=True)
        states = self.reader(self.words(distinct), distinct != PADDING).index_select(0, which)
        return Query(states.view(*words.shape, WIDTH), FAR_BELOW * (words == PADDING)[:, :, None], names)


class Context(nn.Module):
    """A bidirectional LSTM whose states are added to its input. Padding has no say in either direction."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, WIDTH // 2, batch_first=True) for _ in range(2))

    def forward(self, items: Tensor, present: Tensor) -> Tensor:
        """[B, T, inputs], of which the first D are the item itself -> [B, T, D]"""
        # Packed sequences would do the same, several times slower on a processor.
        mirror = present.sum(1, keepdim=True) - 1 - torch.arange(items.shape[1], device=items.device)
        mirror = (mirror % items.shape[1])[..., None]
        backwards = self.backwards(items.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return items[..., :WIDTH] + torch.cat([self.forwards(items)[0], backwards], -1)


class Script(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = Context(WIDTH + len(ENEMIES))

    def forward(self, batch: StoryBatch, words: nn.Embedding) -> tuple[MatchedLevel, Tensor]:
        """The low level, and the line of each of its items."""
        present = batch.script != PADDING
        states = self.context(torch.cat([words(batch.script), batch.script_names], -1), present)
        return MatchedLevel(states[:, None], present, batch.script_names), batch.lines


class Visual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Without a bias, so that an empty place adds nothing to its frame.
        self.pictures = nn.Linear(CHANNELS, WIDTH, bias=False)
        self.characters = nn.Linear(CHARACTER_CHANNELS, WIDTH, bias=False)
        self.frame = nn.Linear(2 * WIDTH, WIDTH)
        self.context = Context(WIDTH)

    def forward(self, batch: StoryBatch, _words: nn.Embedding) -> tuple[MatchedLevel, Tensor]:
        """The low level, and the shot of each of its items."""
        pictures = self.pictures(batch.pictures * (3 / 255)).relu_().sum(2)
        characters = self.characters(batch.characters * (1 / 255)).relu_().sum(2)
        frames = self.frame(torch.cat([pictures, characters], -1))
        shots = (torch.arange(frames.shape[1], device=frames.device) // SHOT).expand(len(frames), -1)
        present, names = shots >= 0, batch.characters[..., : len(ENEMIES)].amax(2) / 255
        return MatchedLevel(self.context(frames, present)[:, None], present, names), shots


STREAMS = {"script": Script, "visual": Visual}


def high_level(low: MatchedLevel, groups: Tensor, cast: Tensor) -> MatchedLevel:
    """Each line or shot as the mean of its items, weighted by attention to the characters asked about."""
    members = (functional.one_hot(groups) * low.present[..., None]).mT.float()  # [B, groups, T]
    states = low.states[:, 0]
    affinity = (cast @ states.mT / WIDTH**0.5).clamp(-20, 20).exp()  # [B, O, T]
    weights = members[:, None] * affinity[:, :, None]
    pooled = (weights.flatten(1, 2) @ states).unflatten(1, weights.shape[1:3])
    totals = (affinity @ members.mT).clamp(min=1e-10)  # a softmax within each group
    return MatchedLevel(pooled / totals[..., None], members.any(-1), (members @ low.names).clamp(max=1))


class Selector(nn.Module):
    """Scores the options from one level: context matching, convolutions, and the maximum over time."""

    def __init__(self) -> None:
        super().__init__()
        self.with_question = nn.Sequential(
            nn.Linear(3 * WIDTH + 1, WIDTH), nn.ReLU(), nn.Linear(WIDTH, NARROW)
        )
        self.with_option = nn.Linear(2 * WIDTH + 1, NARROW)
        self.convolutions = nn.ModuleList(nn.Conv1d(NARROW, FILTERS, width) for width in KERNELS)
        self.score = nn.Linear(len(KERNELS) * FILTERS, 1)

    def forward(self, level: MatchedLevel, question: Query, options: Query) -> Tensor:
        x = self.with_question(torch.cat([level.states, *_match(level, question)], -1))
        x = (x + self.with_option(torch.cat(_match(level, options), -1))).relu_()
        x = (x * level.present[:, None, :, None]).flatten(0, 1).mT  # [B * O, NARROW, T]
        x = functional.pad(x, (max(KERNELS), max(KERNELS)))
        found = torch.cat([convolution(x).max(-1).values for convolution in self.convolutions], -1)
        scores: Tensor = self.score(found.relu())
        return scores.view(len(level.present), -1)


def _match(level: MatchedLevel, query: Query) -> list[Tensor]:
    """For each item: the query's words that are like it, their product, and whether the two share a name."""
    likeness = query.states @ level.states.mT / WIDTH**0.5 + query.absent.mT  # [B, O, words, T]
    matched = likeness.softmax(-2).mT @ query.states
    shared = (query.names @ level.names.mT).clamp(max=1)[..., None].expand(*matched.shape[:-1], 1)
    return [matched, matched * level.states, shared]
