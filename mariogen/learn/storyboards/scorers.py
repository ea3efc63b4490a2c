"""How each model chooses among candidate keyframes, and the paper's two tasks that test its choices.

A model scores candidates once for each of its turns, and the turns then take the best that are unused.
Every model is told how many keyframes a synopsis has.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from mariogen.arrays import Floats
from mariogen.learn.models.text import PADDING
from mariogen.learn.storyboards.boards import NO_FRAME, Boards, padded
from mariogen.learn.storyboards.encoder import TextFrameEncoder, TextTower, word_spans
from mariogen.learn.storyboards.scenery import SceneryOrderer, thumbnails
from mariogen.learn.storyboards.vq_trans import VQTrans
from mariogen.qa.ordering import (
    kendall_tau,
    parse_order,
    recall_at,
    retrieval_candidates,
    retrieval_score,
    tau_at,
)

BOARDS_AT_ONCE = 64
CUT_OFFS = (20, 30)
MEASURES = {"recall": recall_at, "tau": tau_at, "product": retrieval_score}


class BoardBatch(NamedTuple):
    words: Tensor  # [B, L]
    counts: Tensor  # [B], of keyframes
    candidates: Tensor  # [B, C], rows of the keyframes, or NO_FRAME


Scorer = Callable[["EncodedBoards", BoardBatch], Tensor]  # [B, turns, C]


@dataclass(frozen=True)
class EncodedBoards:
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

    def batch(self, rows: list[int], candidates: list[list[int]]) -> BoardBatch:
        words = self.boards.words[rows]
        words = words[:, : int((words != PADDING).sum(1).max())]
        parts = words, self.boards.counts[rows], padded(candidates[row] for row in rows)
        return BoardBatch(*(part.to(self.frames.device) for part in parts))

    def scores(self, scorer: Scorer, candidates: list[list[int]]) -> Iterator[Floats]:
        """For each storyboard, [turns, its candidates]"""
        for rows in torch.split(torch.arange(len(candidates)), BOARDS_AT_ONCE):
            with torch.no_grad():
                batch = self.batch(rows.tolist(), candidates)
                scores = scorer(self, batch).cpu().numpy()
            for row, table, count in zip(rows.tolist(), scores, batch.counts.tolist(), strict=True):
                yield table[:count, : len(candidates[row])]


def take_turns(scores: Floats, wanted: int) -> list[int]:
    """Round after round, each turn takes its best unused candidate. They are listed turn by turn."""
    scores, taken = scores.copy(), list[list[int]]([] for _ in scores)
    for pick in range(min(wanted, scores.shape[1])):
        turn = pick % len(scores)
        taken[turn].append(int(scores[turn].argmax()))
        scores[:, taken[turn][-1]] = -np.inf
    return [candidate for candidates in taken for candidate in candidates]


def naive(texts: TextTower, encoded: EncodedBoards, batch: BoardBatch) -> Tensor:
    """The whole synopsis ranks the frames, in a single turn."""
    scores: Tensor = texts(batch.words)[:, None] @ encoded.frames[batch.candidates].mT
    return scores


def sliding(texts: TextTower, encoded: EncodedBoards, batch: BoardBatch) -> Tensor:
    """Each of the synopsis's equal pieces picks a frame."""
    cuts = _cuts(batch)
    return _score_spans(texts, encoded, batch, cuts[:, :-1], cuts[:, 1:])


def cumulative(texts: TextTower, encoded: EncodedBoards, batch: BoardBatch) -> Tensor:
    """Each prefix of the synopsis does."""
    stops = _cuts(batch)[:, 1:]
    return _score_spans(texts, encoded, batch, torch.zeros_like(stops), stops)


def decoding(model: VQTrans, texts: TextTower, encoded: EncodedBoards, batch: BoardBatch) -> Tensor:
    rows, places = torch.unique(batch.candidates, return_inverse=True)
    codes = model.quantise(encoded.frames[rows])[0][places]
    return model.scores(texts.read(batch.words), codes, batch.candidates != NO_FRAME, int(batch.counts.max()))


def earliest(model: SceneryOrderer, encoded: EncodedBoards, batch: BoardBatch) -> Tensor:
    rows = batch.candidates
    times: Tensor = model(encoded.thumbnails[rows], encoded.frames[rows], rows != NO_FRAME)
    return -times[:, None]


def _cuts(batch: BoardBatch) -> Tensor:
    """Where each synopsis is cut into a piece for each keyframe: [B, turns + 1]"""
    shares = torch.arange(int(batch.counts.max()) + 1, device=batch.words.device) / batch.counts[:, None]
    return (shares.clamp(max=1) * (batch.words != PADDING).sum(1, keepdim=True)).round().long()


def _score_spans(
    texts: TextTower, encoded: EncodedBoards, batch: BoardBatch, starts: Tensor, stops: Tensor
) -> Tensor:
    spans = word_spans(batch.words.repeat_interleave(starts.shape[1], 0), starts.flatten(), stops.flatten())
    scores: Tensor = texts(spans).unflatten(0, starts.shape) @ encoded.frames[batch.candidates].mT
    return scores


class BoardTasks:
    """Ordering a storyboard's keyframes, and retrieving them in order from among others."""

    def __init__(self, encoded: EncodedBoards) -> None:
        self.encoded, self.boards = encoded, encoded.boards

    def orders(self, scorer: Scorer) -> list[list[int]]:
        """For each storyboard, indices of its shuffled keyframes, as in a `value`."""
        return [
            take_turns(table, table.shape[1]) for table in self.encoded.scores(scorer, self.boards.shuffled)
        ]

    def taus(self, orders: list[list[int]]) -> Floats:
        truths = (parse_order(item.value) for item in self.boards.items)
        return np.array([kendall_tau(*pair) for pair in zip(orders, truths, strict=True)])

    def mean_tau(self, scorer: Scorer) -> float:
        return float(self.taus(self.orders(scorer)).mean())

    def retrieval(self, scorer: Scorer) -> dict[int, dict[str, float]]:
        """The mean of each measure, at each cut-off."""
        tables = list(self.encoded.scores(scorer, self._candidates))
        return {k: self._measure(k, tables) for k in CUT_OFFS}

    def _measure(self, k: int, tables: list[Floats]) -> dict[str, float]:
        retrieved = [
            [candidates[index] for index in take_turns(table, k)]
            for table, candidates in zip(tables, self._candidates, strict=True)
        ]
        pairs = list(zip(retrieved, self.boards.ordered, strict=True))
        return {name: float(np.mean([of(k, *pair) for pair in pairs])) for name, of in MEASURES.items()}

    @cached_property
    def _candidates(self) -> list[list[int]]:
        episodes = np.array([episode for episode, _ in self.boards.keyframes])
        return [
            retrieval_candidates(item.id, np.array(own), episodes).tolist()
            for item, own in zip(self.boards.items, self.boards.shuffled, strict=True)
        ]
