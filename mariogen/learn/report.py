"""A run as one HTML page that needs no other file."""

import base64
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from mariogen.dataset import Dataset
from mariogen.evaluation.sampling import settings_of
from mariogen.learn import plots, tables
from mariogen.learn.findings import summarise
from mariogen.learn.gallery import exhibits
from mariogen.learn.runs import Run
from mariogen.store.files import write_text


def write_report(run: Run, data: Dataset) -> None:
    results, folder = run.results(), files(__package__)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["embedded"] = _embedded
    page = environment.from_string((folder / "report.jinja").read_text(encoding="utf-8")).render(
        style=(folder / "report.css").read_text(encoding="utf-8"),
        run=run,
        settings=run.settings,
        results=results,
        tables=tables,
        plots=plots,
        summary=summarise(run, data),
        hold_outs=settings_of(data, "HT").hold_outs,
        exhibits=exhibits(run, data),
    )
    write_text(run.report, page)


def _embedded(content: str | bytes, kind: str) -> str:
    encoded = base64.b64encode(content.encode() if isinstance(content, str) else content)
    return f"data:image/{kind};base64,{encoded.decode()}"
