"""Earlier builds: questions that were replaced, kept so that answers to them can still be scored.

Each is a small data folder under `earlier/`, with the questions and the settings of one set, and no play.
The main manifest doesn't list them, so they can be deleted.
"""

from collections.abc import Mapping
from pathlib import Path

from mariogen.store.manifest import MANIFEST, Manifest, questions_file

EARLIER = "earlier"


def earlier_builds(folder: Path) -> dict[Path, Manifest]:
    """The newest first."""
    found = [manifest.parent for manifest in folder.glob(f"{EARLIER}/*/{MANIFEST}")]
    numbered = sorted((path for path in found if path.name.isdecimal()), key=lambda path: -int(path.name))
    return {path: Manifest.read(path) for path in numbered}


def latest_build(folder: Path, set_name: str) -> Manifest | None:
    return next((each for each in earlier_builds(folder).values() if set_name in each.sets), None)


def files_to_keep(folder: Path, checksums: Mapping[str, str]) -> dict[str, bytes]:
    """By name, a copy of each set that loses questions when the folder's files get these checksums."""
    old, copies = Manifest.read(folder), dict[str, bytes]()
    number = max((int(path.name) for path in earlier_builds(folder)), default=0)
    for set_name, subsets in old.sets.items():
        names = {subset: questions_file(set_name, subset) for subset in subsets}
        names = {subset: name for subset, name in names.items() if _is_own_file(folder, name)}
        files = {name: old.files.get(name, "") for name in names.values()}
        latest = latest_build(folder, set_name)  # a write that was stopped may have kept them already
        if files.items() <= checksums.items() or (latest and files.items() <= latest.files.items()):
            continue
        number += 1
        settings = {set_name: {subset: subsets[subset] for subset in names}}
        kept = Manifest(format=old.format, settings={}, sets=settings, files=files)
        copies[f"{EARLIER}/{number}/{MANIFEST}"] = kept.encode()
        copies |= {f"{EARLIER}/{number}/{name}": (folder / name).read_bytes() for name in files}
    return copies


def _is_own_file(folder: Path, name: str) -> bool:
    """A link in a downloaded folder must not have someone's private file copied into it."""
    return (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder.resolve())
