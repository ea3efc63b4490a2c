"""The commands that train models and ask them."""

import time
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

from typer import Argument, Option

from mariogen.cli.options import DEFAULT_DATA, Data, SetName, names_in
from mariogen.errors import InputError
from mariogen.learn.models.registry import MODELS

# Each task's settings and its experiment, in `mariogen.learn`. They are slow to import, so they are named.
TASKS = {
    "curriculum": ("settings:TrainSettings", "study:Curriculum"),
    "causal": ("settings:TaskSettings", "stories.study:Causal"),
    "story": ("settings:TaskSettings", "stories.study:Story"),
    "storyboard": ("settings:StoryboardSettings", "storyboards.study:Storyboards"),
}
BLIND = " or ".join(name for name, model in MODELS.items() if model.blind)


def train(
    task: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(TASKS)}.")] = "curriculum",
    cases: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Train on 1: NT, 2: NT+ET, 3: NT+ET+HT. [default: 1,2,3]"),
    ] = None,
    models: Annotated[
        list[str] | None, Option(metavar="NAMES", help=f"{', '.join(MODELS)}, or all. [default: ours,Q]")
    ] = None,
    minutes: Annotated[
        float | None, Option(metavar="M", help="Fit the whole run into this time, and record its steps.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="RUN", help="Its folder under runs/. [default: made from the settings]")
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Training steps of each model.")] = None,
    encoder_steps: Annotated[int | None, Option(metavar="N", help="Those of the shared encoder.")] = None,
    seeds: Annotated[int, Option(metavar="N", help="Train each model N times, for intervals.")] = 1,
    matched: Annotated[
        bool, Option("--matched", help="Give every case as many training questions as case 1.")
    ] = False,
    protocol: Annotated[
        str, Option(metavar="NAME", help="labelled: on a frozen encoder. paper: end to end, from answers.")
    ] = "labelled",
    size: Annotated[str, Option(metavar="NAME", help="Of the paper protocol: small or paper.")] = "small",
    reader: Annotated[
        str, Option(metavar="NAME", help="gru, or a pretrained sentence encoder's name or folder.")
    ] = "gru",
    device: Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or mps.")] = "auto",
    data: Data = DEFAULT_DATA,
    set_name: SetName = "default",
) -> None:
    """Train models on each case, and test them on NT, ET and HT. Run it again to resume."""
    started = time.monotonic()
    study = {"cases": names_in(cases), "models": names_in(models), "seeds": seeds, "matched": matched}
    method = {"protocol": protocol, "size": size, "reader": reader, "device": device}
    length = {"minutes": minutes, "steps": steps, "encoder_steps": encoder_steps}
    options = {"name": name, "set_name": set_name, **study, **method, **length}
    usual = signature(train).parameters
    given: dict[str, object] = {key: value for key, value in options.items() if value != usual[key].default}
    if task.lower() not in TASKS:
        raise InputError(f"Unknown task {task!r}. Choose from {', '.join(TASKS)}.")
    _run_task(task.lower(), given, data, started)


def _run_task(task: str, given: dict[str, object], data: Path, started: float) -> None:
    from mariogen.cli.printing import print_table
    from mariogen.learn.runs import REPORT, read_results

    settings_name, experiment_name = (f"mariogen.learn.{name}" for name in TASKS[task])
    # Bad settings are refused before torch is imported, which is slow.
    settings_type = resolve_name(settings_name)
    if unused := [name for name in given if name not in settings_type.model_fields]:
        raise InputError(f"--task {task} takes no --{unused[0]}.")
    settings = settings_type.model_validate(given)
    require_torch()
    experiment = resolve_name(experiment_name)(settings, started)
    path = experiment.run(data)
    print(f"{experiment.caption}\n")
    print_table(*experiment.table(read_results(path)))
    print(f"The report is {path / REPORT}" if (path / REPORT).exists() else f"The run is {path}")


def ask(
    run: Annotated[str, Argument(metavar="RUN", help="A run's name in the data folder, or its path.")],
    video: Annotated[Path, Argument(metavar="VIDEO", help="An MP4 or GIF of this game, 3 to 6 s long.")],
    question: Annotated[str, Argument(metavar="QUESTION")],
    model: Annotated[
        str | None, Option(metavar="NAME", help=f"[default: the run's first that isn't {BLIND}]")
    ] = None,
    case: Annotated[int | None, Option(metavar="N", help="[default: the run's highest]")] = None,
    seed: Annotated[int, Option(metavar="N", help="Which of a run with several --seeds.")] = 0,
    data: Data = DEFAULT_DATA,
) -> None:
    """Ask a trained model a question about a video."""
    from mariogen.learn.runs import Run
    from mariogen.learn.video import read_video
    from mariogen.progress import say

    path, frames = Run.find(run, data).path, read_video(video)
    require_torch()
    from mariogen.learn.answering import Answerer

    answerer = Answerer(path, model, case, seed)
    answer = answerer(frames, question)
    if answer.unknown_words:
        say(f"The model never trained on these words: {', '.join(answer.unknown_words)}.")
    say(f"Confidence of {answerer.job}: {answer.confidence:.0%}")
    print(answer.value.replace("_", " "))


def require_torch() -> None:
    if not all(map(find_spec, ("torch", "safetensors", "scipy"))):
        raise InputError(
            "Models need PyTorch and SciPy, from the `train` extra: pip install '.[train]' in the checkout."
        )
