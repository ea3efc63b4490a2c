"""VQ-Trans: a decoder that reads the synopsis and the keyframes so far, and describes the next one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mariogen.learn.storyboards.boards import LONGEST, NO_FRAME
from mariogen.learn.storyboards.encoder import WIDTH
from mariogen.learn.training.optimiser import OptimiserSettings

OPTIMISER = OptimiserSettings(steps=2500, batch=32, rate=3e-3, matrix_rate=0.02, check_steps=500)
CODES, CODE_WIDTH, LAYERS, HEADS = 4096, 32, 3, 4
STRIDE = 3  # words to a token of the prefix
SHARPNESS, COMMITMENT = 20, 0.25


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        """[B, T, WIDTH], and what is added to the attention's logits [B, 1, T, T]"""
        query, key, value = self.heads(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.mT / query.shape[-1] ** 0.5 + bias).softmax(-1)
        x = x + self.merge((weights @ value).transpose(1, 2).flatten(2))
        output: Tensor = x + self.think(x)
        return output


class VQTrans(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.projection = nn.Linear(WIDTH, CODE_WIDTH)
        self.codes = nn.Embedding(CODES, CODE_WIDTH)
        self.from_words = nn.Conv1d(WIDTH, WIDTH, STRIDE, stride=STRIDE, bias=False)
        self.norm = nn.LayerNorm(WIDTH, bias=False)
        # In the place of position embeddings: clauses differ in length, and a GRU can count them.
        self.recurrence = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.from_code = nn.Linear(CODE_WIDTH, WIDTH)
        self.turns = nn.Embedding(LONGEST, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(LAYERS))
        self.output = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, CODE_WIDTH))

    def quantise(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """[N, WIDTH] -> the nearest codes [N, CODE_WIDTH], and the loss that draws the two together"""
        exact = functional.normalize(self.projection(frames), dim=-1)
        with torch.no_grad():
            nearest = (exact @ functional.normalize(self.codes.weight, dim=-1).T).argmax(-1)
        code = functional.normalize(self.codes(nearest), dim=-1)
        errors = (code - exact.detach()).square() + COMMITMENT * (exact - code.detach()).square()
        return exact + (code - exact).detach(), errors.sum(-1).mean()

    def prefix(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """The encoder's reading [B, L, WIDTH] -> tokens [B, P, WIDTH], and which aren't padding [B, P]"""
        words = functional.pad(words, (0, 0, 0, -words.shape[1] % STRIDE))
        tokens = self.norm(self.from_words(words.mT).mT)
        return tokens + 2 * self.recurrence(tokens)[0], words[:, ::STRIDE].any(-1)

    def forward(self, tokens: Tensor, present: Tensor, earlier: Tensor) -> Tensor:
        """From the prefix and codes [B, K, CODE_WIDTH], each next code, the first too: [B, K + 1, ...]"""
        steps = self.from_code(functional.pad(earlier, (0, 0, 1, 0)) * CODE_WIDTH**0.5)
        x = torch.cat([tokens, steps + self.turns.weight[: steps.shape[1]]], 1)  # [B, T, WIDTH]
        places, prefix = torch.arange(x.shape[1], device=x.device), tokens.shape[1]
        allowed = (places < prefix) | (places <= places[:, None])  # [T, T]
        allowed = allowed & functional.pad(present, (0, steps.shape[1]), value=True)[:, None, None]
        bias = torch.where(allowed, 0.0, -torch.inf)
        for block in self.blocks:
            x = block(x, bias)
        return functional.normalize(self.output(x[:, prefix:]), dim=-1)

    def loss(self, words: Tensor, frames: Tensor, ordered: Tensor) -> Tensor:
        """`ordered` [B, K] has each storyboard's rows of `frames` [F, WIDTH]."""
        real = ordered != NO_FRAME
        found, drawing_together = self.quantise(frames[ordered[real]])  # [N, CODE_WIDTH]
        codes = found.new_zeros(*ordered.shape, CODE_WIDTH).index_put((real,), found)
        logits = SHARPNESS * self(*self.prefix(words), codes[:, :-1])[real] @ found.T  # [N, N]
        board, own = real.nonzero()[:, 0], torch.arange(len(found), device=found.device)
        # Retrieval has to tell the next frame from any other, and ordering from its storyboard's rest.
        rest = logits.masked_fill((board[:, None] != board) | (own < own[:, None]), -torch.inf)
        return functional.cross_entropy(logits, own) + functional.cross_entropy(rest, own) + drawing_together

    def scores(self, words: Tensor, codes: Tensor, usable: Tensor, turns: int) -> Tensor:
        """How well each candidate's code [B, C, CODE_WIDTH] fits each turn: [B, turns, C]

        At each turn, the decoder goes on from the nearest of the candidates that are still unused.
        """
        prefix, earlier, scores = self.prefix(words), codes[:, :0], []
        boards, unused = torch.arange(len(codes), device=codes.device), usable.clone()
        for _ in range(turns):
            scores.append((codes @ self(*prefix, earlier)[:, -1, :, None])[..., 0])
            nearest = scores[-1].masked_fill(~unused, -torch.inf).argmax(1)
            unused[boards, nearest] = False
            earlier = torch.cat([earlier, codes[boards, nearest, None]], 1)
        return torch.stack(scores, 1)
