"""One export to a folder, and one writer at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.export.layout import ExportSettings
from mariogen.store.files import locked, write_text
from mariogen.store.manifest import questions_file

RECORD = ".mariogen-export.json"  # says which export a folder holds; loaders skip hidden files


@contextmanager
def export_lock(out: Path, data: Dataset, settings: ExportSettings) -> Iterator[None]:
    """Hold a folder that is new, is empty or has this very export in it."""
    checksums = data.folder.manifest.files
    record = settings.model_dump(mode="json") | {
        # Questions name their footage by its digest, so these checksums cover the play too.
        "data": [checksums[questions_file(data.set, name)] for name in data.subsets_named(settings.subsets)],
        "mariogen version": version("mariogen"),
    }
    _check(out, record)  # so that a stranger's folder doesn't even get a lock file
    with locked(out):
        _check(out, record)
        if not (out / RECORD).exists():
            write_text(out / RECORD, json.dumps(record, indent=1) + "\n")
        yield


def _check(out: Path, record: dict[str, Any]) -> None:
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
