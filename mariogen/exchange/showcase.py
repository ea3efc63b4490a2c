"""The demo's page: playable examples and a table of results, in one file."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mariogen.dataset import Dataset
from mariogen.exchange.videos import mp4, png
from mariogen.qa.question import Question
from mariogen.render import legend
from mariogen.store.files import write_text

EXAMPLES_PER_SUBSET = 6
SUBSETS = {
    "NT": "No temporal reasoning: one event, or a count over the whole clip.",
    "ET": "Easy temporal reasoning: the question names a second event, but nothing rests on the order.",
    "HT": "Hard temporal reasoning: the answer would be another on the other side of that event.",
}


def write_showcase(
    data: Dataset, headings: Sequence[str], results: Sequence[Sequence[str]], report: Path, path: Path
) -> None:
    sections = {
        subset: [(item, b64encode(mp4(data.clip(item))).decode()) for item in _examples(data, subset)]
        for subset in SUBSETS
    }
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = environment.get_template("showcase.jinja").render(
        hours=data.hours,
        questions=len(data.questions(SUBSETS)),
        sections=sections,
        descriptions=SUBSETS,
        headings=headings,
        results=results,
        report=report.relative_to(path.parent).as_posix(),
        legend=b64encode(png(legend())).decode(),
    )
    write_text(path, page)


def _examples(data: Dataset, subset: str) -> Iterator[Question]:
    """Test questions, each of another sort."""
    sorts = {(item.ask, item.action): item for item in data.questions(subset, "test")[:100]}
    yield from list(sorts.values())[:EXAMPLES_PER_SUBSET]
