"""The commands that take clips and questions to other tools."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mariogen
from mariogen.cli.options import (
    DEFAULT_DATA,
    Data,
    Fps,
    Frames,
    Lexicon,
    Limit,
    OverwriteFile,
    Scheduler,
    SetName,
    Subsets,
    Workers,
    names_in,
)


def export(
    format: Annotated[
        str,
        Option(metavar="NAME", help="hf, lmms-eval, webdataset, chat, marioqa, nextqa, dramaqa or tevis."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or this export's own to go on with it.")],
    subset: Subsets = None,
    split: Annotated[
        str | None, Option(metavar="NAME", help="train, validation or test. [default: all; lmms-eval: test]")
    ] = None,
    limit: Limit = None,
    fps: Fps = None,
    frames: Frames = None,
    lexicon: Lexicon = None,
    open_ended: Annotated[bool, Option("--open-ended", help="Prompts without lettered options.")] = False,
    no_rules: Annotated[bool, Option("--no-rules", help="Prompts without the rules of the game.")] = False,
    explanations: Annotated[bool, Option("--explanations", help="In chat, explain each answer.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Write questions and videos as another tool reads them."""
    from mariogen.export import ExportSettings, export

    settings = ExportSettings(
        format=format,
        subsets=names_in(subset),
        split=split,
        limit=limit,
        fps=fps,
        frames=frames,
        lexicon=lexicon,
        open_ended=open_ended,
        no_rules=no_rules,
        explanations=explanations,
    )
    result = export(mariogen.load(data, set_name), out, settings, workers, scheduler)
    print(f"{out} holds {len(result.items):,} questions. This run encoded {result.encoded:,} files.")
    for note in result.notes:
        print(note)


def clip(
    id: Annotated[str, Argument(metavar="ID", help="A question's id, or a clip's name.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="An .mp4, a .gif, or a .png for a contact sheet. [default: ID.mp4]"),
    ] = None,
    overwrite: OverwriteFile = False,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Write one clip as a video or a contact sheet."""
    from mariogen.export.footage import find_question, write_clip

    dataset = mariogen.load(data, set_name)
    item = find_question(dataset, id.strip().lower())
    out = out or Path(f"{id.strip()}.mp4")
    write_clip(dataset.clip(item), out, overwrite)
    print(f"{item.question}\nAnswer: {item.answer}\nWrote {out}.")
