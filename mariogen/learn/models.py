"""The table of models, and the network that a row of it makes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from mariogen.learn import backbones, baselines, text
from mariogen.learn.baselines import Reply, Shape
from mariogen.learn.encoder import CHANNELS, SALIENT, STEP
from mariogen.learn.reasoner import Reasoner
from mariogen.learn.settings import GRU, Protocol, Size
from mariogen.records import Array


class View(Enum):
    """What a model is shown of a clip."""

    NOTHING = auto()
    STEPS = auto()  # every 4th frame
    SHUFFLED = auto()  # those, with the encoded time steps in random order
    MIDDLE = auto()  # one frame
    SIXTEEN = auto()  # frames, evenly spaced

    def frames(self, length: int) -> Array:
        """Which of a clip's frames."""
        if self is View.SIXTEEN:
            return np.linspace(0, length - 1, 16).round().astype(int)
        if self is View.MIDDLE:
            return np.array([length // 2])
        return np.arange(0, 0 if self is View.NOTHING else length, STEP)


class Model(NamedTuple):
    head: Callable[[Shape, int], nn.Module]
    summary: str
    view: View = View.STEPS
    guided: bool = False  # in the labelled protocol, it also learns from its questions' evidence


TABLE = {
    "ours": Model(Reasoner, "spatio-temporal attention that knows time, order and counts", guided=True),
    "V": Model(baselines.VideoOnly, "video only"),
    "Q": Model(baselines.QuestionOnly, "question only", View.NOTHING),
    "AP": Model(baselines.Fusing, "average pooling"),
    "1-T": Model(partial(baselines.TemporalAttention, hops=1), "temporal attention"),
    "2-T": Model(partial(baselines.TemporalAttention, hops=2), "temporal attention, twice"),
    "ST": Model(baselines.SpatioTemporalAttention, "spatio-temporal attention"),
    "GC": Model(baselines.GlobalContext, "global context", View.SIXTEEN),
    "ours-one-frame": Model(Reasoner, "control: ours on the middle frame alone", View.MIDDLE),
    "ours-shuffled": Model(
        Reasoner, "control: ours on time steps in random order", View.SHUFFLED, guided=True
    ),
    "ours-unguided": Model(Reasoner, "control: ours without the evidence loss"),
}

BODIES: dict[tuple[Protocol, Size], tuple[Callable[[], nn.Module], Shape]] = {
    ("labelled", "small"): (
        backbones.Frozen,
        Shape(cells=SALIENT + 1, channels=CHANNELS, steps=16, width=128, attention=64, gain=8),
    ),
    ("paper", "small"): (
        backbones.small_network,
        Shape(cells=70, channels=96, steps=8, width=128, attention=64),
    ),
    ("paper", "paper"): (
        backbones.paper_network,
        Shape(cells=70, channels=512, steps=4, width=512, attention=512, dropout=0.5),
    ),
}


def view_of(model: str, protocol: Protocol) -> View:
    """The frozen encoder knows one frame rate, so there GC brings its features to 16 steps instead."""
    view = TABLE[model].view
    return View.STEPS if view is View.SIXTEEN and protocol == "labelled" else view


@dataclass(frozen=True)
class Language:
    """The words that a network reads and the answers that it can give."""

    reader: str
    words: list[str]  # of the GRU
    sentence_width: int  # of a pretrained reader
    answers: list[str]

    def encode(self, texts: Sequence[str]) -> Tensor:
        if self.reader == GRU:
            return text.number_words(texts, self.words)
        return text.embed_sentences(texts, self.reader)


class Network(nn.Module):
    def __init__(self, model: str, protocol: Protocol, size: Size, language: Language) -> None:
        super().__init__()
        backbone, shape = BODIES[protocol, size]
        self.view = view_of(model, protocol)
        self.backbone = nn.Identity() if self.view is View.NOTHING else backbone()
        if language.reader == GRU:
            self.reader: nn.Module = text.WordReader(len(language.words), shape.width)
        else:
            self.reader = text.sentence_reader(language.sentence_width, shape.width)
        self.head = TABLE[model].head(shape, len(language.answers))

    def forward(self, video: Tensor, question: Tensor, clip: Tensor | None = None) -> Reply:
        """`clip` says which video each question is about, where questions share them."""
        cells = self.backbone(video)
        reply: Reply = self.head(
            cells if clip is None else cells.index_select(0, clip), self.reader(question)
        )
        return reply
