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

CLAIM = ".mariogen-export.json"  # loaders skip hidden files


@contextmanager
def claimed(out: Path, data: Dataset, settings: ExportSettings) -> Iterator[None]:
    """Hold a folder that is new, is empty or has this very export in it."""
    checksums = data.folder.manifest.files
    claim = settings.model_dump(mode="json") | {
        # Questions name their footage by its digest, so these checksums cover the play too.
        "data": [checksums[questions_file(data.set, name)] for name in data.subsets_named(settings.subsets)],
        "mariogen version": version("mariogen"),
    }
    _check(out, claim)  # so that a stranger's folder doesn't even get a lock file
    with locked(out):
        _check(out, claim)
        if not (out / CLAIM).exists():
            write_text(out / CLAIM, json.dumps(claim, indent=1) + "\n")
        yield


def _check(out: Path, claim: dict[str, Any]) -> None:
    if (out / CLAIM).exists():
        try:
            saved = dict(json.loads((out / CLAIM).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{out / CLAIM} is damaged. Choose another --out.") from error
        if other := next((name for name in claim if saved.get(name) != claim[name]), None):
            values = "" if other == "data" else f" ({saved.get(other)} there, {claim[other]} here)"
            raise InputError(
                f"{out} holds an export that differs in its {other}{values}. Choose another --out."
            )
    # Hidden files don't count, so that a fresh clone of a repository will do.
    elif out.exists() and (not out.is_dir() or any(out.glob("[!.]*"))):
        raise InputError(f"{out} is neither an empty folder nor an export. Choose another --out.")
