"""Attention, drawn over the clips of a few test questions."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from mariogen.arrays import Floats
from mariogen.dataset import Dataset
from mariogen.evaluation.prompts import Prompts
from mariogen.learn.answering import Answerer, Gaze
from mariogen.learn.models.registry import MODELS
from mariogen.learn.runs import Job, Run
from mariogen.records import HEIGHT, WIDTH
from mariogen.schema import FPS
from mariogen.schema.question import Question, Questions

ASKS = ("target", "count", "place", "means")
STILLS = 5
REACH = 22  # pixels around an attended cell
AMBER, CYAN = "#ffb000", "#22d3ee"


class Still(NamedTuple):
    seconds: float
    png: bytes


class Strip(NamedTuple):
    model: str
    answers: dict[int, tuple[str, bool]]  # by case: what it said, and whether that is right
    stills: list[Still]
    timeline: list[tuple[float, float]]  # at each step, from 0 to 1: attention, and the reference


class Exhibit(NamedTuple):
    question: Question
    strips: list[Strip]


def exhibits(run: Run, data: Dataset) -> list[Exhibit]:
    """The first HT test question of several kinds, whether the models get it right or not."""
    ranks = {model: rank for model in run.settings.models if (rank := MODELS[model].gallery_rank) is not None}
    models = sorted(ranks, key=ranks.__getitem__)[:2]
    hard = hard_questions(run, data)
    asks = hard.table["ask"].to_pylist()
    questions = [hard[asks.index(ask)] for ask in ASKS if ask in asks]
    strips = [_strips(run, model, questions, data) for model in models]
    return [Exhibit(question, found) for question, *found in zip(questions, *strips, strict=True) if found]


def _strips(run: Run, model: str, questions: list[Question], data: Dataset) -> list[Strip]:
    answerer, strips = Answerer(run.path, model, device=run.settings.device), []
    predictions = {case: predictions_of(run, Job(model, case, 0), data) for case in run.settings.cases}
    names = Prompts(data.settings("HT")).names
    for question in questions:
        gaze = answerer(data.clip(question, half=True), question.question).gaze
        assert gaze is not None
        gaze = gaze._replace(attention=gaze.attention / max(gaze.attention.max(), 1e-3))
        over_time = gaze.attention.sum(1)
        timeline = np.stack([over_time / max(over_time.max(), 1), gaze.reference.sum(1).clip(max=1)], 1)
        values = {case: predicted[question.id] for case, predicted in predictions.items()}
        answers = {case: (names.get(value, value), value == question.value) for case, value in values.items()}
        stills = [_still(question, step, gaze, data) for step in _highlights(timeline.max(1))]
        strips.append(Strip(model, answers, stills, [tuple(row) for row in timeline.tolist()]))
    return strips


def hard_questions(run: Run, data: Dataset) -> Questions:
    """Those of HT that the run was tested on."""
    table, predicted = data.questions("HT", "test").table, predictions_of(run, run.jobs[0], data)
    return Questions(table.filter([id in predicted for id in table["id"].to_pylist()]))


def predictions_of(run: Run, job: Job, data: Dataset) -> dict[str, str]:
    table = data.folder.read(run.predictions(job).relative_to(data.path).as_posix())
    return dict(zip(table["id"].to_pylist(), table["prediction"].to_pylist(), strict=True))


def _highlights(interest: Floats) -> list[int]:
    """The steps of most interest, and then those farthest from them."""
    chosen: list[int] = []
    for _ in range(min(STILLS, len(interest))):
        distance = np.abs(np.arange(len(interest))[:, None] - chosen).min(1, initial=len(interest))
        chosen.append(int(np.argmax(np.where(distance, interest + 0.2 * distance / len(interest), -1))))
    return sorted(chosen)


def _still(question: Question, step: int, gaze: Gaze, data: Dataset) -> Still:
    frame = question.begin + step * gaze.frames_per_step
    (pixels,) = data.frames(question.episode, frame, frame + 1, skin=question.skin)
    places = gaze.places[step] * (WIDTH, HEIGHT)
    attention, reference = gaze.attention[step], gaze.reference[step]
    picture = Image.fromarray((pixels * _light(places, np.maximum(attention, reference))).astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for colour, weights in ((AMBER, attention), (CYAN, reference)):
        for place in places[(weights > 0.4) & places.any(1)][:3]:
            pen.ellipse((*(place - REACH), *(place + REACH)), outline=colour, width=3)
    png = io.BytesIO()
    picture.save(png, "PNG")
    return Still((frame - question.begin) / FPS, png.getvalue())


def _light(places: Floats, weights: Floats) -> Floats:
    """[240, 320, 1]: dim, except where the model looks. A cell about the whole scene lights all of it."""
    y, x, _ = np.indices((HEIGHT, WIDTH, 1), np.float32)
    light = np.zeros_like(x)
    for (across, down), weight in zip(places[weights > 0.05], weights[weights > 0.05], strict=True):
        distance = np.hypot(x - across, y - down) if across else 0
        light = np.maximum(light, weight * np.clip(2 - distance / REACH, 0, 1))
    return np.asarray(0.6 + 0.4 * light.clip(max=1))
