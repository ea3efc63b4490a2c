"""The commands that make data."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mariogen.cli.options import (
    DEFAULT_DATA,
    ConfigFile,
    Data,
    Difficulty,
    Scheduler,
    Seed,
    SetName,
    Workers,
    names_in,
)
from mariogen.errors import InputError
from mariogen.pipeline.subsets import BUNDLED, MARIOQA


def init(folder: Annotated[Path, Argument(metavar="DIR", help="Where to write them.")]) -> None:
    """Write the settings, templates and lexicons, to edit."""
    from mariogen.pipeline.config import SETTINGS_FILE, write_starter

    written = write_starter(folder)
    print(f"Wrote {sum(written.values())} files in {folder}.")
    if kept := [name for name in written if not written[name]]:
        print(f"Left as they were: {', '.join(kept)}.")
    print(f"To use them, pass --config {shlex.quote(str(folder / SETTINGS_FILE))} to simulate and build-qa.")


def simulate(
    hours: Annotated[
        float | None, Option(metavar="H", help="Hours of play that the folder should hold.")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    levels: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="A level file, a folder of them, or `designed` for the bundled ones. May repeat.",
        ),
    ] = None,
    players: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Styles of player. [default: all]")
    ] = None,
    difficulty: Difficulty = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the folder's play and questions.")
    ] = False,
    config: ConfigFile = None,
    scheduler: Scheduler = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Record gameplay, or go on with a recording."""
    from mariogen.pipeline.config import Config
    from mariogen.pipeline.simulate import simulate
    from mariogen.pipeline.simulation import Simulation
    from mariogen.schema import FPS
    from mariogen.store.folder import Folder
    from mariogen.store.manifest import MANIFEST

    file = Config(config)
    if (hours := file.hours if hours is None else hours) is None:
        raise InputError("Say how much to play, as in --hours 1.")
    unsaid = all(option is None for option in (config, seed, levels, players, difficulty))
    if unsaid and not overwrite and (data / MANIFEST).exists():
        simulation = Simulation.of(Folder(data))
    else:
        simulation = file.simulation(levels, seed=seed, players=names_in(players), difficulty=difficulty)
    manifest = simulate(data, hours, simulation, workers, overwrite, scheduler).manifest
    print(
        f"{data} holds {manifest.frames / FPS / 3600:.2f} hours of play: "
        f"{manifest.episodes:,} episodes, {manifest.frames:,} frames."
    )
    if manifest.recorded_episodes:
        print(f"Beside them are {manifest.recorded_episodes:,} played or imported episodes.")


def build_qa(
    subset: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help=f"{', '.join(BUNDLED)}, or your own. [default: {','.join(MARIOQA)}]",
        ),
    ] = None,
    seed: Seed = None,
    size: Annotated[
        int | None, Option(metavar="N", help="Questions in each subset. [default: the paper's, per hour]")
    ] = None,
    templates: Annotated[
        Path | None, Option(metavar="DIR", help="Templates and lexicons to use in place of bundled ones.")
    ] = None,
    lexicon: Annotated[
        str | None, Option(metavar="NAME", help="What things are called, such as plain. [default: mario]")
    ] = None,
    balance: Annotated[
        str | None, Option(metavar="METHOD", help="blocks, or the paper's weaker cap. [default: blocks]")
    ] = None,
    fps: Annotated[
        float | None, Option(metavar="N", help="Keep what can be answered at this frame rate. [default: 24]")
    ] = None,
    hold_out_kills: Annotated[
        list[str] | None, Option(metavar="ENEMY:MEANS,...", help="Kills that only test clips show.")
    ] = None,
    hold_out_wordings: Annotated[
        float | None, Option(metavar="SHARE", help="The share of wordings kept for test.")
    ] = None,
    hold_out_skin: Annotated[
        str | None, Option(metavar="SKIN", help="The colour skin of test clips.")
    ] = None,
    config: ConfigFile = None,
    reset: Annotated[
        bool, Option("--reset", help="Start from the default settings, and not from the set's own.")
    ] = False,
    set_name: SetName = "default",
    scheduler: Scheduler = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write question sets from the recorded play. A set keeps its settings until they are given again."""
    from mariogen.cli.printing import print_built
    from mariogen.pipeline.build import build
    from mariogen.pipeline.config import Config

    file = Config(config)
    held_out = {"kills": names_in(hold_out_kills), "wordings": hold_out_wordings, "skin": hold_out_skin}
    settings = file.build_settings(
        templates, held_out, seed=seed, size=size, balance=balance, fps=fps, lexicon=lexicon
    )
    subsets = file.subsets if (named := names_in(subset)) is None else named
    print_built(build(data, subsets, settings, set_name, scheduler, reset=reset))
