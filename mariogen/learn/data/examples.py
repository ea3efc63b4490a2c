"""The questions of a run as arrays, and their batches."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mariogen.arrays import Bools, Ints, Pixels
from mariogen.dataset import Dataset
from mariogen.learn.models.registry import STEP
from mariogen.learn.settings import SUBSETS
from mariogen.qa.reach import within_reach
from mariogen.schema import FPS

FRAME_RATE = FPS / STEP  # at which the models see a clip
PAIRS = "PAIRS"
BARE = "ET-bare"  # ET's test questions without their temporal clause

Strings = NDArray[np.object_]


class Clip(NamedTuple):
    episode: int
    begin: int
    end: int
    skin: str

    @property
    def steps(self) -> int:
        return len(range(self.begin, self.end, STEP))

    def frames(self, data: Dataset, step: int = STEP) -> Pixels:
        return data.frames(self.episode, self.begin, self.end, step, half=True, skin=self.skin)


class Examples:
    """A question is named by its row in `table`, and a clip by its index in `clips`."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        numbers: dict[Clip, int] = {}
        clips = map(Clip, *(table[field].to_pylist() for field in Clip._fields))
        self.clip = np.array([numbers.setdefault(clip, len(numbers)) for clip in clips], dtype=np.int64)
        self.clips = list(numbers)
        self.steps = np.array([clip.steps for clip in self.clips], dtype=np.int64)[self.clip]
        # A random order, in which two clips keep their places whatever other clips there are.
        self._rank = np.argsort([crc32(repr(clip).encode()) for clip in self.clips], kind="stable").argsort()

    @classmethod
    def of(cls, data: Dataset, fps: float | None = FRAME_RATE) -> "Examples":
        """The whole blocks that are within reach at this rate or, with None, every question."""
        pairs = [data.questions(PAIRS, "test").table] if PAIRS in data.subsets else []
        table = within_reach(pa.concat_tables([data.questions(SUBSETS).table, *pairs]), fps=fps)
        subset, is_tested = pc.field("subset"), pc.field("split") == "test"
        bare = _without_clause(table.filter((subset == "ET") & is_tested))
        parts = [table.filter(subset != PAIRS), bare, table.filter(subset == PAIRS)]
        return cls(pa.concat_tables(parts).drop_columns(["options", "explanation"]).combine_chunks())

    @property
    def subsets(self) -> list[str]:
        return [subset for subset in self.distinct("subset")[0] if subset != BARE]

    def strings(self, name: str, rows: Ints) -> Strings:
        return np.asarray(self.table[name].take(rows))

    def distinct(self, name: str) -> tuple[list[str], Ints]:
        """A column's distinct strings, and which of them each row has."""
        encoded = self.table[name].combine_chunks().dictionary_encode()
        return encoded.dictionary.to_pylist(), np.array(encoded.indices, dtype=np.int64)

    def rows(self, split: str, subsets: tuple[str, ...] | None = None) -> Ints:
        chosen = pc.equal(self.table["split"], split)
        if subsets:
            chosen = pc.and_(chosen, pc.is_in(self.table["subset"], pa.array(subsets)))
        return np.flatnonzero(chosen)

    def clips_of(self, rows: Ints) -> list[Clip]:
        """In a fixed random order, so that the first few are a fair sample."""
        indices = np.unique(self.clip[rows])
        return [self.clips[index] for index in indices[np.argsort(self._rank[indices])]]

    def on_first_clips(self, rows: Ints, share: float) -> Ints:
        """The rows whose clip is among the first `share` of `clips_of(rows)`."""
        ranks = np.unique(self._rank[self.clip[rows]])
        return np.compress(self._rank[self.clip[rows]] <= ranks[round(share * len(ranks)) - 1], rows)

    def sample(self, rows: Ints, size: int) -> Ints:
        """At most `size` of the rows, on few clips, and always the same."""
        return np.sort(rows[np.argsort(self._rank[self.clip[rows]], kind="stable")[:size]])

    def batches(self, rows: Ints, size: int, by_clip: bool, seed: tuple[int, ...] = (0,)) -> list[Ints]:
        """One pass over the rows: `size` questions at a time or, `by_clip`, all those of `size` clips.

        The clips of a batch are equally long, so nothing is padded.
        """
        rng, batches = np.random.default_rng(seed), []
        for steps in np.unique(self.steps[rows]):
            alike = rows[self.steps[rows] == steps]
            units, unit = np.unique(self.clip[alike] if by_clip else alike, return_inverse=True)
            number = rng.permutation(len(units))[unit] % -(-len(units) // size)
            batches += np.split(alike[np.argsort(number, kind="stable")], np.cumsum(np.bincount(number))[:-1])
        return [batches[index] for index in rng.permutation(len(batches))]

    def stream(self, rows: Ints, size: int, by_clip: bool, seed: int, start: int) -> Iterator[Ints]:
        """The batches of every training step from `start` on."""
        epochs = (self.batches(rows, size, by_clip, (seed, epoch)) for epoch in itertools.count())
        return itertools.islice(itertools.chain.from_iterable(epochs), start, None)


def _without_clause(table: pa.Table) -> pa.Table:
    table = table.filter(pc.is_valid(table["bare_question"]))
    columns = {"question": table["bare_question"], "subset": pa.array([BARE] * len(table), pa.string())}
    for name, column in columns.items():
        table = table.set_column(table.schema.get_field_index(name), name, column)
    return table


def percent(right: Bools) -> float | None:
    """None where no question bears on the figure."""
    return 100 * float(right.mean()) if len(right) else None
