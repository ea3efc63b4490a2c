"""Each question's scores, by every metric. A metric that doesn't apply to a question is absent."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from mariogen.arrays import Floats
from mariogen.dataset import Dataset
from mariogen.evaluation import replies
from mariogen.evaluation.scoring.predictions import Prediction
from mariogen.evaluation.scoring.reward import fields_of, known_lexicons
from mariogen.evaluation.scoring.wups import THRESHOLDS, wups
from mariogen.qa.audit.baselines import BlindBaselines
from mariogen.qa.columns import with_columns
from mariogen.qa.ordering import kendall_tau, order_text
from mariogen.schema.question import Question, Questions

EXACT_TYPES = ("DB", "DC")  # NExT-QA gives a yes, a no or a count no partial credit
BLIND_BASELINE = "question and options"

GROUNDED = 0.5  # the IoP from which a right answer counts for Acc@GQA


class Scored(NamedTuple):
    # right, missing, cut_off, unreadable, or a wrong answer's: its option's type, or not_an_option
    outcome: str
    scores: dict[str, float]


def score_item(
    item: Question,
    prediction: Prediction | None,
    names: Mapping[str, str],
    *,
    with_wups: bool,
    grounding: bool,
    other_names: Sequence[Mapping[str, str]] = (),
) -> Scored:
    """`names` are those of the item's lexicon. A reply may also use `other_names`, or bundled ones."""
    reply = prediction.reply if prediction and not prediction.cut_off else ""
    lexicons, open_ended = [*known_lexicons(names), *other_names], bool(prediction and prediction.open_ended)
    value = replies.read(reply, fields_of(item), lexicons, open_ended=open_ended)
    right = value == item.value
    scores = {"accuracy": float(right)}
    if item.keyframes:
        scores["tau"] = kendall_tau(value.split(), item.value.split()) if value else 0.0
    else:
        if with_wups:
            scores |= _wups(item, reply, value, names)
        if grounding and item.spans:
            iou, iop = overlap(prediction.span if prediction else None, item.spans)
            scores |= {"iou": iou, "iop": iop, "acc_gqa": float(right and iop >= GROUNDED)}
    return Scored(_outcome(item, prediction, value), scores)


def blind_hits(data: Dataset, questions: Questions) -> Floats:
    """What the audit's blind baseline gets right, having learnt from the other training questions."""
    hits: dict[str, bool] = {}
    for subset in pc.unique(questions.table["subset"]).to_pylist():
        table = data.questions(subset).table
        asked = pc.is_in(table["id"], questions.table["id"].combine_chunks())
        chosen = table.filter(asked)
        if table["keyframes"].null_count == 0:  # a storyboard's guess is the order that it is shown in
            right = [item.value == order_text(range(len(item.evidence))) for item in Questions(chosen)]
        else:
            splits = pc.if_else(asked, "test", pc.replace_substring(table["split"], "test", "unused"))
            right = BlindBaselines(with_columns(table, {"split": splits})).all()[BLIND_BASELINE].tolist()
        hits |= dict(zip(chosen["id"].to_pylist(), right, strict=True))
    return np.array([hits[id] for id in questions.table["id"].to_pylist()], float)


def _wups(item: Question, reply: str, value: str | None, names: Mapping[str, str]) -> dict[str, float]:
    """A reply that names an answer, even by its letter, is taken as that answer's text."""
    texts = {**names, **dict(zip(item.option_values, item.options, strict=True))}
    text = texts.get(value, value) if value else replies.final_answer(reply)[: replies.LONGEST_ANSWER]
    exact = item.nextqa_type in EXACT_TYPES
    return {
        f"wups_{threshold:g}": float(value == item.value) if exact else wups(text, item.answer, threshold)
        for threshold in THRESHOLDS
    }


def _outcome(item: Question, prediction: Prediction | None, value: str | None) -> str:
    if prediction is None:
        return "missing"
    if value is None:
        return "cut_off" if prediction.cut_off else "unreadable"
    if item.keyframes:
        return "right" if value == item.value else "wrong_order"
    return dict(zip(item.option_values, item.option_types, strict=True)).get(value, "not_an_option")


class Overlap(NamedTuple):
    """How well a predicted span meets the evidence, by the metrics of NExT-GQA."""

    iou: float  # over the union
    iop: float  # over the prediction


def overlap(predicted: Sequence[float] | None, spans: Sequence[Sequence[float]]) -> Overlap:
    """Each metric takes the span that suits it best. A missing prediction scores 0."""
    if predicted is None or not spans:
        return Overlap(0.0, 0.0)
    return Overlap(*map(max, zip(*(_overlap(*predicted, *span) for span in spans), strict=True)))


def _overlap(start: float, end: float, true_start: float, true_end: float) -> Overlap:
    if start == end:
        return Overlap(0.0, float(true_start <= start <= true_end))
    shared = max(min(end, true_end) - max(start, true_start), 0.0)
    union = max(end, true_end) - min(start, true_start)
    return Overlap(shared / union, round(shared / (end - start), 9))  # or an exact half may fall short
