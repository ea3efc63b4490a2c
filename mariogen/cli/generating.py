"""The commands that make data."""

from pathlib import Path
from typing import Annotated

from typer import Option

from mariogen.cli.options import DEFAULT_DATA, Data, Scheduler, SetName, names_in

Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]


def simulate(
    hours: Annotated[float, Option(metavar="H", help="Hours of play that the folder should hold.")],
    seed: Seed = 0,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="Threads. [default: one a core]")] = None,
    levels: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH",
            help="A level file, a folder of them, or `designed` for the bundled ones. May repeat.",
        ),
    ] = None,
    players: Annotated[str | None, Option(metavar="NAMES", help="Styles of player. [default: all]")] = None,
    difficulty: Annotated[float | None, Option(metavar="D", help="Of generated levels, from 0 to 1.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the folder's play and questions.")
    ] = False,
    scheduler: Scheduler = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Record gameplay, or go on with a recording."""
    from mariogen.pipeline.recipe import PlaySettings, Recipe, read_levels
    from mariogen.pipeline.simulate import simulate
    from mariogen.vocabulary import FPS

    given = {
        "seed": seed,
        "players": None if players is None else names_in(players),
        "difficulty": difficulty,
    }
    settings = PlaySettings.model_validate(
        {name: value for name, value in given.items() if value is not None}
    )
    manifest = simulate(
        data, hours, Recipe(settings, read_levels(levels or [])), workers, overwrite, scheduler
    ).manifest
    print(
        f"{data} holds {manifest.frames / FPS / 3600:.2f} hours of play: "
        f"{manifest.episodes:,} episodes, {manifest.frames:,} frames."
    )


def build_qa(
    subset: Annotated[
        str, Option(metavar="NAMES", help="NT, ET, HT, PAIRS, CAUSAL, YESNO, STORY, STORYBOARD.")
    ] = "NT,ET,HT",
    seed: Seed = 0,
    size: Annotated[
        int | None, Option(metavar="N", help="Questions in each subset. [default: the paper's, per hour]")
    ] = None,
    templates: Annotated[
        Path | None, Option(metavar="DIR", help="Templates and lexicons to use in place of bundled ones.")
    ] = None,
    lexicon: Annotated[str, Option(metavar="NAME", help="What things are called: mario or plain.")] = "mario",
    balance: Annotated[str, Option(metavar="METHOD", help="blocks, or the paper's weaker cap.")] = "blocks",
    fps: Annotated[float, Option(metavar="N", help="Keep what can be answered at this frame rate.")] = 24,
    hold_out_kills: Annotated[
        str, Option(metavar="ENEMY:MEANS,…", help="Kills that only test clips show.", show_default=False)
    ] = "",
    hold_out_wordings: Annotated[
        float, Option(metavar="SHARE", help="The share of wordings kept for test.")
    ] = 0,
    hold_out_skin: Annotated[str, Option(metavar="SKIN", help="The colour skin of test clips.")] = "default",
    set_name: SetName = "default",
    scheduler: Scheduler = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write question sets from the recorded play."""
    from mariogen.cli.printing import print_built
    from mariogen.pipeline.build import build
    from mariogen.qa.settings import BuildSettings, HoldOuts
    from mariogen.qa.templates import read_overrides

    settings = BuildSettings.model_validate(
        {
            "seed": seed,
            "size": size,
            "balance": balance,
            "fps": fps,
            "lexicon": lexicon,
            "templates": read_overrides(templates) if templates else {},
            "hold_outs": HoldOuts(
                kills=names_in(hold_out_kills), wordings=hold_out_wordings, skin=hold_out_skin.lower()
            ),
        }
    )
    print_built(build(data, names_in(subset), settings, set_name, scheduler))
