"""The commands that train models and ask them."""

import time
from collections.abc import Container, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mariogen.cli.options import DEFAULT_DATA, Data, SetName
from mariogen.errors import InputError

TASKS = ("curriculum", "causal", "story", "storyboard")
MODELS = "ours, V, Q, AP, 1-T, 2-T, ST, GC, ours-one-frame, ours-shuffled, ours-unguided, or all."


def train(
    task: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(TASKS)}.")] = "curriculum",
    cases: Annotated[str, Option(metavar="LIST", help="Train on 1: NT, 2: NT+ET, 3: NT+ET+HT.")] = "1,2,3",
    models: Annotated[str, Option(metavar="NAMES", help=MODELS)] = "ours,Q",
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
    from mariogen.cli.printing import print_table
    from mariogen.learn.settings import TrainSettings

    study = {"cases": cases, "models": models, "seeds": seeds, "matched": matched, "set_name": set_name}
    method = {"protocol": protocol, "size": size, "reader": reader, "device": device}
    length = {"minutes": minutes, "steps": steps, "encoder_steps": encoder_steps}
    settings = TrainSettings.model_validate({"name": name, **study, **method, **length})
    if task.lower() not in TASKS:
        raise InputError(f"Unknown task {task!r}. Choose from {', '.join(TASKS)}.")
    require_torch()
    if task.lower() == "storyboard":
        _train_storyboards(data, settings.model_dump(exclude_defaults=True), started)
        return
    if task.lower() != "curriculum":
        _train_choices(data, task.lower(), settings.model_dump(exclude_defaults=True))
        return
    from mariogen.learn.runs import Run
    from mariogen.learn.study import train
    from mariogen.learn.tables import accuracy_table

    run = Run.open(train(data, settings, started))
    table = accuracy_table(run.results())
    print(f"Test accuracy in percent, protocol `{settings.protocol}`\n")
    print_table(table.headings, table.rows, table.labels)
    print(f"The report is {run.report}")


def _train_storyboards(data: Path, given: dict[str, object], started: float) -> None:
    from mariogen.cli.printing import print_table
    from mariogen.learn.storyboards.settings import StoryboardSettings
    from mariogen.learn.storyboards.study import results_table, train_storyboards

    _refuse_unused("storyboard", given, StoryboardSettings.model_fields)
    path = train_storyboards(data, StoryboardSettings.model_validate(given), started)
    print("On the test split: Kendall's tau of ordering, and retrieval at two cut-offs\n")
    print_table(*results_table(path))
    print(f"The run is {path}")


def _train_choices(data: Path, task: str, given: dict[str, object]) -> None:
    from mariogen.cli.printing import print_table
    from mariogen.learn.settings import TaskSettings
    from mariogen.learn.stories.study import results_table, train_choices

    _refuse_unused(task, given, TaskSettings.model_fields)
    path = train_choices(data, task, TaskSettings.model_validate(given))
    print("Test accuracy in percent, choosing among the options\n")
    print_table(*results_table(path))
    print(f"The run is {path}")


def _refuse_unused(task: str, given: Iterable[str], used: Container[str]) -> None:
    if unused := [name for name in given if name not in used]:
        raise InputError(f"--task {task} takes no --{unused[0]}.")


def ask(
    run: Annotated[str, Argument(metavar="RUN", help="A run's name in the data folder, or its path.")],
    video: Annotated[Path, Argument(metavar="VIDEO", help="An MP4 or GIF of this game, 3 to 6 s long.")],
    question: Annotated[str, Argument(metavar="QUESTION")],
    model: Annotated[str | None, Option(metavar="NAME", help="[default: the run's first]")] = None,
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

    answer = Answerer(path, model, case, seed)(frames, question)
    if answer.unknown_words:
        say(f"The model never trained on these words: {', '.join(answer.unknown_words)}.")
    say(f"Confidence: {answer.confidence:.0%}")
    print(answer.value.replace("_", " "))


def require_torch() -> None:
    if not (find_spec("torch") and find_spec("safetensors")):
        raise InputError(
            "Models need PyTorch, from the `train` extra: pip install '.[train]' in the checkout."
        )
