"""Reading a question: with a GRU trained here, or with a frozen sentence encoder."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mariogen.errors import InputError
from mariogen.learn.settings import GRU

PADDING, UNKNOWN = 0, 1


@dataclass(frozen=True)
class Vocabulary:
    """The words that a network reads and the answers that it can give."""

    reader: str
    words: list[str]  # of the GRU
    sentence_width: int  # of a pretrained reader
    answers: list[str]

    def encode(self, texts: Sequence[str]) -> Tensor:
        if self.reader == GRU:
            return number_words(texts, self.words)
        return embed_sentences(texts, self.reader)

    def make_reader(self, width: int) -> nn.Module:
        """The layers that turn what `encode` gives into vectors [B, width]."""
        if self.reader == GRU:
            return WordReader(len(self.words), width)
        return nn.Sequential(nn.Linear(self.sentence_width, width), nn.ReLU())


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+|,", text.lower())


def distinct_words(texts: Iterable[str]) -> list[str]:
    return sorted(set(split_words(" ".join(set(texts)))))


def number_words(texts: Sequence[str], words: Sequence[str]) -> Tensor:
    """[N, longest], padded at the end."""
    numbers = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
    lines = [[numbers.get(word, UNKNOWN) for word in split_words(text)] or [UNKNOWN] for text in texts]
    table = np.full((len(lines), max(map(len, lines))), PADDING, np.int32)
    for row, line in zip(table, lines, strict=True):
        row[: len(line)] = line
    return torch.from_numpy(table)


def embed_sentences(texts: Sequence[str], name: str) -> Tensor:
    """[N, width], with values of about unit size."""
    vectors: Tensor = sentence_encoder(name).encode(
        list(texts), batch_size=128, convert_to_tensor=True, normalize_embeddings=True
    )
    scaled: Tensor = vectors.float().cpu().clone() * vectors.shape[1] ** 0.5
    return scaled


@cache
def sentence_encoder(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError(
            "A pretrained reader needs the `sentences` extra: pip install '.[sentences]' in the checkout."
        ) from error
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"Can't load the sentence encoder {name!r}: {cause}") from error


class WordReader(nn.Module):
    """A GRU over the words. Several attention heads pool its states, each free to follow one phrase."""

    def __init__(self, words: int, width: int, hidden: int = 64, heads: int = 6) -> None:
        super().__init__()
        # An unknown word is a zero vector, and stays one: it keeps its place and says nothing.
        self.words = nn.Embedding(words + UNKNOWN + 1, hidden, padding_idx=UNKNOWN)
        self.gru = nn.GRU(hidden, hidden, batch_first=True)
        self.scores = nn.Linear(hidden, heads)
        self.output = nn.Sequential(nn.Linear(heads * hidden, width), nn.ReLU())

    def forward(self, words: Tensor) -> Tensor:
        """[B, L] -> [B, width]"""
        words = words[:, : int((words != PADDING).sum(1).max())]
        states, _ = self.gru(self.words(words))  # [B, L, hidden]
        weights = self.scores(states).masked_fill(words[..., None] == PADDING, -torch.inf).softmax(1)
        question: Tensor = self.output((weights.mT @ states).flatten(1))
        return question
