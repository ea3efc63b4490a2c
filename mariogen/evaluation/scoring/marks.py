"""Each question's marks, by every measure. A measure that doesn't apply to a question is absent."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.evaluation import replies
from mariogen.evaluation.scoring.grounding import GROUNDED, overlap
from mariogen.evaluation.scoring.predictions import Prediction
from mariogen.evaluation.scoring.reward import fields_of, known_lexicons
from mariogen.evaluation.scoring.wups import THRESHOLDS, wups
from mariogen.qa.columns import with_columns
from mariogen.qa.guessers import Guessers
from mariogen.qa.ordering import kendall_tau, order_text
from mariogen.qa.question import Question, Questions
from mariogen.records import Array

EXACT_TYPES = ("DB", "DC")  # NExT-QA gives a yes, a no or a count no partial credit
BLIND_GUESSER = "question and options"


class Marked(NamedTuple):
    # right, missing, cut_off, unreadable, or a wrong answer's: its option's type, or not_an_option
    outcome: str
    marks: dict[str, float]


def mark(
    item: Question,
    prediction: Prediction | None,
    names: Mapping[str, str],
    *,
    with_wups: bool,
    grounding: bool,
    other_names: Sequence[Mapping[str, str]] = (),
) -> Marked:
    """`names` are those of the item's lexicon. A reply may also use `other_names`, or bundled ones."""
    reply = prediction.reply if prediction and not prediction.cut_off else ""
    lexicons, open_ended = [*known_lexicons(names), *other_names], bool(prediction and prediction.open_ended)
    value = replies.read(reply, fields_of(item), lexicons, open_ended=open_ended)
    right = value == item.value
    marks = {"accuracy": float(right)}
    if item.keyframes:
        marks["tau"] = kendall_tau(value.split(), item.value.split()) if value else 0.0
    else:
        if with_wups:
            marks |= _wups(item, reply, value, names)
        if grounding and item.spans:
            iou, iop = overlap(prediction.span if prediction else None, item.spans)
            marks |= {"iou": iou, "iop": iop, "acc_gqa": float(right and iop >= GROUNDED)}
    return Marked(_outcome(item, prediction, value), marks)


def blind_hits(data: Dataset, questions: Questions) -> Array:
    """What the audit's guesser gets right, having learnt from the other training questions."""
    hits: dict[str, bool] = {}
    for subset in pc.unique(questions.table["subset"]).to_pylist():
        table = data.questions(subset).table
        asked = pc.is_in(table["id"], questions.table["id"].combine_chunks())
        chosen = table.filter(asked)
        if table["keyframes"].null_count == 0:  # a storyboard's guess is the order that it is shown in
            right = [item.value == order_text(range(len(item.evidence))) for item in Questions(chosen)]
        else:
            splits = pc.if_else(asked, "test", pc.replace_substring(table["split"], "test", "unused"))
            right = Guessers(with_columns(table, {"split": splits})).all()[BLIND_GUESSER].tolist()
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
