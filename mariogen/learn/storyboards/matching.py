"""Teaching the encoder to match the keyframes of training storyboards with their clauses.

The log says where in a keyframe its event is, so it learns from small windows around marks, each a
tenth of a frame's work. Validation and test show it whole frames.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mariogen.learn.encoder import CELL
from mariogen.learn.optimising import Recipe
from mariogen.learn.storyboards.boards import Boards, batches
from mariogen.learn.storyboards.encoder import TextFrameEncoder, word_spans
from mariogen.learn.text import split_words
from mariogen.qa.program import Pattern
from mariogen.qa.synopses import Synopses
from mariogen.records import HEIGHT, WIDTH

RECIPE = Recipe(steps=3000, batch=128, rate=3e-3, matrix_rate=0.02, check_steps=500)
WINDOW, REACH = 48, 40  # pixels of a half-size frame: a window's side, and how far it may go from the mark
SHARPNESS = 20
EXTRA_WORDS = 8  # the most that a clause gets from each neighbour
OFF_SCREEN = 96  # the shade that the encoder reads as zero


class Mentions(NamedTuple):
    """Each clause of some storyboards."""

    board: Tensor
    keyframe: Tensor
    start: Tensor  # its words in the synopsis
    stop: Tensor


def find_mentions(boards: Boards, synopses: Synopses) -> Mentions:
    rows = []
    for board, (item, keyframes) in enumerate(zip(boards.items, boards.ordered, strict=True)):
        patterns = [Pattern.from_tokens(tokens) for tokens in json.loads(item.program)["events"]]
        stop = 0
        for keyframe, clause in zip(keyframes, synopses.clauses(item.question, patterns), strict=True):
            start, stop = stop, stop + len(split_words(clause))
            rows.append((board, keyframe, start, stop))
    return Mentions(*torch.tensor(rows).T)


def matching_losses(
    encoder: TextFrameEncoder, boards: Boards, mentions: Mentions, surroundings: Tensor, first_step: int
) -> Iterator[Tensor]:
    device = next(encoder.parameters()).device
    for rows, dice in batches(len(mentions.board), RECIPE.batch, first_step):
        board, keyframe, start, stop = (column[rows] for column in mentions)
        # The baselines cut a synopsis anywhere, so half of the clauses come with some of their neighbours.
        extra = torch.randint(EXTRA_WORDS + 1, (2, len(rows)), generator=dice) * (torch.arange(len(rows)) % 2)
        start, stop = (start - extra[0]).clamp(min=0), (stop + extra[1]).clamp(max=boards.words.shape[1])
        windows, cells = _windows(surroundings, keyframe, dice)
        frames, attention = encoder.frames(windows.to(device))
        logits = SHARPNESS * encoder.texts(word_spans(boards.words[board], start, stop).to(device)) @ frames.T
        own = torch.arange(len(rows), device=device)
        matching = functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)
        yield matching + 0.5 * functional.cross_entropy(attention, cells.to(device))


@torch.no_grad()
def matching_accuracy(
    encoder: TextFrameEncoder, boards: Boards, mentions: Mentions, pictures: list[Tensor]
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
    canvas = np.full((HEIGHT // 2 + side, WIDTH // 2 + side, 3), OFF_SCREEN, np.uint8)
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
            spots[row] = min(max(x, 0), WIDTH - 1) // 2, min(max(y, 0), HEIGHT - 1) // 2
    return spots


def _windows(surroundings: Tensor, keyframes: Tensor, dice: torch.Generator) -> tuple[Tensor, Tensor]:
    """Windows [B, WINDOW, WINDOW, 3] placed at random, and the cell of each that holds the mark [B]"""
    top, left = torch.randint(1, 2 * REACH - WINDOW + 1, (2, len(keyframes)), generator=dice)
    corners = zip(keyframes.tolist(), top.tolist(), left.tolist(), strict=True)
    windows = torch.stack([surroundings[row, y : y + WINDOW, x : x + WINDOW] for row, y, x in corners])
    return windows, (REACH - top) // CELL * (WINDOW // CELL) + (REACH - left) // CELL
