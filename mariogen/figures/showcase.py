"""The demo's page: what was found, playable examples and a table of results, in one file."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from mariogen.dataset import Dataset
from mariogen.evaluation.prompts import prompts_of
from mariogen.render.pages import labelled_pictures
from mariogen.render.videos import mp4, png
from mariogen.schema.question import Question
from mariogen.store.files import write_text

EXAMPLES_PER_SUBSET = 6
SUBSETS = ("NT", "ET", "HT")


class Summary(NamedTuple):
    """How a page about a run opens."""

    finding: str
    context: str  # whose figures those are, and what they stand against
    terms: dict[str, str]  # what each subset, model and protocol is


def write_showcase(
    data: Dataset, summary: Summary, results: Sequence[Sequence[str]], report: Path, path: Path
) -> None:
    """`results` is a table of accuracies, with its headings first."""
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    page = environment.get_template("showcase.jinja").render(
        summary=summary,
        hours=data.hours,
        questions=len(data.questions(SUBSETS)),
        sections={subset: list(_examples(data, subset)) for subset in SUBSETS},
        results=results,
        report=report.relative_to(path.parent).as_posix(),
        legend=labelled_pictures(prompts_of(data)[SUBSETS[0]].names),
    )
    write_text(path, page)


def _examples(data: Dataset, subset: str) -> Iterator[tuple[Question, bytes, bytes]]:
    """Test questions, each of another sort, with the clip and its first frame."""
    sorts = {(item.ask, item.action): item for item in data.questions(subset, "test")[:100]}
    for item in list(sorts.values())[:EXAMPLES_PER_SUBSET]:
        frames = data.clip(item)
        yield item, mp4(frames), png(frames[0])
