"""Files that are whole or absent, whenever the program stops."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import fsync
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Parquet readers skip names that begin with a dot, and a rerun reuses a draft that a crash left.
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)  # in a downloaded folder, it could be a link to any file
        yield draft
        flush(draft)
        draft.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Some file systems find out only now that the disk is full."""
    with path.open("rb+") as file:
        fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
