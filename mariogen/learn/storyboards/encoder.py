"""A small stand-in for CLIP: it gives a frame and a text that tells of it nearby vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.encoder import as_input
from mariogen.learn.hardware import mixed_precision
from mariogen.learn.text import PADDING, UNKNOWN

WIDTH = 64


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
