"""A small stand-in for CLIP, which learns to give a keyframe and its clause nearby vectors.

The log says where in a keyframe its event is, so it learns from small windows around marks, each a
tenth of a frame's work. Validation and test show it whole frames.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen import records
from mariogen.learn.encoder.network import CELL, as_input
from mariogen.learn.hardware import mixed_precision
from mariogen.learn.models.text import PADDING, UNKNOWN, split_words
from mariogen.learn.storyboards.boards import Boards, batches
from mariogen.learn.training.optimiser import OptimiserSettings
from mariogen.pipeline.subsets.storyboard.shots import patterns_in
from mariogen.pipeline.subsets.storyboard.synopses import Synopses

WIDTH = 64
MATCHING_OPTIMISER = OptimiserSettings(steps=3000, batch=128, rate=3e-3, matrix_rate=0.02, check_steps=500)
WINDOW, REACH = 48, 40  # pixels of a half-size frame: a window's side, and how far it may go from the mark
SHARPNESS = 20
EXTRA_WORDS = 8  # the most that a clause gets from each neighbour
OFF_SCREEN = 96  # the shade that the encoder reads as zero


class FrameTower(nn.Module):
    """A mark fills few of a frame's cells, so the frame is described by the cells that draw attention."""

    def __init__(self, narrow: int = 32, wide: int = 96) -> None:
        super().__init__()
        self.cells = nn.Sequential(
            nn.Conv2d(12, narrow, (4, 1), stride=(4, 1)),  # 4×4 pixels, with each row of 4 as 12 channels
            nn.ReLU(),
            nn.Conv2d(narrow, WIDTH, 4, stride=2, padding=1),
            nn.ReLU(),
            nn.Conv2d(WIDTH, wide, 3, padding=1),
            nn.ReLU(),
        )
        self.attention = nn.Linear(wide, 1)
        self.output = nn.Sequential(nn.Linear(wide, 2 * wide), nn.ReLU(), nn.Linear(2 * wide, WIDTH))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """uint8 [B, 8h, 8w, 3] -> unit vectors [B, WIDTH], and the logits of attention [B, hw]"""
        count, height, width, _ = pictures.shape
        with mixed_precision(pictures.device):
            rows = as_input(pictures).view(count, height, width // 4, 12).permute(0, 3, 1, 2)
            cells = self.cells(rows).permute(0, 2, 3, 1).flatten(1, 2)  # [B, hw, wide]
            logits = self.attention(cells).mT.float()  # [B, 1, hw]
            vectors = self.output(logits.softmax(-1) @ cells)[:, 0]
        return functional.normalize(vectors.float(), dim=-1), logits[:, 0]


class TextTower(nn.Module):
    """Convolutions read each word with its neighbours, so that a long text is the sum of its clauses."""

    def __init__(self, words: int) -> None:
        super().__init__()
        # An unknown word is a zero vector, and stays one.
        self.words = nn.Embedding(words + UNKNOWN + 1, WIDTH, padding_idx=UNKNOWN)
        self.layers = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 5, padding=2) for _ in range(2))
        self.output = nn.Linear(WIDTH, WIDTH)

    def read(self, words: Tensor) -> Tensor:
        """[B, L] -> [B, L, WIDTH], zero at the padding"""
        present = (words != PADDING)[:, None]  # [B, 1, L]
        with mixed_precision(words.device):
            x = self.words(words).mT * present
            for layer in self.layers:
                x = x + layer(x).relu() * present
            features: Tensor = self.output(x.mT).float() * present.mT
        return features

    def forward(self, words: Tensor) -> Tensor:
        """[B, L] -> unit vectors [B, WIDTH]"""
        return functional.normalize(self.read(words).sum(1), dim=-1)


class TextFrameEncoder(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.frames, self.texts = FrameTower(), TextTower(words)


def word_spans(words: Tensor, starts: Tensor, stops: Tensor) -> Tensor:
    """Of each text [B, L], the words from its start up to its stop -> [B, longest span]"""
    places = starts[:, None] + torch.arange(int((stops - starts).max()), device=words.device)
    spans = words.gather(1, places.clamp(max=words.shape[1] - 1))
    return spans.masked_fill(places >= stops[:, None], PADDING)


class ClauseSpans(NamedTuple):
    """Each clause of some storyboards."""

    board: Tensor
    keyframe: Tensor
    start: Tensor  # its words in the synopsis
    stop: Tensor


def find_mentions(boards: Boards, synopses: Synopses) -> ClauseSpans:
    rows = []
    for board, (item, keyframes) in enumerate(zip(boards.items, boards.ordered, strict=True)):
        patterns = patterns_in(item.program)
        stop = 0
        for keyframe, clause in zip(keyframes, synopses.clauses(item.question, patterns), strict=True):
            start, stop = stop, stop + len(split_words(clause))
            rows.append((board, keyframe, start, stop))
    return ClauseSpans(*torch.tensor(rows).T)


def matching_losses(
    encoder: TextFrameEncoder, boards: Boards, mentions: ClauseSpans, surroundings: Tensor, first_step: int
) -> Iterator[Tensor]:
    device = next(encoder.parameters()).device
    for rows, rng in batches(len(mentions.board), MATCHING_OPTIMISER.batch, first_step):
        board, keyframe, start, stop = (column[rows] for column in mentions)
        # The baselines cut a synopsis anywhere, so half of the clauses come with some of their neighbours.
        extra = torch.randint(EXTRA_WORDS + 1, (2, len(rows)), generator=rng) * (torch.arange(len(rows)) % 2)
        start, stop = (start - extra[0]).clamp(min=0), (stop + extra[1]).clamp(max=boards.words.shape[1])
        windows, cells = _windows(surroundings, keyframe, rng)
        frames, attention = encoder.frames(windows.to(device))
        logits = SHARPNESS * encoder.texts(word_spans(boards.words[board], start, stop).to(device)) @ frames.T
        own = torch.arange(len(rows), device=device)
        matching = functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)
        yield matching + 0.5 * functional.cross_entropy(attention, cells.to(device))


@torch.no_grad()
def matching_accuracy(
    encoder: TextFrameEncoder, boards: Boards, mentions: ClauseSpans, pictures: list[Tensor]
) -> float:
    """How often a clause is nearer to its own keyframe than to the others of its storyboard."""
    device = next(encoder.parameters()).device
    frames = torch.cat([encoder.frames(batch.to(device))[0] for batch in pictures]).cpu()
    texts = encoder.texts(word_spans(boards.words[mentions.board], mentions.start, mentions.stop).to(device))
    scores = texts.cpu() @ frames[mentions.keyframe].T  # [clauses, clauses]
    nearest = scores.masked_fill(mentions.board[:, None] != mentions.board, -torch.inf).argmax(1)
    return float((nearest == torch.arange(len(nearest))).float().mean())


def cut_surroundings(boards: Boards) -> Tensor:
    """Each keyframe around its event: uint8 [keyframes, 2 REACH, 2 REACH, 3]"""
    side, spots = 2 * REACH, _spots(boards)
    cuts = np.empty((len(boards.keyframes), side, side, 3), np.uint8)
    canvas = np.full((records.HEIGHT // 2 + side, records.WIDTH // 2 + side, 3), OFF_SCREEN, np.uint8)
    for row, picture in enumerate(boards.pictures()):
        canvas[REACH:-REACH, REACH:-REACH] = picture
        x, y = spots[row]
        cuts[row] = canvas[y : y + side, x : x + side]
    return torch.from_numpy(cuts)


def _spots(boards: Boards) -> dict[int, tuple[int, int]]:
    """Where each keyframe has its mark, in pixels of a half-size frame."""
    spots, episode = {}, None
    for item, rows in sorted(
        zip(boards.items, boards.ordered, strict=True), key=lambda pair: pair[0].episode
    ):
        if item.episode != episode:
            episode, (events, scenes, _) = item.episode, boards.data.recording(item.episode)
            camera = scenes.frames["camera"].tolist()
        for row, (frame, x, y) in zip(rows, events[["frame", "x", "y"]][item.evidence].tolist(), strict=True):
            x -= camera[boards.keyframes[row][1]] - camera[frame]
            spots[row] = min(max(x, 0), records.WIDTH - 1) // 2, min(max(y, 0), records.HEIGHT - 1) // 2
    return spots


def _windows(surroundings: Tensor, keyframes: Tensor, rng: torch.Generator) -> tuple[Tensor, Tensor]:
    """Windows [B, WINDOW, WINDOW, 3] placed at random, and the cell of each that holds the mark [B]"""
    top, left = torch.randint(1, 2 * REACH - WINDOW + 1, (2, len(keyframes)), generator=rng)
    corners = zip(keyframes.tolist(), top.tolist(), left.tolist(), strict=True)
    windows = torch.stack([surroundings[row, y : y + WINDOW, x : x + WINDOW] for row, y, x in corners])
    return windows, (REACH - top) // CELL * (WINDOW // CELL) + (REACH - left) // CELL
