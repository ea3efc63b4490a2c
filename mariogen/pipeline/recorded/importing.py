"""Adding the original recorder's logs, and their frames, to a data folder."""

from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.errors import InputError, read_text
from mariogen.pipeline.recorded.archive import Archive, archive
from mariogen.pipeline.recorded.original_logs import Attempt, read_attempts
from mariogen.pipeline.simulation import SPLIT_CYCLE
from mariogen.progress import working
from mariogen.qa.columns import with_columns
from mariogen.records import CHANGE, FRAME, HEIGHT, SPRITE, WIDTH, Recording, Scenes
from mariogen.store.folder import Folder
from mariogen.store.imported import Play, imported_episodes, plays_in
from mariogen.store.manifest import recorded_file, shard_file
from mariogen.store.pictures import decode, pictures_table
from mariogen.store.tables import IMPORTED_RULES, Episode, shard_tables

PLAYER = "original"
MAX_FRAME_BYTES = 1_000_000


class Imported(NamedTuple):
    added: int  # episodes
    known: int  # episodes that the folder had already
    filmed: int  # episodes whose frames were added


def import_logs(path: Path, logs: Sequence[Path], frames: Path | None = None) -> Imported:
    """Every log and every frame is checked before the folder changes."""
    attempts = {log: read_attempts(log) for log in logs}
    films = {each.play: _frame_files(frames, log, each) for log in logs for each in attempts[log] if frames}
    _check_frames([file for files in films.values() for file in files])
    with archive(path) as store:
        known = _KnownPlay(store.folder)
        added = sum(_add_log(store, known, log.stem, found) for log, found in attempts.items())
        films = {play: files for play, files in films.items() if play in store.numbers}
        return Imported(added, sum(map(len, attempts.values())) - added, _add_frames(store, films))


class _KnownPlay:
    """The folder's imported episodes, by which a log is matched with its earlier and later copies."""

    def __init__(self, folder: Folder) -> None:
        self._plays: list[Play] = []
        self._last_of_logs: list[tuple[Play, dict[str, Any]]] = []
        for name, episodes in imported_episodes(folder.manifest, folder.read).items():
            self.add(episodes, folder.read(shard_file(name, "events")))

    def add(self, episodes: pa.Table, events: pa.Table) -> None:
        self._plays += plays_in(episodes, events)
        self._last_of_logs.append((self._plays[-1], episodes.to_pylist()[-1]))

    def has_all_of(self, attempt: Attempt) -> bool:
        return any(map(_play_of(attempt).begins, self._plays))

    def split_of_beginning(self, attempt: Attempt) -> str | None:
        for play, episode in self._last_of_logs:
            if play.begins(_play_of(attempt)) and attempt.continues(episode["play"], play.frames):
                return str(episode["split"])
        return None


def _play_of(attempt: Attempt) -> Play:
    return Play(attempt.stage, attempt.frames, attempt.events)


def _add_log(store: Archive, known: _KnownPlay, name: str, attempts: list[Attempt]) -> int:
    if attempts and known.has_all_of(attempts[-1]):  # an earlier copy of a log ends in the middle of one
        attempts = attempts[:-1]
    fresh = {attempt.play: attempt for attempt in attempts if attempt.play not in store.numbers}
    if fresh:
        numbered = enumerate(fresh.values(), store.next_number)
        tables = shard_tables([_episode(number, name, attempt, known) for number, attempt in numbered])
        nowhere = pa.nulls(len(tables["events"]), pa.int16())
        events = with_columns(tables["events"], {"x": nowhere, "y": nowhere})
        episodes = with_columns(tables["episodes"], {"play": pa.array(list(fresh))})
        store.add({"events": events, "episodes": episodes})
        known.add(episodes, events)
    return len(fresh)


def _episode(number: int, name: str, attempt: Attempt, known: _KnownPlay) -> Episode:
    """Its scenes are blank, and give only its stage and length."""
    tiles, sprites, changes = (np.empty(0, dtype) for dtype in (np.uint8, SPRITE, CHANGE))
    blank = Scenes(attempt.stage, tiles, np.zeros(attempt.frames, FRAME), sprites, changes)
    split = known.split_of_beginning(attempt) or SPLIT_CYCLE[number % len(SPLIT_CYCLE)]
    recording = Recording(attempt.events, blank, attempt.outcome)
    return Episode(number, 0, IMPORTED_RULES, name, PLAYER, split, recording)


def _frame_files(frames: Path, log: Path, attempt: Attempt) -> list[Path]:
    """`frames` holds a folder named after the log, or is that folder."""
    folder = frames / log.stem if (frames / log.stem).is_dir() else frames
    files = []
    for frame in range(attempt.first_frame, attempt.first_frame + attempt.frames):
        files.append(folder / f"{log.stem}_{frame}.dat")
        if not files[-1].is_file():
            raise InputError(f"Frame {frame} of {log} is missing: there is no {files[-1]}.")
    return files


def _check_frames(files: list[Path]) -> None:
    if not files:
        return
    with working("Checking the frames", len(files)) as advance:
        for file in files:
            try:
                decode(_png(file))
            except (OSError, ValueError):
                raise InputError(f"{file} isn't a {WIDTH}×{HEIGHT} PNG in base64.") from None
            advance(1)


def _add_frames(store: Archive, films: dict[str, list[Path]]) -> int:
    names = {play: recorded_file("frames", store.numbers[play]) for play in films}
    missing = {name: films[play] for play, name in names.items() if not store.folder.is_intact(name)}
    if missing:
        with working("Storing the frames", len(missing)) as advance:
            for name, files in missing.items():
                store.folder.write({name: pictures_table(map(_png, files))})
                advance(1)
    return len(missing)


def _png(file: Path) -> bytes:
    return b64decode(read_text(file, MAX_FRAME_BYTES).rpartition("base64,")[2])  # a data URL will do too
