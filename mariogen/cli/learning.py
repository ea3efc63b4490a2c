"""The commands that train models and ask them."""

import time
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

from mariogen.cli.options import DEFAULT_DATA, Data, SetName, names_in
from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.learn.settings import TaskSettings

Settings = TypeVar("Settings", bound="TaskSettings")

TASKS = ("curriculum", "causal", "story", "storyboard")
MODELS = "ours, V, Q, AP, 1-T, 2-T, ST, GC, ours-one-frame, ours-shuffled, ours-unguided, or all."


def train(
    task: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(TASKS)}.")] = "curriculum",
    cases: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Train on 1: NT, 2: NT+ET, 3: NT+ET+HT. [default: 1,2,3]"),
    ] = None,
    models: Annotated[list[str] | None, Option(metavar="NAMES", help=f"{MODELS} [default: ours,Q]")] = None,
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
    match task.lower():
        case "curriculum":
            _train_curriculum(data, given, started)
        case "causal" | "story":
            _train_choices(data, task.lower(), given)
        case "storyboard":
            _train_storyboards(data, given, started)
        case _:
            raise InputError(f"Unknown task {task!r}. Choose from {', '.join(TASKS)}.")


def _train_curriculum(data: Path, given: dict[str, object], started: float) -> None:
    from mariogen.learn.settings import TrainSettings

    settings = _settings(TrainSettings, "curriculum", given)
    from mariogen.cli.printing import print_table
    from mariogen.learn.runs import Run
    from mariogen.learn.study import train
    from mariogen.learn.tables import accuracy_table

    run = Run.open(train(data, settings, started))
    table = accuracy_table(run.results())
    print(f"Test accuracy in percent, protocol `{settings.protocol}`\n")
    print_table(table.headings, table.rows, table.labels)
    print(f"The report is {run.report}")


def _train_storyboards(data: Path, given: dict[str, object], started: float) -> None:
    from mariogen.learn.settings import StoryboardSettings

    settings = _settings(StoryboardSettings, "storyboard", given)
    from mariogen.cli.printing import print_table
    from mariogen.learn.storyboards.study import results_table, train_storyboards

    path = train_storyboards(data, settings, started)
    print("On the test split: Kendall's tau of ordering, and retrieval at two cut-offs\n")
    print_table(*results_table(path))
    print(f"The run is {path}")


def _train_choices(data: Path, task: str, given: dict[str, object]) -> None:
    from mariogen.learn.settings import TaskSettings

    settings = _settings(TaskSettings, task, given)
    from mariogen.cli.printing import print_table
    from mariogen.learn.stories.study import results_table, train_choices

    path = train_choices(data, task, settings)
    print("Test accuracy in percent, choosing among the options\n")
    print_table(*results_table(path))
    print(f"The run is {path}")


def _settings(kind: type[Settings], task: str, given: dict[str, object]) -> Settings:
    """Everything that can be refused before torch is imported, which is slow."""
    if unused := [name for name in given if name not in kind.model_fields]:
        raise InputError(f"--task {task} takes no --{unused[0]}.")
    settings = kind.model_validate(given)
    require_torch()
    return settings


def ask(
    run: Annotated[str, Argument(metavar="RUN", help="A run's name in the data folder, or its path.")],
    video: Annotated[Path, Argument(metavar="VIDEO", help="An MP4 or GIF of this game, 3 to 6 s long.")],
    question: Annotated[str, Argument(metavar="QUESTION")],
    model: Annotated[
        str | None, Option(metavar="NAME", help="[default: the run's first that isn't V or Q]")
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
    if not (find_spec("torch") and find_spec("safetensors")):
        raise InputError(
            "Models need PyTorch, from the `train` extra: pip install '.[train]' in the checkout."
        )
