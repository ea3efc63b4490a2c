"""The curriculum's networks as choosers: each option's score is that of the answer with its text."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mariogen.learn import text
from mariogen.learn.batches import Videos
from mariogen.learn.models import Language, Network
from mariogen.learn.optimising import Recipe
from mariogen.learn.reasoner import evidence_loss
from mariogen.learn.settings import GRU
from mariogen.learn.stories.choices import Choices, Learner, Scores
from mariogen.records import Array

RECIPES = {
    "ours": Recipe(steps=1500, batch=128, rate=3e-3, matrix_rate=0.02),
    "Q": Recipe(steps=600, batch=128, rate=3e-3, matrix_rate=0.02, check_steps=100),
}


class Batch(NamedTuple):
    video: Tensor
    question: Tensor
    options: Tensor
    evidence: Tensor | None


class Chooser(nn.Module):
    def __init__(self, model: str, language: Language) -> None:
        super().__init__()
        self.network = Network(model, "labelled", "small", language)

    def forward(self, batch: Batch) -> Scores:
        reply = self.network(batch.video, batch.question)
        scores = reply.logits.gather(1, batch.options)
        return Scores(scores, 0.0 if batch.evidence is None else evidence_loss(reply.found, batch.evidence))


def ours(choices: Choices, videos: Videos, evidence: Array) -> Learner:
    unseeing = blind(choices, "ours")

    def batch(rows: Array) -> Batch:
        video = videos([choices.clips[clip] for clip in choices.clip[rows]])
        counts = torch.from_numpy(evidence[rows, : video.shape[1]])
        return Batch._make(unseeing.batch(rows))._replace(video=video, evidence=counts)

    return unseeing._replace(batch=batch)


def blind(choices: Choices, model: str = "Q") -> Learner:
    language = Language(GRU, text.vocabulary_of(choices.training_texts()), 0, choices.option_texts)
    questions = language.encode(choices.texts)

    def batch(rows: Array) -> Batch:
        options = torch.from_numpy(choices.options[rows])
        return Batch(torch.empty(len(rows), 0), questions[choices.text[rows]], options, None)

    words = {"words": language.words, "options": language.answers}
    return Learner(lambda: Chooser(model, language), batch, RECIPES[model], words)
