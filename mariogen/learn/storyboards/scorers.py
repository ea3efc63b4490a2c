"""How each model chooses among candidate keyframes.

A model scores candidates once for each of its turns, and the turns then take the best that are unused.
Every model is told how many keyframes a synopsis has.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from mariogen.learn.storyboards.boards import NO_FRAME, Boards, padded
from mariogen.learn.storyboards.encoder import TextFrameEncoder, TextTower, word_spans
from mariogen.learn.storyboards.scenery import SceneryOrderer, thumbnails
from mariogen.learn.storyboards.vq_trans import VQTrans
from mariogen.learn.text import PADDING
from mariogen.records import Array

BOARDS_AT_ONCE = 64


class Batch(NamedTuple):
    words: Tensor  # [B, L]
    counts: Tensor  # [B], of keyframes
    candidates: Tensor  # [B, C], rows of the keyframes, or NO_FRAME


Scorer = Callable[[Batch], Tensor]  # [B, turns, C]


@dataclass(frozen=True)
class Seen:
    """A split, with all that the models get of its keyframes."""

    boards: Boards
    frames: Tensor  # [F, WIDTH]
    thumbnails: Tensor

    @classmethod
    @torch.no_grad()
    def by(cls, encoder: TextFrameEncoder, boards: Boards) -> Self:
        device = next(encoder.parameters()).device
        batches = (pictures.to(device) for pictures in boards.picture_batches())
        parts = [(encoder.frames(pictures)[0], thumbnails(pictures)) for pictures in batches]
        return cls(boards, *(torch.cat(part) for part in zip(*parts, strict=True)))

    def batch(self, rows: list[int], candidates: list[list[int]]) -> Batch:
        words = self.boards.words[rows]
        words = words[:, : int((words != PADDING).sum(1).max())]
        parts = words, self.boards.counts[rows], padded(candidates[row] for row in rows)
        return Batch(*(part.to(self.frames.device) for part in parts))

    def scores(self, scorer: Scorer, candidates: list[list[int]]) -> Iterator[Array]:
        """For each storyboard, [turns, its candidates]"""
        for rows in torch.split(torch.arange(len(candidates)), BOARDS_AT_ONCE):
            with torch.no_grad():
                batch = self.batch(rows.tolist(), candidates)
                scores = scorer(batch).cpu().numpy()
            for row, table, count in zip(rows.tolist(), scores, batch.counts.tolist(), strict=True):
                yield table[:count, : len(candidates[row])]


def take_turns(scores: Array, wanted: int) -> list[int]:
    """Round after round, each turn takes its best unused candidate. They are listed turn by turn."""
    scores, taken = scores.copy(), list[list[int]]([] for _ in scores)
    for pick in range(min(wanted, scores.shape[1])):
        turn = pick % len(scores)
        taken[turn].append(int(scores[turn].argmax()))
        scores[:, taken[turn][-1]] = -np.inf
    return [candidate for candidates in taken for candidate in candidates]


def naive(texts: TextTower, seen: Seen, batch: Batch) -> Tensor:
    """The whole synopsis ranks the frames, in a single turn."""
    scores: Tensor = texts(batch.words)[:, None] @ seen.frames[batch.candidates].mT
    return scores


def sliding(texts: TextTower, seen: Seen, batch: Batch) -> Tensor:
    """Each of the synopsis's equal pieces picks a frame."""
    cuts = _cuts(batch)
    return _score_spans(texts, seen, batch, cuts[:, :-1], cuts[:, 1:])


def cumulative(texts: TextTower, seen: Seen, batch: Batch) -> Tensor:
    """Each prefix of the synopsis does."""
    stops = _cuts(batch)[:, 1:]
    return _score_spans(texts, seen, batch, torch.zeros_like(stops), stops)


def decoding(model: VQTrans, texts: TextTower, seen: Seen, batch: Batch) -> Tensor:
    rows, places = torch.unique(batch.candidates, return_inverse=True)
    codes = model.quantise(seen.frames[rows])[0][places]
    return model.scores(texts.read(batch.words), codes, batch.candidates != NO_FRAME, int(batch.counts.max()))


def earliest(model: SceneryOrderer, seen: Seen, batch: Batch) -> Tensor:
    rows = batch.candidates
    times: Tensor = model(seen.thumbnails[rows], seen.frames[rows], rows != NO_FRAME)
    return -times[:, None]


def _cuts(batch: Batch) -> Tensor:
    """Where each synopsis is cut into a piece for each keyframe: [B, turns + 1]"""
    shares = torch.arange(int(batch.counts.max()) + 1, device=batch.words.device) / batch.counts[:, None]
    return (shares.clamp(max=1) * (batch.words != PADDING).sum(1, keepdim=True)).round().long()


def _score_spans(texts: TextTower, seen: Seen, batch: Batch, starts: Tensor, stops: Tensor) -> Tensor:
    spans = word_spans(batch.words.repeat_interleave(starts.shape[1], 0), starts.flatten(), stops.flatten())
    scores: Tensor = texts(spans).unflatten(0, starts.shape) @ seen.frames[batch.candidates].mT
    return scores
