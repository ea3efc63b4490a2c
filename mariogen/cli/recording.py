"""The commands for levels, play and logs of one's own."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mariogen.cli.options import DEFAULT_DATA, ConfigFile, Data, Difficulty, OverwriteFile, Seed
from mariogen.errors import InputError


def level(
    file: Annotated[Path, Argument(metavar="FILE", help="A level's text.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: the level's name, with .png]")] = None,
    overwrite: OverwriteFile = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Check a level file, and draw all of it."""
    from mariogen.figures.level_map import draw_level
    from mariogen.game import read_level
    from mariogen.render.videos import png
    from mariogen.store.files import write_out

    found, out = read_level(file), out or Path(f"{file.stem}.png")
    if out.suffix.lower() != ".png":
        raise InputError(f"--out must end in .png, and {out} doesn't.")
    write_out(out, png(draw_level(found)), overwrite)
    print(
        f"Wrote {out}: a {found.stage.token} of {found.columns} columns with {len(found.creatures)} enemies, "
        f"from column {found.start[0] + 1} to the goal in column {found.goal + 1}."
    )


def play(
    levels: Annotated[
        list[Path] | None, Option(metavar="PATH", help="As for simulate. [default: generated levels]")
    ] = None,
    seed: Seed = None,
    difficulty: Difficulty = None,
    name: Annotated[str, Option("--name", metavar="NAME", help="For the episodes' player column.")] = "human",
    scale: Annotated[
        int | None, Option(min=1, max=12, metavar="N", help="Of the window. [default: the most that fits]")
    ] = None,
    config: ConfigFile = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Play with the keyboard, and record it."""
    from mariogen.pipeline.config import Config
    from mariogen.playing.keyboard import play

    saved = play(data, Config(config).simulation(levels, seed=seed, difficulty=difficulty), name, scale)
    print(f"Episodes added to {data}: {len(saved):,}.")


def import_log(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Logs of the original MarioQA recorder.")],
    frames: Annotated[
        Path | None, Option(metavar="DIR", help="Holds <id>/<id>_<frame>.dat for each log <id>.json.")
    ] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Add the original MarioQA's play to the data folder."""
    from mariogen.pipeline.recorded.importing import import_logs

    added, known, filmed = import_logs(data, files, frames)
    print(f"Episodes added to {data}: {added:,}. Already there: {known:,}. Given frames: {filmed:,}.")
