"""The commands that score a model."""

import json
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import mariogen
from mariogen.cli.options import (
    DEFAULT_DATA,
    Data,
    Fps,
    Lexicon,
    Limit,
    SetName,
    Subsets,
    names_in,
)
from mariogen.errors import InputError

if TYPE_CHECKING:
    from mariogen.dataset import Dataset
    from mariogen.exchange.scoring.report import Report
    from mariogen.qa.question import Questions

Split = Annotated[str, Option(metavar="NAME", help="train, validation, test or all.")]
AsJson = Annotated[bool, Option("--json", help="Print the report as JSON.")]


def score(
    predictions: Annotated[Path, Argument(help="JSONL, JSON, CSV or Parquet, of id and prediction.")],
    against: Annotated[Path | None, Option(metavar="FILE", help="Other predictions to compare with.")] = None,
    subset: Subsets = None,
    split: Split = "test",
    limit: Limit = None,
    fps: Fps = None,
    lexicon: Lexicon = None,
    wups: Annotated[bool, Option("--wups", help="Add WUPS at 0 and 0.9.")] = False,
    as_json: AsJson = False,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Score a file of predictions, beside the blind baseline."""
    from mariogen.exchange.scoring.predictions import read_predictions
    from mariogen.exchange.scoring.report import report

    dataset = mariogen.load(data, set_name)
    first, second = read_predictions(predictions), read_predictions(against) if against else None
    questions = _select(dataset, subset, split, limit, fps, lexicon)
    for path, file in ((predictions, first), (against, second)):
        if file and file.by_id.keys().isdisjoint(questions.table["id"].to_pylist()):
            raise InputError(
                f"No id in {path}, such as {next(iter(file.by_id))!r:.60}, is a chosen question of {data}. "
                "Check --data, --set, --subset and --split."
            )
    _print(report(dataset, questions, first, second, lexicon=lexicon, wups=wups), as_json)


def evaluate(
    base_url: Annotated[str, Option(metavar="URL", help="Such as http://localhost:8000/v1.")],
    model: Annotated[str, Option(metavar="NAME", help="The server's name for the model.")],
    input: Annotated[
        str, Option(metavar="KIND", help="video, transcript, evidence, shuffled, frame or none.")
    ] = "video",
    frames: Annotated[
        int | None, Option(metavar="N", help="Of each clip.  [default: 16, or by --fps]")
    ] = None,
    open_ended: Annotated[bool, Option("--open-ended", help="Offer no lettered options.")] = False,
    no_rules: Annotated[bool, Option("--no-rules", help="Leave out the rules of the game.")] = False,
    no_legend: Annotated[bool, Option("--no-legend", help="Leave out the labelled picture.")] = False,
    subset: Subsets = None,
    split: Split = "test",
    limit: Limit = 2000,
    fps: Fps = None,
    lexicon: Lexicon = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: in the data's evaluations/]")] = None,
    workers: Annotated[int, Option(metavar="N", min=1, max=256, help="Requests at once.")] = 8,
    max_tokens: Annotated[int, Option(metavar="N", min=1, help="Of each reply.")] = 1024,
    timeout: Annotated[int, Option(metavar="SECONDS", min=1, max=86400, help="For each request.")] = 300,
    retries: Annotated[int, Option(metavar="N", min=0, help="For each request.")] = 4,
    as_json: AsJson = False,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Test a model behind an OpenAI-compatible server. A key is read from OPENAI_API_KEY."""
    from mariogen.exchange.scoring.predictions import read_predictions
    from mariogen.exchange.scoring.report import report
    from mariogen.exchange.served.evaluation import default_path, evaluate
    from mariogen.exchange.served.server import Server
    from mariogen.exchange.served.setup import Setup
    from mariogen.progress import say

    told = {"options": not open_ended, "rules": not no_rules, "legend": not no_legend, "lexicon": lexicon}
    setup = Setup.model_validate({"model": model, "input": input, "frames": frames, "fps": fps, **told})
    with closing(Server(base_url, max_tokens, timeout, retries)) as server:
        dataset = mariogen.load(data, set_name)
        questions = _select(dataset, subset, split, limit, fps, lexicon)
        out = out or default_path(dataset, setup)
        failures = evaluate(dataset, questions, setup, server, out, workers)
    _print(report(dataset, questions, read_predictions(out), lexicon=lexicon), as_json)
    for cause, count in failures.most_common():
        say(f"No reply to {count:,} questions: {cause}")
    say(f"The replies are in {out}.{' The same command asks for the rest.' if failures else ''}")
    if failures:
        raise Exit(1)


def _select(
    data: "Dataset", subset: str | None, split: str, limit: int | None, fps: float | None, lexicon: str | None
) -> "Questions":
    from mariogen.exchange.sampling import select

    return select(
        data, names_in(subset), None if split.lower() == "all" else split.lower(), limit, fps, lexicon
    )


def _print(report: "Report", as_json: bool) -> None:
    from mariogen.cli.printing import print_table
    from mariogen.exchange.scoring.tables import measure_table, notes, outcome_table

    if as_json:
        print(json.dumps(report.to_json(), indent=1))
        return
    print("In percent, with 95% intervals. The blind baseline sees only the question and its options.\n")
    print_table(*measure_table(report), labels=2)
    print_table(*outcome_table(report))
    for note in notes(report):
        print(note)
