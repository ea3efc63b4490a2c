"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DATA = Path("mariogen-data")

Data = Annotated[Path, typer.Option("--data", metavar="DIR", help="The data folder.")]
SetName = Annotated[
    str, typer.Option("--set", metavar="NAME", help="The question set, if not the default one.")
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address."),
]


def names_in(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
