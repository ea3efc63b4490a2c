"""The whole pipeline at small size."""

from pathlib import Path
from typing import Annotated

from typer import Option

import mariogen
from mariogen.cli.generating import simulate
from mariogen.cli.learning import require_torch
from mariogen.cli.options import DEFAULT_DATA, Data
from mariogen.errors import InputError

# Marks a folder that the demo made. It holds the checksum of the manifest, so any other change shows.
MARKER = ".demo"


def demo(
    hours: Annotated[float, Option(metavar="H", help="Of play.")] = 2,
    minutes: Annotated[float, Option(metavar="M", help="Of training.")] = 3,
    data: Data = DEFAULT_DATA,
) -> None:
    """Run the whole pipeline at small size. It ends with a page of playable examples."""
    from mariogen.cli.printing import print_table
    from mariogen.figures.showcase import write_showcase
    from mariogen.learn.runs import Run
    from mariogen.learn.settings import TrainSettings

    require_torch()
    from mariogen.learn.report.page import summarise
    from mariogen.learn.report.tables import accuracy_table
    from mariogen.learn.study import train

    settings = TrainSettings(minutes=minutes)
    _make_data(data, hours)
    run = Run.open(train(data, settings))
    table, page = accuracy_table(run.results()), data / "demo.html"
    print_table(table.headings, table.rows, table.labels)
    dataset = mariogen.load(data)
    write_showcase(dataset, summarise(run, dataset), [table.headings, *table.rows], run.report, page)
    print(f"Open {page.resolve().as_uri()}")


def _make_data(data: Path, hours: float) -> None:
    from mariogen.learn.settings import SUBSETS
    from mariogen.pipeline.build import build
    from mariogen.qa.settings import BuildSettings
    from mariogen.store.files import checksum, write_text
    from mariogen.store.manifest import MANIFEST

    marker, manifest = data / MARKER, data / MANIFEST
    mark = marker.read_text() if marker.is_file() else None  # it is empty while the data is being made
    is_ours = mark == "" or (manifest.is_file() and mark == checksum(manifest))
    if not is_ours and any(data.glob("[!.]*")):
        raise InputError(
            f"{data} holds your own work, which the demo won't change. Give it a new folder, "
            "as in --data mariogen-demo."
        )
    write_text(marker, "")
    try:
        simulate(hours, data=data)
        build(data, SUBSETS, BuildSettings())
    finally:
        write_text(marker, checksum(manifest) if manifest.is_file() else "no data")
