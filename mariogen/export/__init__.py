"""Questions and their clips, laid out as other tools read them."""

import errno
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.export.footage import encode_missing, why_undrawable
from mariogen.export.formats.chat import Chat
from mariogen.export.formats.dramaqa import DramaQA
from mariogen.export.formats.hf import HuggingFace
from mariogen.export.formats.lmms_eval import LmmsEval
from mariogen.export.formats.marioqa import MarioQA
from mariogen.export.formats.nextqa import NextQA
from mariogen.export.formats.tevis import TeViS
from mariogen.export.formats.webdataset import WebDataset
from mariogen.export.layout import ExportSettings, Layout
from mariogen.pipeline.workers import pool
from mariogen.progress import say
from mariogen.schema.question import Questions
from mariogen.store.files import locked, write_text
from mariogen.store.manifest import questions_file

__all__ = ["LAYOUTS", "ExportSettings", "Exported", "export"]

RECORD = ".mariogen-export.json"  # says which export a folder holds; loaders skip hidden files
LAYOUTS: dict[str, type[Layout]] = {
    "hf": HuggingFace,
    "lmms-eval": LmmsEval,
    "webdataset": WebDataset,
    "chat": Chat,
    "marioqa": MarioQA,
    "nextqa": NextQA,
    "dramaqa": DramaQA,
    "tevis": TeViS,
}


class Exported(NamedTuple):
    items: Questions
    encoded: int  # videos or pictures, by this run
    notes: list[str]


def export(
    data: Dataset,
    out: Path,
    settings: ExportSettings,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Exported:
    """Write an export, or whatever an earlier run of the same one left unwritten."""
    layout, notes = _plan(data, out.resolve(), settings)
    footage = layout.footage()
    if cause := why_undrawable(data, layout.items):
        if layout.needs_frames:
            raise InputError(f"The {settings.format} format needs frames. {cause}")
        footage = ()
        notes.append(f"No frames were written. {cause}")
    try:
        with pool(workers, scheduler) as executor, _export_lock(out, data, layout.settings):
            encoded = encode_missing(data, layout.out, footage, executor)
            say("Writing the questions")
            layout.write()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"The disk of {out} is full. Free some space and run this again to go on."
        ) from error
    return Exported(layout.items, encoded, [*notes, *layout.notes()])


def _plan(data: Dataset, out: Path, settings: ExportSettings) -> tuple[Layout, list[str]]:
    """The layout with its questions, and a note on any that it can't hold."""
    if settings.format not in LAYOUTS:
        raise InputError(f"Unknown format {settings.format!r}. Choose from {', '.join(LAYOUTS)}.")
    kind = LAYOUTS[settings.format]
    for switch in settings.switches():
        if switch not in kind.switches:
            takers = ", ".join(name for name, other in LAYOUTS.items() if switch in other.switches)
            raise InputError(f"{switch} means nothing to {settings.format}. It is for {takers}.")
    named = data.subsets_named(settings.subsets)
    subsets = tuple(name for name in data.subsets if name in named)
    settings = kind.with_defaults(settings.model_copy(update={"subsets": subsets}))
    chosen = kind.choose(data, settings)
    layout = kind(data, chosen, settings, out).fitted()
    lost = _subset_sizes(chosen) - _subset_sizes(layout.held)
    note = (
        f"{settings.format} can't hold {lost.total():,} of the {len(chosen):,} questions "
        f"({', '.join(f'{count:,} of {name}' for name, count in lost.items())}): it takes {kind.takes}."
    )
    if not layout.held:
        raise InputError(f"{note} Choose another --subset, or make one with `mariogen build-qa`.")
    return layout, [note] if lost else []


def _subset_sizes(items: Questions) -> Counter[str]:
    return Counter(items.table["subset"].to_pylist())


@contextmanager
def _export_lock(out: Path, data: Dataset, settings: ExportSettings) -> Iterator[None]:
    """One export to a folder, and one writer at a time. The folder must be new, empty or this very export."""
    checksums = data.folder.manifest.files
    record = settings.model_dump(mode="json") | {
        # Questions name their footage by its digest, so these checksums cover the play too.
        "data": [checksums[questions_file(data.set, name)] for name in data.subsets_named(settings.subsets)],
        "mariogen version": version("mariogen"),
    }
    _check_folder(out, record)  # so that a stranger's folder doesn't even get a lock file
    with locked(out):
        _check_folder(out, record)
        if not (out / RECORD).exists():
            write_text(out / RECORD, json.dumps(record, indent=1) + "\n")
        yield


def _check_folder(out: Path, record: dict[str, Any]) -> None:
    if (out / RECORD).exists():
        try:
            saved = dict(json.loads((out / RECORD).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{out / RECORD} is damaged. Choose another --out.") from error
        if other := next((name for name in record if saved.get(name) != record[name]), None):
            values = "" if other == "data" else f" ({saved.get(other)} there, {record[other]} here)"
            raise InputError(
                f"{out} holds an export that differs in its {other}{values}. Choose another --out."
            )
    # Hidden files don't count, so that a fresh clone of a repository will do.
    elif out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):
        raise InputError(f"{out} is neither an empty folder nor an export. Choose another --out.")
