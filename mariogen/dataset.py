"""A data folder as users read it: episodes, events, frames and questions."""

from collections.abc import Iterable
from functools import cache, lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID, uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mariogen import annotations, render
from mariogen.arrays import Ints, Pixels
from mariogen.errors import InputError
from mariogen.platformer import PLATFORMER
from mariogen.records import Events, Recording, Scenes
from mariogen.schema import FPS, SPLITS
from mariogen.schema.question import SCHEMA, Question, Questions
from mariogen.store.folder import Folder
from mariogen.store.manifest import DEFAULT_SET, FIRST_TWIN, questions_file, recorded_file, shard_file
from mariogen.store.migrations import with_added_columns
from mariogen.store.pictures import read_pictures
from mariogen.store.tables import IMPORTED_RULES, read_events, read_scenes
from mariogen.vocabulary import Outcome, Stage

if TYPE_CHECKING:
    from mariogen.qa.log import Log
    from mariogen.qa.settings import BuildSettings
    from mariogen.qa.text.commentary import Commentator, Remark

TWINS = "twins/"
OPEN_FILES = 128  # for all threads together; macOS allows a process 256


class _Location(NamedTuple):
    shard: str  # the name of its episodes table
    row: int
    stage: str
    outcome: str
    frames: int
    play: str
    imported: bool


class Dataset:
    domain = PLATFORMER

    def __init__(self, path: str | PathLike[str] = "mariogen-data", set: str = DEFAULT_SET) -> None:
        self.path = Path(path)
        self.set = set
        self.folder = Folder(self.path)
        self._opening = uuid4()
        self._open = lru_cache(OPEN_FILES)(partial(_open_table, self.folder))
        # Play and twins are read apart, so that damaged twins don't keep PAIRS from being built again.
        self._locations = cache(partial(_read_locations, self.folder))
        self._event_records = cache(partial(_read_event_records, self.folder))
        self._logs: dict[bool, Log] = {}
        self._commentators: dict[tuple[str, str], Commentator] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.path.resolve(), self.set, self._opening)

    @property
    def hours(self) -> float:
        return (self.folder.manifest.frames + self.folder.manifest.recorded_frames) / FPS / 3600

    @property
    def subsets(self) -> list[str]:
        """The subsets that have been built."""
        return list(self.folder.manifest.sets.get(self.set, {}))

    @property
    def has_play(self) -> bool:
        """An earlier build has only its questions."""
        return bool(self.folder.names("episodes/"))

    def settings(self, subset: str, lexicon: str | None = None) -> "BuildSettings":
        """How a subset was built, or would have been with another lexicon. The defaults, if it wasn't."""
        from mariogen.qa.settings import BuildSettings

        saved = self.folder.manifest.sets.get(self.set, {}).get(subset, {})
        return BuildSettings.model_validate(saved if lexicon is None else saved | {"lexicon": lexicon})

    def episodes(self, *, twins: bool = False) -> pa.Table:
        """The episodes of play or, with `twins`, of the forks that PAIRS made."""
        return self._read("twins/episodes/" if twins else "episodes/")

    def events(self, *, twins: bool = False) -> pa.Table:
        return self._read("twins/events/" if twins else "events/")

    def subsets_named(self, subset: str | Iterable[str] | None) -> list[str]:
        """Subsets' names, given in any letter case, or all of them. Each must have been built."""
        named = self.subsets if subset is None else subset.split(",") if isinstance(subset, str) else subset
        subsets = list(dict.fromkeys(name.strip().upper() for name in named))
        missing = [name for name in subsets if name not in self.subsets]
        if missing or not subsets:
            which = f"{missing[0]} questions" if missing else "questions"
            where = self.path if self.set == DEFAULT_SET else f"set {self.set!r} of {self.path}"
            raise InputError(f"No {which} in {where}. `mariogen build-qa` makes questions.")
        return subsets

    def questions(self, subset: str | Iterable[str] | None = None, split: str | None = None) -> Questions:
        """The questions of some subsets (by default, all that are built) and of one split or all."""
        if split not in (None, *SPLITS):
            raise InputError(f"Unknown split {split!r}. Choose from {', '.join(SPLITS)}.")
        table = pa.concat_tables(map(self._questions_of, self.subsets_named(subset)))
        return Questions(table.filter(pc.equal(table["split"], split)) if split else table)

    def ids(self) -> list[str]:
        """Of all the set's questions."""
        tables = (self.folder.read(questions_file(self.set, subset), ["id"]) for subset in self.subsets)
        return [id for table in tables for id in table["id"].to_pylist()]

    def frames(
        self, episode: int, begin: int, end: int, step: int = 1, *, half: bool = False, skin: str = "default"
    ) -> Pixels:
        """RGB frames as uint8 [T, 240, 320, 3], or [T, 120, 160, 3] with `half`."""
        self._check_frames("draw", episode, begin, end, step)
        return self._frames_at(episode, np.arange(begin, end, step), half, skin)

    def sample(self, item: Question, count: int | None, *, half: bool = False) -> Pixels:
        """So many evenly spaced frames of a question's clip or, for None, all."""
        return self._frames_at(item.episode, render.evenly(item.begin, item.end, count), half, item.skin)

    def clip(self, item: Question, step: int = 1, *, half: bool = False) -> Pixels:
        """The frames that a question is about, in its skin."""
        return self.frames(item.episode, item.begin, item.end, step, half=half, skin=item.skin)

    def characters(self, episode: int, begin: int, end: int, step: int = 8) -> pa.Table:
        """The name, behaviour, form and box of Mario and of each enemy on screen, frame by frame."""
        self._check_frames("annotate", episode, begin, end, step)
        return annotations.characters(self.scenes(episode), begin, end, step)

    def commentary(
        self, episode: int, begin: int, end: int, lexicon: str = "mario", subset: str = "STORY"
    ) -> list["Remark"]:
        """Timed remarks on about a third of the events that a viewer sees.

        They are in the templates of `subset` or, if that isn't built, of the set's first.
        """
        self._check_frames("comment on", episode, begin, end, 1)
        built = subset.upper() if subset.upper() in self.subsets else next(iter(self.subsets), "")
        log = self._log(twins=episode >= FIRST_TWIN)
        row = pc.index(log.episodes["episode"], episode).as_py()
        return self._commentator(lexicon.lower(), built).remarks(log, row, begin, end)

    def is_imported(self, episode: int) -> bool:
        """Such an episode has no scenes and no causes, and has frames only if they were imported too."""
        return self._locate(episode).imported

    def scenes(self, episode: int) -> Scenes:
        location = self._locate(episode)
        if location.imported:
            raise InputError(
                f"Episode {episode} was imported from the original game, whose logs hold no scenes: "
                "nothing says where each sprite was."
            )
        name = shard_file(location.shard, "scenes")
        with self.folder.reading(name):
            file, metadata = self._open(name)  # threads can share these, but not a Parquet reader
            reader = pq.ParquetFile(
                file, metadata=metadata, page_checksum_verification=True, pre_buffer=False
            )
            row = reader.read_row_group(location.row, use_threads=False)
        return read_scenes(row, Stage.of(location.stage))

    def recording(self, episode: int) -> Recording:
        """An episode's events and scenes as NumPy records, laid out in `mariogen.records`."""
        outcome = Outcome.of(self._locate(episode).outcome)
        return Recording(self._events_of(episode), self.scenes(episode), outcome)

    def _questions_of(self, subset: str) -> pa.Table:
        """A file that another program has saved may have further columns, or other types of text."""
        name = questions_file(self.set, subset)
        with self.folder.reading(name) as path:
            table = with_added_columns(self.folder.read(name))
            if missing := [column for column in SCHEMA.names if column not in table.column_names]:
                raise InputError(f"{path} has no column {missing[0]}. `mariogen build-qa` makes it again.")
            table = table.select(SCHEMA.names).cast(SCHEMA)
        if self.has_play and not self.folder.is_intact(name) and not self._are_ours(table, subset):
            raise InputError(f"{path} has questions of another subset or other play. Run `mariogen verify`.")
        return table

    def _are_ours(self, questions: pa.Table, subset: str) -> bool:
        plays = {
            episode: found.play for part in ("", TWINS) for episode, found in self._locations(part).items()
        }
        rows = zip(*questions.select(["subset", "episode", "clip"]).to_pydict().values(), strict=True)
        return all(name == subset and str(clip).startswith(f"{plays.get(row)}-") for name, row, clip in rows)

    def _frames_at(self, episode: int, shown: Ints, half: bool, skin: str) -> Pixels:
        if not self.is_imported(episode):
            return render.draw_frames(self.scenes(episode), shown, half=half, skin=skin)
        if (name := recorded_file("frames", episode)) not in self.folder.manifest.files:
            raise InputError(
                f"Episode {episode} was imported without frames. `mariogen import-log --frames` adds them."
            )
        if skin != "default":
            raise InputError(f"Episode {episode} was imported, so its frames can't take the skin {skin!r}.")
        return read_pictures(self.folder, name, shown.tolist(), half)

    def _events_of(self, episode: int) -> Events:
        numbers, events = self._event_records(_part_of(episode))
        first, last = np.searchsorted(numbers, [episode, episode + 1])
        return events[first:last]

    def _check_frames(self, verb: str, episode: int, begin: int, end: int, step: int) -> None:
        frames = self._locate(episode).frames
        if not 0 <= begin < end <= frames or step < 1:
            raise InputError(
                f"Can't {verb} frames {begin} to {end} in steps of {step}: "
                f"episode {episode} has frames 0 to {frames}."
            )

    def _log(self, twins: bool) -> "Log":
        from mariogen.qa.log import Log

        if twins not in self._logs:
            self._logs[twins] = Log.of(self.domain, self.episodes(twins=twins), self.events(twins=twins))
        return self._logs[twins]

    def _commentator(self, lexicon: str, subset: str) -> "Commentator":
        from mariogen.qa.text.commentary import Commentator  # slow to import
        from mariogen.qa.text.wording import Wording

        if (lexicon, subset) not in self._commentators:
            settings = self.settings(subset, lexicon)
            self._commentators[lexicon, subset] = Commentator(Wording(self.domain, settings))
        return self._commentators[lexicon, subset]

    def _read(self, prefix: str) -> pa.Table:
        names = self.folder.names(prefix)
        if not names:
            raise InputError(f"{self.path} has no {prefix.rstrip('/')} yet.")
        return pa.concat_tables(self.folder.read(name) for name in names)

    def _locate(self, episode: int) -> _Location:
        if episode not in (locations := self._locations(_part_of(episode))):
            raise InputError(f"{self.path} has no episode {episode}.")
        return locations[episode]


def _part_of(episode: int) -> str:
    return TWINS if episode >= FIRST_TWIN else ""


def _read_locations(folder: Folder, part: str) -> dict[int, _Location]:
    return {
        episode["episode"]: _Location(
            name,
            row,
            episode["stage"],
            episode["outcome"],
            episode["frames"],
            episode["play"],
            imported=episode["rules"] == IMPORTED_RULES,
        )
        for name in folder.names(f"{part}episodes/")
        for row, episode in enumerate(folder.read(name).to_pylist())
    }


def _read_event_records(folder: Folder, part: str) -> tuple[Ints, Events]:
    table = pa.concat_tables(map(folder.read, folder.names(f"{part}events/"))).sort_by("episode")
    return np.asarray(table["episode"]), read_events(table)


def _open_table(folder: Folder, name: str) -> tuple[pa.OSFile, pq.FileMetaData]:
    file = folder.open(name)
    return file, pq.ParquetFile(file).metadata


@lru_cache(maxsize=2)
def _reopened(path: Path, set: str, opening: UUID) -> Dataset:
    """A worker opens the folder once for all the tasks of a job, and anew for the next."""
    return Dataset(path, set)
