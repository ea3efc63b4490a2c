"""The whole pipeline at small size."""

from typing import Annotated

from typer import Option

import mariogen
from mariogen.cli.generating import simulate
from mariogen.cli.learning import require_torch
from mariogen.cli.options import DEFAULT_DATA, Data


def demo(
    hours: Annotated[float, Option(metavar="H", help="Of play.")] = 2,
    minutes: Annotated[float, Option(metavar="M", help="Of training.")] = 3,
    data: Data = DEFAULT_DATA,
) -> None:
    """Simulate, build questions and train, and end with a page of playable examples."""
    from mariogen.cli.printing import print_table
    from mariogen.exchange.showcase import write_showcase
    from mariogen.learn.runs import Run
    from mariogen.learn.settings import TrainSettings
    from mariogen.learn.tables import accuracy_table

    require_torch()
    from mariogen.learn.study import train

    settings = TrainSettings(minutes=minutes)
    simulate(hours, data=data)
    run = Run.open(train(data, settings))
    table, page = accuracy_table(run.results()), data / "demo.html"
    print_table(table.headings, table.rows, table.labels)
    write_showcase(mariogen.load(data), table.headings, table.rows, run.report, page)
    print(f"Open {page.resolve().as_uri()}")
