"""Making and reading data folders in tests."""

import json
import shutil
from collections import defaultdict

import pyarrow as pa
import pyarrow.parquet as pq
from qa import plain

from mariogen.pipeline.build import build
from mariogen.pipeline.simulate import simulate
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.qa.settings import BuildSettings
from mariogen.store.folder import Folder

MAIN = ("NT", "ET", "HT")


def play(path, hours=0.02, workers=None, overwrite=False, **settings):
    simulate(path, hours, Simulation(SimulationSettings(**settings), {}), workers, overwrite)
    return path


def copy_of(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "data")


def variant(path, names=MAIN, **settings):
    """Build a set beside the default one, and return its rows."""
    results = build(path, names, BuildSettings(**settings), "variant")
    return [row for result in results for row in result.table.to_pylist()]


def contents(path):
    """Every file's bytes and every folder, by name."""
    return {str(p.relative_to(path)): p.is_file() and p.read_bytes() for p in path.rglob("*")}


def rows(path, *patterns):
    files = sorted(file for pattern in patterns for file in path.glob(f"{pattern}.parquet"))
    assert files
    return [row for file in files for row in pq.read_table(file).to_pylist()]


def grouped(items, *columns):
    groups = defaultdict(list)
    for item in items:
        groups[tuple(str(item[column]) for column in columns)].append(item)
    return list(groups.values())


class Play:
    """A folder's episodes and events as dicts, read without mariogen."""

    def __init__(self, path):
        self.episodes = {row["episode"]: row for row in rows(path, "episodes/*", "twins/episodes/*")}
        self.logs = defaultdict(list)
        for event in rows(path, "events/*", "twins/events/*"):
            self.logs[event["episode"]].append(event)

    def read(self, item):
        return plain.read(json.loads(item["program"]), self.logs[item["episode"]], item["begin"], item["end"])

    def evidence(self, item):
        return [self.logs[item["episode"]][number] for number in item["evidence"]]

    def seen(self, item):
        inside = plain.within(self.logs[item["episode"]], item["begin"], item["end"])
        return [event for event in inside if event["visible"]]


def rewrite(path, name, change):
    """Change a table's rows, and give the manifest its new checksum."""
    folder = Folder(path)
    table = folder.read(name)
    items = table.to_pylist()
    change(items)
    folder.write({name: pa.Table.from_pylist(items, table.schema)})
    return items


def broken_blocks(data, questions):
    """How many blocks of the set have questions both among these and outside them."""
    chosen, everything = {item.id for item in questions}, data.questions().table.to_pylist()
    blocks = grouped(everything, "subset", "split", "program", "wording", "option_values")
    return sum(len({row["id"] in chosen for row in block}) == 2 for block in blocks)


def is_within_reach(item, frames):
    return frames * 24 / (item.end - item.begin) >= item.min_fps - 1e-9
