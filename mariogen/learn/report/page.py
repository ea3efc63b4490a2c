"""A run as one HTML page that needs no other file. It opens with what the run found, in plain words."""

import base64
from importlib.resources import files
from statistics import fmean

import numpy as np
from jinja2 import Environment, StrictUndefined

from mariogen.arrays import Floats
from mariogen.dataset import Dataset
from mariogen.figures.showcase import Summary
from mariogen.learn.models.registry import MODELS, View
from mariogen.learn.report import plots, tables
from mariogen.learn.report.gallery import exhibits, hard_questions, predictions_of
from mariogen.learn.report.tables import by_model_and_case, mean_and_interval
from mariogen.learn.runs import Job, Run
from mariogen.qa.audit.intervals import Resampler
from mariogen.qa.text.wording import sentence
from mariogen.schema.question import Questions
from mariogen.store.files import write_text

HARD = "questions that depend on the order of events"
ADDED = {(1, 2): "easy temporal questions", (2, 3): "hard temporal questions", (1, 3): "temporal questions"}
TRAINED_ON = {1: "no temporal questions", 2: "easy temporal questions", 3: "easy and hard temporal questions"}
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


def write_report(run: Run, data: Dataset) -> None:
    results, folder = run.results(), files(__package__)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["embedded"] = _embedded
    page = environment.from_string((folder / "page.jinja").read_text(encoding="utf-8")).render(
        style=(folder / "page.css").read_text(encoding="utf-8"),
        run=run,
        settings=run.settings,
        results=results,
        models=MODELS,
        tables=tables,
        plots=plots,
        summary=summarise(run, data),
        hold_outs=data.settings("HT").hold_outs,
        exhibits=exhibits(run, data),
    )
    write_text(run.report, page)


def _embedded(content: str | bytes, kind: str) -> str:
    encoded = base64.b64encode(content.encode() if isinstance(content, str) else content)
    return f"data:image/{kind};base64,{encoded.decode()}"


def summarise(run: Run, data: Dataset) -> Summary:
    cases, hard = run.settings.cases, hard_questions(run, data)
    groups = by_model_and_case(run.results())
    scores = {key: [seed["accuracy"]["HT"] for seed in seeds] for key, seeds in groups.items()}
    first, last = scores[run.lead, cases[0]], scores[run.lead, cases[-1]]
    is_clear = _seeds_agree(first, last) and _episodes_agree(run, data, hard)
    context = f"That is the accuracy of {MODELS[run.lead].description} on {len(hard):,} test questions"
    context += f", as the mean of {len(last)} seeds." if len(last) > 1 else "."
    for model in run.settings.models:
        if model != run.lead and MODELS[model].view is View.NOTHING:
            context += (
                f" {sentence(MODELS[model].description)} scored {fmean(scores[model, cases[-1]]):.1f}%."
            )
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


def _terms(run: Run) -> dict[str, str]:
    """A control is defined in terms of its model, so that one comes first, whether it ran or not."""
    names = [name for model in run.settings.models for name in (MODELS[model].control_of, model) if name]
    models = {name: MODELS[name].definition or sentence(f"{MODELS[name].description}.") for name in names}
    return TERMS | models | {run.settings.protocol: PROTOCOLS[run.settings.protocol]}


def _seeds_agree(first: list[float], last: list[float]) -> bool:
    """Whether the 95% interval of the change, over seeds, leaves out zero."""
    change, interval = mean_and_interval([after - before for before, after in zip(first, last, strict=True)])
    return abs(change) > (interval or 0)


def _episodes_agree(run: Run, data: Dataset, hard: Questions) -> bool:
    """The same over test episodes, since another sample of them could give another result."""
    first, last = (_hits(run, data, hard, run.settings.cases[end]) for end in (0, -1))
    change = Resampler(np.asarray(hard.table["episode"])).estimate(last - first)
    return change.low > 0 or change.high < 0


def _hits(run: Run, data: Dataset, questions: Questions, case: int) -> Floats:
    """For each question, the share of seeds with which the run's lead is right."""
    seeds = [predictions_of(run, Job(run.lead, case, seed), data) for seed in range(run.settings.seeds)]
    return np.array([fmean(seed[item.id] == item.value for seed in seeds) for item in questions])
