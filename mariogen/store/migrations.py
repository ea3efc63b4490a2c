"""Tables of older data formats, brought up to date.

A folder is migrated in memory when it is read, and on disk by the first command that writes to it.
Format 2 has the layout of format 1, and puts two faults of imported logs right.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.errors import InputError
from mariogen.store.imported import imported_episodes, plays_in
from mariogen.store.manifest import Manifest, is_questions, shard_file

Row = dict[str, Any]


def _hops(questions: pa.Table) -> pa.Array:
    """Programs had one reference or none. A storyboard's is never run."""
    hops = pc.match_substring(questions["program"], '"reference"').cast(pa.int64())
    return pc.if_else(questions["keyframes"].is_valid(), None, hops)


# The columns of questions that an older file may lack, each with how to work it out from the others.
ADDED_COLUMNS: dict[str, Callable[[pa.Table], pa.Array]] = {"hops": _hops}


def with_added_columns(questions: pa.Table) -> pa.Table:
    """Whatever its format, a file of questions gets the columns that it lacks when it is read."""
    for name, column_of in ADDED_COLUMNS.items():
        if name not in questions.column_names:
            with suppress(KeyError):  # it lacks an older column too, which its reader will name
                questions = questions.append_column(name, column_of(questions))
    return questions


def migrated_tables(manifest: Manifest, read: Callable[[str], pa.Table]) -> dict[str, pa.Table]:
    """By name, the tables that differ in today's format. `read` gives a table as it is stored."""
    if manifest.format > 1:
        return {}
    episodes = imported_episodes(manifest, read)
    stored = {name: read(shard_file(name, "events")) for name in episodes}
    false_hurts = dict(pair for table in stored.values() for pair in _false_hurts(table).items())
    events = {name: _without(false_hurts, table) for name, table in stored.items()}
    changed = {
        shard_file(name, "events"): table for name, table in events.items() if len(table) < len(stored[name])
    }

    moved = set[int]()
    for name, split in _splits_of_longer_copies(episodes, events).items():
        rows = episodes[name].to_pylist()
        if rows[-1]["split"] != split:
            rows[-1]["split"] = split
            moved.add(rows[-1]["episode"])
            changed[name] = pa.Table.from_pylist(rows, episodes[name].schema)

    for name in filter(is_questions, manifest.files) if changed else ():
        with suppress(InputError):  # a damaged file must not stop the build that makes it again
            changed[name] = _mended_questions(read(name), false_hurts, moved)
    return changed


def _false_hurts(events: pa.Table) -> dict[int, list[int]]:
    """By episode. Format 1 took the end of big Mario's form, in the frame of his death, for a hurt."""
    rows, found = events.select(["episode", "event", "frame", "action"]).to_pylist(), defaultdict(list)
    deaths = {(row["episode"], row["frame"]) for row in rows if row["action"] == "die"}
    for row in rows:
        if row["action"] == "hurt" and (row["episode"], row["frame"]) in deaths:
            found[row["episode"]].append(row["event"])
    return found


def _without(false_hurts: dict[int, list[int]], events: pa.Table) -> pa.Table:
    rows = [
        row | {"event": _renumbered(row["event"], false_hurts.get(row["episode"], []))}
        for row in events.to_pylist()
        if row["event"] not in false_hurts.get(row["episode"], [])
    ]
    return pa.Table.from_pylist(rows, events.schema)


def _renumbered(event: int, removed: list[int]) -> int:
    return event - sum(each < event for each in removed)


def _splits_of_longer_copies(episodes: dict[str, pa.Table], events: dict[str, pa.Table]) -> dict[str, str]:
    """For each import whose last episode is the beginning of another import's, the split of the longest."""
    plays = {name: list(plays_in(table, events[name])) for name, table in episodes.items()}
    splits = {}
    for name, (*_, last) in plays.items():
        copies = [
            (play.frames, other, split)
            for other in plays
            for play, split in zip(plays[other], episodes[other]["split"].to_pylist(), strict=True)
            if last.begins(play)
        ]
        splits[name] = max(copies)[-1]  # it is a copy of itself too
    return splits


def _mended_questions(questions: pa.Table, false_hurts: dict[int, list[int]], moved: set[int]) -> pa.Table:
    """A question goes if it rests on a false hurt or has changed split, and its block goes with it."""

    def block(row: Row) -> object:
        shared = row["split"], row["program"], row["wording"], *row["option_values"]
        return shared if row["option_values"] else row["id"]

    rows = questions.select(
        ["id", "episode", "split", "program", "wording", "option_values", "evidence"]
    ).to_pylist()
    wrong, evidence = set(), []
    for row in rows:
        removed = false_hurts.get(row["episode"], [])
        evidence.append([_renumbered(event, removed) for event in row["evidence"]])
        if row["episode"] in moved or set(removed) & set(row["evidence"]):
            wrong.add(block(row))
    field = questions.schema.field("evidence")
    questions = questions.set_column(
        questions.column_names.index("evidence"), field, pa.array(evidence, field.type)
    )
    return questions.filter(np.array([block(row) not in wrong for row in rows], bool))
