"""What a run found, in sentences that need none of the study's terms, and then those terms."""

from statistics import fmean

import numpy as np

from mariogen.dataset import Dataset
from mariogen.figures.showcase import Summary
from mariogen.learn.gallery import hard_questions, predictions_of
from mariogen.learn.models import TABLE
from mariogen.learn.runs import Job, Run
from mariogen.learn.settings import PAPER_MODELS
from mariogen.learn.tables import by_model_and_case, mean_and_interval
from mariogen.qa.intervals import Resampler
from mariogen.qa.question import Questions
from mariogen.qa.wording import sentence
from mariogen.records import Array

HARD = "questions that depend on the order of events"
ADDED = {(1, 2): "easy temporal questions", (2, 3): "hard temporal questions", (1, 3): "temporal questions"}
TRAINED_ON = {1: "no temporal questions", 2: "easy temporal questions", 3: "easy and hard temporal questions"}
OURS = "mariogen's own model"
BLIND = {"Q": "a model that sees only the question", "V": "a model that sees only the video"}
TERMS = {
    "NT": "No temporal reasoning. The question is about one event, or counts over the whole clip.",
    "ET": "Easy temporal reasoning. The question says before, after or when, but that doesn't matter.",
    "HT": "Hard temporal reasoning. The answer depends on the order of events.",
    "case": (
        "What a model is trained on: NT in case 1, NT and ET in case 2, and all three in case 3. "
        "Every model is tested on all three."
    ),
}
PROTOCOLS = {
    "labelled": (
        "The protocol by which these models were trained. One video encoder first learnt from the "
        "simulator's labels, and was then frozen and shared. That is more supervision than the paper had, "
        "so the figures test the reasoning, not the seeing."
    ),
    "paper": "The protocol by which these models were trained: end to end, and from answers alone.",
}


def summarise(run: Run, data: Dataset) -> Summary:
    cases, hard = run.settings.cases, hard_questions(run, data)
    groups = by_model_and_case(run.results())
    scores = {key: [seed["accuracy"]["HT"] for seed in seeds] for key, seeds in groups.items()}
    first, last = scores[run.lead, cases[0]], scores[run.lead, cases[-1]]
    is_clear = _seeds_agree(first, last) and _episodes_agree(run, data, hard)
    context = f"That is the accuracy of {_described(run.lead)} on {len(hard):,} test questions"
    context += f", as the mean of {len(last)} seeds." if len(last) > 1 else "."
    if run.lead != "Q" and "Q" in run.settings.models:
        context += f" {sentence(BLIND['Q'])} scored {fmean(scores['Q', cases[-1]]):.1f}%."
    return Summary(finding(cases, fmean(first), fmean(last), is_clear), context, _terms(run))


def finding(cases: tuple[int, ...], first: float, last: float, is_clear: bool) -> str:
    """From the accuracy on HT in the first and the last case, and whether they differ by more than chance."""
    if len(cases) == 1:
        return f"With {TRAINED_ON[cases[0]]} in training, accuracy on {HARD} was {last:.1f}%."
    adding = f"Adding {ADDED[cases[0], cases[-1]]} to training"
    if not is_clear:
        return f"{adding} made no clear difference on {HARD}: {first:.1f}% right without, {last:.1f}% with."
    changed = "raised" if last > first else "lowered"
    return f"{adding} {changed} accuracy on {HARD} from {first:.1f}% to {last:.1f}%."


def _described(model: str) -> str:
    if model in PAPER_MODELS:
        return BLIND.get(model, f"the paper's model with {TABLE[model].summary}")
    return OURS if model == "ours" else f"a control for {OURS}"


def _terms(run: Run) -> dict[str, str]:
    models, protocol = {}, run.settings.protocol
    for model in run.settings.models:
        if model in PAPER_MODELS:
            models[model] = sentence(f"{_described(model)}.")
        else:  # ours comes first, since its controls are told in terms of it
            models["ours"] = f"{OURS}, with {TABLE['ours'].summary}."
            models.setdefault(model, sentence(f"{TABLE[model].summary}."))
    return TERMS | models | {protocol: PROTOCOLS[protocol]}


def _seeds_agree(first: list[float], last: list[float]) -> bool:
    """Whether the 95% interval of the change, over seeds, leaves out zero."""
    change, interval = mean_and_interval([after - before for before, after in zip(first, last, strict=True)])
    return abs(change) > (interval or 0)


def _episodes_agree(run: Run, data: Dataset, hard: Questions) -> bool:
    """The same over test episodes, since another sample of them could give another result."""
    first, last = (_hits(run, data, hard, run.settings.cases[end]) for end in (0, -1))
    change = Resampler(np.asarray(hard.table["episode"])).estimate(last - first)
    return change.low > 0 or change.high < 0


def _hits(run: Run, data: Dataset, questions: Questions, case: int) -> Array:
    """For each question, the share of seeds with which the run's lead is right."""
    seeds = [predictions_of(run, Job(run.lead, case, seed), data) for seed in range(run.settings.seeds)]
    return np.array([fmean(seed[item.id] == item.value for seed in seeds) for item in questions])
