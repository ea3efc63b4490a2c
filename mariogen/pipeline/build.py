"""Building question sets in a data folder."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pydantic import TypeAdapter, ValidationError

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.logs import shared_log
from mariogen.pipeline.pairs import PairBuilder, twin_files
from mariogen.pipeline.workers import pool
from mariogen.progress import say, working
from mariogen.qa.plans import PLANS
from mariogen.qa.settings import QUESTIONS_PER_HOUR, BuildSettings
from mariogen.qa.storyboards import StoryboardBuilder
from mariogen.qa.subsets import draft_subset
from mariogen.qa.table import question_table
from mariogen.qa.wording import Wording
from mariogen.render import SKINS
from mariogen.store.folder import Folder, locked
from mariogen.store.manifest import DEFAULT_SET, Name, questions_file


class Built(NamedTuple):
    subset: str
    wanted: int
    table: pa.Table
    rejected: Counter[str]


def build(
    path: Path,
    subsets: Iterable[str],
    settings: BuildSettings,
    set_name: str = DEFAULT_SET,
    scheduler: str | None = None,
) -> list[Built]:
    """Write the subsets, in the place of any that the set has by those names."""
    names = _check_names(subsets, set_name, settings)
    wording = Wording.checked(settings)
    Folder(path)
    with pool(None, scheduler) as executor, locked(path):
        data = Dataset(path, set_name)
        folder, log = data.folder, shared_log(data)
        _check_hold_outs(folder, set_name, names, settings)
        results, tables = list[Built](), dict[str, pa.Table]()
        with working("Building questions", len(names)) as advance:
            for name in names:
                if name == "PAIRS":
                    builder = PairBuilder(data, log, settings)
                    (table, twins), rejected = builder.build(wording), builder.rejected
                    tables |= twins
                elif name == "STORYBOARD":
                    boards = StoryboardBuilder(log, settings)
                    table, rejected = boards.build(wording), boards.rejected
                else:
                    draft = draft_subset(log, name, PLANS[name], settings, executor)
                    table, rejected = question_table(draft, wording, settings), draft.rejected
                if not len(table):
                    raise InputError(_why_empty(name, log.hours, rejected))
                # In the order of their hashed ids, no row says anything about its neighbours.
                table = table.sort_by("pair" if name == "PAIRS" else "id")
                results.append(Built(name, settings.size_of(name, log.hours), table, rejected))
                advance(1)
        built = folder.manifest.sets.setdefault(set_name, {})
        for result in results:
            tables[questions_file(set_name, result.subset)] = result.table
            built[result.subset] = settings.model_dump(mode="json")
        folder.manifest.sets[set_name] = {name: built[name] for name in QUESTIONS_PER_HOUR if name in built}
        folder.write(tables, replaces=twin_files(folder, set_name) if "PAIRS" in names else ())
    return results


def build_missing(path: Path, subsets: Iterable[str], set_name: str = DEFAULT_SET) -> None:
    """Build those of the subsets that the set lacks, with the settings of those that it has."""
    built = Folder(path).manifest.sets.get(set_name, {})
    if not built and set_name != DEFAULT_SET:
        raise InputError(f"{path} has no set {set_name!r}. `mariogen build-qa --set {set_name}` makes it.")
    if missing := [name for name in subsets if name not in built]:
        model = next(iter(built), None)
        whose = f"the settings of {model}" if model else "default settings"
        say(f"Building {', '.join(missing)} first, with {whose}.")
        build(path, missing, BuildSettings.model_validate(built[model] if model else {}), set_name)


def _check_names(subsets: Iterable[str], set_name: str, settings: BuildSettings) -> list[str]:
    names = list(dict.fromkeys(name.upper() for name in subsets))
    for name in names or [""]:
        if name not in QUESTIONS_PER_HOUR:
            raise InputError(f"Unknown subset {name!r}. Choose from {', '.join(QUESTIONS_PER_HOUR)}.")
    if settings.hold_outs.skin not in SKINS:
        raise InputError(f"Unknown skin {settings.hold_outs.skin!r}. Choose from {', '.join(SKINS)}.")
    try:
        TypeAdapter(Name).validate_python(set_name)
    except ValidationError as error:
        raise InputError(f"A set's name is up to 64 letters, digits, - and _, not {set_name!r}.") from error
    return names


def _check_hold_outs(folder: Folder, set_name: str, names: list[str], settings: BuildSettings) -> None:
    """One subset's training questions would show what another holds out."""
    for other, saved in folder.manifest.sets.get(set_name, {}).items():
        if other not in names and BuildSettings.model_validate(saved).hold_outs != settings.hold_outs:
            raise InputError(
                f"{other} in this set has other hold-outs, and the two would leak into each other. "
                "Add it to --subset, or choose another --set."
            )


def _why_empty(name: str, hours: float, rejected: Counter[str]) -> str:
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in rejected.most_common(3) if count)
    return (
        f"{name} would be empty: {hours:.2g} hours of play give no question with answers to balance. "
        f"Simulate more hours. Candidates were rejected for: {reasons or 'no clip fits in an episode'}."
    )
