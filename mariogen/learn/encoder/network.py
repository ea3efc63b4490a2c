"""The encoder's network: 3D convolutions that find events in the pixels.

It scores every action in every cell of every time step, then looks closer at the few likely
ones to name their arguments. Those few cells are all that a head gets to see.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.hardware import mixed_precision, precision
from mariogen.records import HEIGHT, TARGET_OF, TILE, WIDTH, Look, Pose
from mariogen.vocabulary import Action, Form, Means, Place, Stage, Target

CELL = TILE // 2  # pixels of a half-size frame
GRID = (HEIGHT // TILE, WIDTH // TILE)

ACTIONS, STAGES, FORMS = len(Action.tokens()), len(Stage.tokens()), len(Form.tokens())
ARGUMENTS = (len(Target), len(Means), len(Place))  # each with its "doesn't apply"
# A cell's labels: the actions that begin there, the stage, and the looks and poses of its sprites.
FIRST_LOOK = ACTIONS + STAGES
FIRST_POSE = FIRST_LOOK + len(Look)
LABELS = FIRST_POSE + len(Pose)

SALIENT = 6  # cells kept of each time step; one more describes the whole scene
SIGHT = (3, 5, 5)  # time steps, rows and columns around an event in which its target is looked for
FAINT = 0.03  # the chance below which a cell is left empty
# A cell's features: action, target, means, place, x and y, each times its chance; stage and form.
POSITION = ACTIONS + sum(ARGUMENTS) - len(ARGUMENTS)
CHANNELS = POSITION + 2 + STAGES + FORMS


class Spots(NamedTuple):
    """Events, each by its clip, time step, cell and action (from 0)."""

    clip: Tensor
    step: Tensor
    row: Tensor
    column: Tensor
    action: Tensor


def as_input(frames: Tensor) -> Tensor:
    """uint8 pixels as numbers around zero."""
    return frames.float().sub_(96).mul_(1 / 64).to(precision(frames.device))


class EventEncoder(nn.Module):
    def __init__(self, width: int = 96, narrow: int = 48, closer: int = 128) -> None:
        super().__init__()
        # Patches of 4×4 pixels. Reading 4 pixels of a row as 12 channels suits the processor.
        self.patches = nn.Conv2d(12, narrow, (4, 1), stride=(4, 1))
        self.cells = nn.Conv2d(narrow, width, 4, stride=2, padding=1)
        # Enemies appear at the screen's edge, so a cell must know where it is.
        self.rows, self.columns = (nn.Embedding(size, width) for size in GRID)
        self.appearance = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.narrow = nn.Linear(width, narrow)
        self.motion = nn.ModuleList(nn.Conv3d(narrow, narrow, 3, padding=1) for _ in range(2))
        self.merge = nn.Linear(width + narrow, width)
        self.labels = nn.Linear(width, LABELS)
        self.surroundings = nn.Linear(27 * width, closer)
        self.actions = nn.Embedding(ACTIONS, closer)
        self.arguments = nn.Sequential(
            nn.ReLU(), nn.Linear(closer, closer), nn.ReLU(), nn.Linear(closer, sum(ARGUMENTS))
        )
        self.nearness, self.trust = nn.Embedding(ACTIONS, math.prod(SIGHT)), nn.Embedding(ACTIONS, 1)
        for table in (self.rows, self.columns):
            nn.init.normal_(table.weight, std=0.05)
        nn.init.zeros_(self.nearness.weight)
        nn.init.constant_(self.trust.weight, 1.5)
        nn.init.constant_(self.labels.bias, -6)  # nearly every cell is empty

    def forward(self, frames: Tensor, corners: Tensor) -> Tensor:
        """uint8 [B, T, 8h, 8w, 3], and the top left cell of each on the screen [B, 2] -> [B, T, h, w, C]"""
        clips, steps, height, width, _ = frames.shape
        x = as_input(frames).view(clips * steps, height, width // 4, 12).permute(0, 3, 1, 2)
        x = self.cells(self.patches(x).relu_()).permute(0, 2, 3, 1).unflatten(0, (clips, steps))
        rows = self.rows(corners[:, :1] + torch.arange(x.shape[2], device=x.device))  # [B, h, C]
        columns = self.columns(corners[:, 1:] + torch.arange(x.shape[3], device=x.device))  # [B, w, C]
        x = (x + (rows[:, None, :, None] + columns[:, None, None]).to(x.dtype)).relu_()
        x = x + self.appearance(x)
        motion = self.narrow(x).permute(0, 4, 1, 2, 3)  # [B, c, T, h, w]
        for convolution in self.motion:
            motion = motion + convolution(motion).relu_()
        merged: Tensor = self.merge(torch.cat([x, motion.permute(0, 2, 3, 4, 1)], -1))
        return merged.relu()

    def name(self, volume: Tensor, logits: Tensor, spots: Spots) -> list[Tensor]:
        """The logits of each spot's target, means and place, from the cells around it."""
        cells = _around(volume, spots, (3, 3, 3))
        named = self.arguments(self.surroundings(cells.flatten(1)) + self.actions(spots.action))
        target, means, place = named.float().split(ARGUMENTS, -1)
        return [target + self._sighted(logits, spots), means, place]

    def _sighted(self, logits: Tensor, spots: Spots) -> Tensor:
        """A vote for each target whose sprite is near: [N, targets].

        Mario is hurt too seldom to learn every culprit from, but every frame teaches what sprites look like.
        """
        looks = _around(logits[..., FIRST_LOOK:FIRST_POSE].detach().float().sigmoid(), spots, SIGHT)
        seen = (looks * self.nearness(spots.action).exp()[..., None]).sum(1)
        looks, names = torch.tensor(list(TARGET_OF.items()), device=seen.device).T
        targets = seen.new_zeros(len(seen), len(Target)).index_add(1, names, seen[:, looks - 1])
        vote: Tensor = self.trust(spots.action) * (targets / FAINT).log1p()
        return vote

    @torch.no_grad()
    def describe(self, frames: Tensor) -> Tensor:
        """Whole frames, uint8 [B, T, 120, 160, 3] -> features, uint8 [B, T, SALIENT + 1, CHANNELS]"""
        with mixed_precision(frames.device):
            volume = self(frames, frames.new_zeros(len(frames), 2, dtype=torch.long))
            logits = self.labels(volume)  # [B, T, h, w, LABELS]
            features = torch.cat([self._salient(volume, logits), _scene(logits.flatten(2, 3))], 2)
        return (255 * features).round().to(torch.uint8)

    def _salient(self, volume: Tensor, logits: Tensor) -> Tensor:
        best, index = logits[..., :ACTIONS].float().flatten(2).topk(SALIENT)  # [B, T, SALIENT]
        chance = best.sigmoid()
        clip, step, rank = (chance > FAINT).nonzero(as_tuple=True)
        cell, action = index[clip, step, rank] // ACTIONS, index[clip, step, rank] % ACTIONS
        spots = Spots(clip, step, cell // GRID[1], cell % GRID[1], action)
        arguments = [argument.softmax(-1)[:, 1:] for argument in self.name(volume, logits, spots)]
        position = torch.stack([(spots.column + 0.5) / GRID[1], (spots.row + 0.5) / GRID[0]], -1)
        found = torch.cat([functional.one_hot(action, ACTIONS), *arguments, position], -1)
        features = chance.new_zeros(*chance.shape, CHANNELS)
        features[clip, step, rank, : POSITION + 2] = found
        return features * chance[..., None]


def _around(volume: Tensor, spots: Spots, extent: tuple[int, int, int]) -> Tensor:
    """[B, T, h, w, C] -> the box of cells around each spot, [N, cells, C], zero beyond the edges."""
    near = torch.cartesian_prod(*(torch.arange(size, device=volume.device) - size // 2 for size in extent))
    sizes = torch.tensor(volume.shape[1:4], device=volume.device)
    wanted = torch.stack(spots[1:4], -1)[:, None] + near  # [N, cells, 3]
    step, row, column = wanted.clamp(min=0).minimum(sizes - 1).unbind(-1)
    index = ((spots.clip[:, None] * sizes[0] + step) * sizes[1] + row) * sizes[2] + column
    cells = volume.flatten(0, 3).index_select(0, index.flatten()).view(*index.shape, volume.shape[-1])
    return cells * ((wanted >= 0) & (wanted < sizes)).all(-1, keepdim=True)


def _scene(logits: Tensor) -> Tensor:
    """The stage and Mario's form at each time step, as one more cell: [B, T, 1, CHANNELS]"""
    hero = FIRST_LOOK + Look.SMALL_HERO - 1
    stage = logits[..., ACTIONS:FIRST_LOOK].float().mean(2).sigmoid()
    form = logits[..., hero : hero + FORMS].float().sigmoid().sum(2).clamp(max=1)
    return functional.pad(torch.cat([stage, form], -1), (POSITION + 2, 0))[:, :, None]
