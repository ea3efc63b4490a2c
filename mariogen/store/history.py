"""Earlier builds: questions that were replaced, kept so that answers to them can still be scored.

Each is a small data folder under `earlier/`, with the questions and the settings of one set, and no play.
The main manifest doesn't list them, so they can be deleted.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mariogen.errors import InputError
from mariogen.store.files import checksum
from mariogen.store.manifest import MANIFEST, Manifest, questions_file

EARLIER = "earlier"


def earlier_builds(folder: Path) -> dict[Path, Manifest]:
    """The newest first. One that is damaged must not stop any other work, so it is passed over."""
    builds = {}
    for number in sorted(_numbers(folder), reverse=True):
        with suppress(InputError):
            builds[folder / EARLIER / str(number)] = Manifest.read(folder / EARLIER / str(number))
    return builds


def latest_build(folder: Path, set_name: str) -> Manifest | None:
    return next((each for each in earlier_builds(folder).values() if set_name in each.sets), None)


def files_to_keep(folder: Path, checksums: Mapping[str, str]) -> dict[str, bytes]:
    """By name, a copy of each set that loses questions when the folder's files get these checksums."""
    old, copies, number = Manifest.read(folder), dict[str, bytes](), max(_numbers(folder), default=0)
    for set_name, subsets in old.sets.items():
        names = {questions_file(set_name, subset): subset for subset in subsets}
        found = {name: _version(folder, name, old.files.get(name), checksums.get(name)) for name in names}
        files = {name: version for name, version in found.items() if version}
        latest = latest_build(folder, set_name)  # a write that was stopped may have kept them already
        if files.items() <= checksums.items() or (latest and files.items() <= latest.files.items()):
            continue
        number += 1
        settings = {set_name: {names[name]: subsets[names[name]] for name in files}}
        kept = Manifest(format=old.format, settings={}, sets=settings, files=files)
        copies[f"{EARLIER}/{number}/{MANIFEST}"] = kept.encode()
        copies |= {f"{EARLIER}/{number}/{name}": (folder / name).read_bytes() for name in files}
    return copies


def _numbers(folder: Path) -> list[int]:
    names = (manifest.parent.name for manifest in folder.glob(f"{EARLIER}/*/{MANIFEST}"))
    return [int(name) for name in names if name.isdecimal()]


def _version(folder: Path, name: str, listed: str | None, coming: str | None) -> str | None:
    """The checksum of the questions that a file stands for, or None if there are none to keep."""
    path = folder / name
    # A link in a downloaded folder must not have someone's private file copied into it.
    if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
        return None
    if (actual := checksum(path)) in (listed, coming):  # the latter, if a stopped write got this far
        return listed
    with suppress(OSError, pa.ArrowException), pq.ParquetFile(path, page_checksum_verification=True) as file:
        file.read()
        return actual  # someone has edited it
    return None
