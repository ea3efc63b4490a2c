"""Files that have one writer, and are whole or absent whenever the program stops."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import fsync
from pathlib import Path

from filelock import FileLock, Timeout

from mariogen.errors import InputError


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


@contextmanager
def locked(path: Path, *, file: bool = False) -> Iterator[None]:
    """Keep other writers out of a folder or a file. The lock ends with the process, however that ends."""
    name = path.with_name(f".{path.name}.lock") if file else path / ".lock"
    name.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(name, blocking=False).acquire()
    except Timeout as error:
        raise InputError(f"Another mariogen is writing to {path}. Wait for it, or stop it.") from error
    with lock:
        yield


def flush(path: Path) -> None:
    """Some file systems find out only now that the disk is full."""
    with path.open("rb+") as file:
        fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_out(path: Path, content: bytes, overwrite: bool) -> None:
    """Write a command's --out, which may name a file that the user still needs."""
    if path.exists() and not overwrite and path.read_bytes() != content:
        raise InputError(f"{path} exists and holds something else. Choose another --out, or --overwrite.")
    write_bytes(path, content)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
