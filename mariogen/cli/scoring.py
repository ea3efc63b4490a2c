"""The commands that score a model."""

import json
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import mariogen
from mariogen.cli.options import DEFAULT_DATA, Data, Fps, Frames, Lexicon, Limit, SetName, Subsets, names_in

if TYPE_CHECKING:
    from mariogen.evaluation.scoring.report import Report

Split = Annotated[str | None, Option(metavar="NAME", help="train, validation, test or all. [default: test]")]
AsJson = Annotated[bool, Option("--json", help="Print the report as JSON.")]


def score(
    predictions: Annotated[Path, Argument(help="JSONL, JSON, CSV or Parquet, of id and prediction.")],
    against: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Other predictions to compare with. May repeat.")
    ] = None,
    subset: Subsets = None,
    split: Split = None,
    limit: Limit = None,
    fps: Fps = None,
    frames: Frames = None,
    lexicon: Lexicon = None,
    open_ended: Annotated[
        bool, Option("--open-ended", help="The prompts had no options, so a letter is no answer.")
    ] = False,
    wups: Annotated[bool, Option("--wups", help="Add WUPS at 0 and 0.9.")] = False,
    as_json: AsJson = False,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Score a file of predictions, beside the blind baseline."""
    from mariogen.evaluation.scoring.asked import build_answered, questions_asked
    from mariogen.evaluation.scoring.predictions import read_predictions
    from mariogen.evaluation.scoring.report import report

    dataset = mariogen.load(data, set_name)
    files = [read_predictions(path, open_ended=open_ended) for path in (predictions, *(against or ()))]
    build = build_answered(dataset, files)
    given = _given(subsets=names_in(subset), split=split, limit=limit, fps=fps, frames=frames)
    questions = questions_asked(build, files, given, lexicon)
    _print(report(build, questions, files[0], files[1:], lexicon=lexicon, wups=wups), as_json)


def evaluate(
    base_url: Annotated[str, Option(metavar="URL", help="Such as http://localhost:8000/v1.")],
    model: Annotated[str, Option(metavar="NAME", help="The server's name for the model.")],
    api_key_env: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The variable with the server's key. [default: OPENAI_API_KEY, for OpenAI and this machine]",
        ),
    ] = None,
    input: Annotated[
        str, Option(metavar="KIND", help="video, transcript, evidence, shuffled, frame or none.")
    ] = "video",
    frames: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Of each clip. Questions that need more are left out. [default: as needed, at least 16]",
        ),
    ] = None,
    open_ended: Annotated[bool, Option("--open-ended", help="Offer no lettered options.")] = False,
    no_rules: Annotated[bool, Option("--no-rules", help="Leave out the rules of the game.")] = False,
    no_legend: Annotated[bool, Option("--no-legend", help="Leave out the labelled picture.")] = False,
    subset: Subsets = None,
    split: Split = None,
    limit: Limit = 2000,
    fps: Fps = None,
    lexicon: Lexicon = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: in the data's evaluations/]")] = None,
    workers: Annotated[int, Option(metavar="N", min=1, max=256, help="Requests at once.")] = 8,
    max_tokens: Annotated[
        int | None, Option(metavar="N", min=1, help="Of each reply. [default: the server's]")
    ] = None,
    temperature: Annotated[float | None, Option(metavar="T", help="[default: the server's]")] = None,
    extra_body: Annotated[
        str, Option(metavar="JSON", help='Further fields of each request, such as {"seed": 1}.')
    ] = "{}",
    keep_going: Annotated[
        bool, Option("--keep-going", help="Though replies are cut off, or frames seem to be dropped.")
    ] = False,
    timeout: Annotated[int, Option(metavar="SECONDS", min=1, max=86400, help="For each request.")] = 1200,
    retries: Annotated[int, Option(metavar="N", min=0, help="For each request.")] = 4,
    as_json: AsJson = False,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Test a model behind an OpenAI-compatible server."""
    from mariogen.evaluation.sampling import Sampling
    from mariogen.evaluation.scoring.predictions import read_predictions
    from mariogen.evaluation.scoring.report import report
    from mariogen.evaluation.served.client import ChatClient
    from mariogen.evaluation.served.dispatch import Limits
    from mariogen.evaluation.served.evaluation import Evaluation
    from mariogen.evaluation.served.setup import Setup
    from mariogen.progress import say

    seen = _given(frames=frames, fps=fps)
    told = {"options": not open_ended, "rules": not no_rules, "legend": not no_legend, "lexicon": lexicon}
    sent = {"model": model, "input": input, "temperature": temperature, "extra_body": extra_body}
    setup = Setup.model_validate(seen | told | sent)
    sampling = Sampling(**seen, **_given(subsets=names_in(subset), split=split, limit=limit))
    with closing(ChatClient(base_url, api_key_env, timeout, retries)) as client:
        dataset = mariogen.load(data, set_name)
        evaluation = Evaluation(dataset, sampling, setup, Limits(workers, max_tokens, keep_going))
        result = evaluation.run(client, out)
    _print(report(dataset, result.questions, read_predictions(result.path), lexicon=lexicon), as_json)
    for cause, count in result.failures.most_common():
        say(f"No reply to {count:,} questions: {cause}")
    rest = " The same command asks for the rest." if result.failures else ""
    say(f"The replies are in {result.path}.{rest}")
    if result.failures or not result.is_mostly_whole:
        raise Exit(1)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _print(report: "Report", as_json: bool) -> None:
    from mariogen.cli.printing import print_table
    from mariogen.evaluation.scoring.report import measure_table, notes, outcome_table

    if as_json:
        print(json.dumps(report.to_json(), indent=1))
        return
    print("In percent, with 95% intervals. The blind baseline sees only the question and its options.\n")
    print_table(*measure_table(report), labels=2)
    print_table(*outcome_table(report))
    for note in notes(report):
        print(note)
