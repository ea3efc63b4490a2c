"""The commands that check data. They exit with 1 when a check fails."""

import errno
import json
from dataclasses import asdict

from typer import Exit

import mariogen
from mariogen.cli.options import DEFAULT_DATA, Data, SetName, Subsets, names_in


def audit(
    subset: Subsets = None,
    set_name: SetName = "default",
    data: Data = DEFAULT_DATA,
) -> None:
    """Measure how far the answers can be guessed without watching."""
    from mariogen.cli.printing import print_audit
    from mariogen.figures.sunburst import sunbursts
    from mariogen.pipeline.checks import audit
    from mariogen.store.files import locked, write_bytes, write_text
    from mariogen.store.manifest import set_folder

    dataset = mariogen.load(data, set_name)
    names = dataset.subsets_named(names_in(subset))
    subsets = {name: dataset.questions(name).table for name in names}
    report = dataset.folder.inside(f"{set_folder(set_name)}audit/audit.json")
    figure = report.with_name("sunburst.png")
    result = audit(dataset, subsets)
    print_audit(result)
    try:
        with locked(report.parent):
            write_text(report, json.dumps(asdict(result), indent=1))
            write_bytes(figure, sunbursts(subsets))
        print(f"Wrote {report} and {figure}.")
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        print(f"{report.parent} is read-only, so these figures aren't saved.")
    for name in result.too_small():
        print(f"{name} is too small to judge: its test split needs more questions or episodes.")
    for leak in result.leaks():
        print(f"LEAK in {leak}.")
    if result.leaks():
        raise Exit(1)
    if judged := [name for name in names if name not in result.too_small()]:
        print(f"No leak in {', '.join(judged)}.")


def verify(set_name: SetName = "default", data: Data = DEFAULT_DATA) -> None:
    """Check the files' checksums, the answers and the splits."""
    from mariogen.pipeline.checks import find_faults

    dataset = mariogen.load(data, set_name)
    if faults := list(find_faults(dataset)):
        print(*faults, sep="\n")
        raise Exit(1)
    questions = (
        f"every question of {', '.join(dataset.subsets)} agrees with the log, " if dataset.subsets else ""
    )
    print(
        f"All is well: {len(dataset.folder.manifest.files):,} files match their checksums, "
        f"{questions}and no footage crosses splits."
    )
