"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_DATA = Path("mariogen-data")

Data = Annotated[Path, Option("--data", metavar="DIR", help="The data folder.")]
SetName = Annotated[str, Option("--set", metavar="NAME", help="The question set, if not the default one.")]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address."),
]
Workers = Annotated[int | None, Option(min=1, metavar="N", help="Threads. [default: one a core]")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same result. [default: 0]")]
Difficulty = Annotated[float | None, Option(metavar="D", help="Of generated levels, from 0 to 1.")]
ConfigFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="Settings, as `mariogen init` writes them. Options win over them."),
]
OverwriteFile = Annotated[bool, Option("--overwrite", help="Replace another file of that name.")]

# These choose the same questions in every command.
Subsets = Annotated[list[str] | None, Option(metavar="NAMES", help="[default: all that are built]")]
Limit = Annotated[int | None, Option(metavar="N", help="A fixed sample, the same in every command.")]
Fps = Annotated[float | None, Option(metavar="N", help="Leave out what can't be seen at this frame rate.")]
Frames = Annotated[
    int | None, Option(metavar="N", min=1, help="Leave out what so many frames of a clip can't show.")
]
Lexicon = Annotated[str | None, Option(metavar="NAME", help="Other names for things, such as `plain`.")]


def names_in(texts: list[str] | None) -> tuple[str, ...] | None:
    """Names are parted by commas, or by giving their option again."""
    return None if texts is None else tuple(filter(None, map(str.strip, ",".join(texts).split(","))))
