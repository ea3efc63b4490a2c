"""Building question sets in a data folder."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.logs import log_to_build_from
from mariogen.pipeline.subsets import BUNDLED, checked_wording, subset_named
from mariogen.pipeline.workers import pool
from mariogen.progress import say, working
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.wording import Wording
from mariogen.render import check_skin
from mariogen.schema.domain import Domain
from mariogen.schema.question import SCHEMA
from mariogen.store.files import locked
from mariogen.store.folder import Folder, encode
from mariogen.store.history import latest_build
from mariogen.store.manifest import DEFAULT_SET, Manifest, Name, questions_file


class Built(NamedTuple):
    subset: str
    wanted: int
    file: bytes  # as Parquet, it takes a tenth of the memory
    rejected: Counter[str]

    @property
    def table(self) -> pa.Table:
        return self.columns(*SCHEMA.names)

    def columns(self, *names: str) -> pa.Table:
        # An Arrow thread that lets go of Python's bytes while Python exits would abort the process.
        return pq.ParquetFile(pa.BufferReader(self.file), pre_buffer=False).read(
            list(names), use_threads=False
        )


def build(
    path: Path,
    subsets: Iterable[str],
    settings: BuildSettings,
    set_name: str = DEFAULT_SET,
    scheduler: str | None = None,
    *,
    reset: bool = False,
) -> list[Built]:
    """Write the subsets, in the place of any that the set has by those names.

    What `settings` leaves unset stays as the set has it or, with `reset`, takes its default.
    """
    _check_set_name(set_name)
    Manifest.read(path)  # so that no lock is left where there is no data
    with pool(None, scheduler) as executor, locked(path):
        data = Dataset(path, set_name)
        folder, names = data.folder, list(dict.fromkeys(name.upper() for name in subsets))
        wordings = _wordings(
            data.domain, names or [""], settings, {} if reset else _stored_settings(folder, set_name)
        )
        _check_hold_outs(folder, set_name, wordings)
        folder.upgrade()
        log = log_to_build_from(data)
        results, tables, replaced = list[Built](), dict[str, pa.Table | bytes](), list[str]()
        with working("Building questions", len(names)) as advance:
            for name in names:
                subset = subset_named(name, data.domain, wordings[name].settings)
                table, rejected, files, replaces = subset.build(data, log, wordings[name], executor)
                if not len(table):
                    raise InputError(_why_empty(name, log.hours, rejected))
                # In the order of their hashed ids, no row says anything about its neighbours.
                table = table.take(pc.sort_indices(pc.coalesce(table["pair"], table["id"])))
                results.append(Built(name, subset.size(log.hours), encode(table), rejected))
                tables |= files
                replaced += replaces
                advance(1)

        built = folder.manifest.sets.setdefault(set_name, {})
        for result in results:
            tables[questions_file(set_name, result.subset)] = result.file
            folder.manifest.built_at[questions_file(set_name, result.subset)] = folder.manifest.frames
            built[result.subset] = wordings[result.subset].settings.model_dump(mode="json")
        order = [*BUNDLED, *sorted(built)]
        folder.manifest.sets[set_name] = {name: built[name] for name in order if name in built}
        folder.write(tables, replaces=replaced)
    return results


def build_missing(path: Path, subsets: Collection[str], set_name: str = DEFAULT_SET) -> None:
    """Build those of the subsets that the set lacks, with the settings of those that it has."""
    manifest = Folder(path).manifest
    built = manifest.sets.get(set_name, {})
    if not built and set_name != DEFAULT_SET:
        raise InputError(f"{path} has no set {set_name!r}. `mariogen build-qa --set {set_name}` makes it.")
    if older := [name for name in subsets if manifest.frames_behind(set_name, name) < manifest.frames]:
        say(f"{', '.join(older)}: built from the earlier play only. Run build-qa again to use all of it.")
    if missing := [name for name in subsets if name not in built]:
        whose = f"the settings of {next(iter(built))}" if built else "the set's settings"
        say(f"Building {', '.join(missing)} first, with {whose}.")
        build(path, missing, BuildSettings(), set_name)


def _stored_settings(folder: Folder, set_name: str) -> dict[str, BuildSettings]:
    """By subset. `simulate --overwrite` removes a set's questions, but their settings outlive them."""
    manifest = folder.manifest if set_name in folder.manifest.sets else latest_build(folder.path, set_name)
    stored = manifest.sets[set_name] if manifest else {}
    return {subset: BuildSettings.model_validate(saved) for subset, saved in stored.items()}


def _wordings(
    domain: Domain, names: list[str], given: BuildSettings, stored: Mapping[str, BuildSettings]
) -> dict[str, Wording]:
    """Each subset's settings, proofread. One that is new to the set takes those of the set's first."""
    first, wordings = next(iter(stored.values()), BuildSettings()), dict[str, Wording]()
    for name in names:
        settings = given.over(stored.get(name, first))
        subset_named(name, domain, settings)  # so that an unknown one is refused before any work
        check_skin(settings.hold_outs.skin)
        same = next((each for each in wordings.values() if each.settings == settings), None)
        wordings[name] = same or checked_wording(domain, settings)
    kept = (each.settings.differences(given.over(BuildSettings())) for each in wordings.values())
    if listed := ", ".join(dict.fromkeys(chain.from_iterable(kept))):
        say(f"Going on with the set's own {listed}. `build-qa --reset` goes back to the defaults.")
    changed = (each.settings.differences(stored[name]) for name, each in wordings.items() if name in stored)
    if listed := ", ".join(dict.fromkeys(chain.from_iterable(changed))):
        say(f"Changing the set's {listed}.")
    return wordings


def _check_set_name(set_name: str) -> None:
    try:
        TypeAdapter(Name).validate_python(set_name)
    except ValidationError as error:
        raise InputError(f"A set's name is up to 64 letters, digits, - and _, not {set_name!r}.") from error


def _check_hold_outs(folder: Folder, set_name: str, wordings: Mapping[str, Wording]) -> None:
    """One subset's training questions would show what another holds out."""
    hold_outs = next(iter(wordings.values())).settings.hold_outs
    for other, saved in folder.manifest.sets.get(set_name, {}).items():
        if other not in wordings and BuildSettings.model_validate(saved).hold_outs != hold_outs:
            raise InputError(
                f"{other} in this set has other hold-outs, and the two would leak into each other. "
                "Add it to --subset, or choose another --set."
            )


def _why_empty(name: str, hours: float, rejected: Counter[str]) -> str:
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in rejected.most_common(3) if count)
    return (
        f"{name} would be empty: {hours:.2g} hours of play give no question with answers to balance. "
        "Simulate more hours, or other levels. "
        f"Candidates were rejected for: {reasons or 'no clip fits in an episode'}."
    )
