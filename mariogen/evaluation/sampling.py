"""The fixed sample that export, evaluate and score share."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from mariogen.arrays import Ints
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.logs import read_log
from mariogen.qa.columns import codes_of
from mariogen.qa.reach import blocks_of, within_reach
from mariogen.qa.table import reworded
from mariogen.qa.text.wording import Wording
from mariogen.schema.question import Questions


class Sampling(BaseModel, frozen=True):
    """The options that choose questions. `evaluate` saves them, so that `score` can choose the same."""

    subsets: tuple[str, ...] | None = None
    split: str = "test"  # or "all"
    limit: int | None = None
    fps: float | None = None
    frames: int | None = None

    def questions(self, data: Dataset, lexicon: str | None = None) -> Questions:
        split = None if self.split.lower() == "all" else self.split.lower()
        return select(data, self.subsets, split, self.limit, self.fps, lexicon, self.frames)


def select(
    data: Dataset,
    subsets: Iterable[str] | None,
    split: str | None,
    limit: int | None = None,
    fps: float | None = None,
    lexicon: str | None = None,
    frames: int | None = None,
) -> Questions:
    """Questions in their stored order: a sample of `limit` of those within reach of `fps` and `frames`."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    table = data.questions(subsets, split).table
    if not len(table):
        raise InputError(f"These subsets have no questions in the {split} split. Simulate more hours.")
    table = within_reach(table, fps=fps, frames=frames)
    if limit is not None and limit < len(table):
        table = sample_of(table, limit)
    return Questions(table if lexicon is None else _in_lexicon(data, table, lexicon))


def as_arguments(options: Mapping[str, object]) -> list[str]:
    """Options as the command line takes them: `{"subset": ("NT", "ET")}` gives `--subset NT,ET`."""
    return [
        word
        for name, value in options.items()
        if value is not None
        for word in (f"--{name}", ",".join(value) if isinstance(value, list | tuple) else str(value))
    ]


def sample_of(table: pa.Table, limit: int) -> pa.Table:
    order = _turns(table)
    paired = np.asarray(table["pair"].is_valid())[order]
    taken = order[:limit]
    if paired[:limit].sum() % 2:  # the last would be half a pair, so the next single question stands in
        taken = np.concatenate([taken[:-1], order[limit:][~paired[limit:]][:1]])
    if not len(taken):
        raise InputError("--limit must be 2 or more, to hold a pair.")
    return table.take(np.sort(taken))


def _turns(table: pa.Table) -> Ints:
    """Rows, block by block, so that any number of the first has each subset, split and type in proportion."""
    blocks = blocks_of(table)
    _, heads, sizes = np.unique(blocks, return_index=True, return_counts=True)
    first = table.select(["id", "subset", "split", "type", "pair_kind"]).take(heads)
    kinds = pc.coalesce(first["pair_kind"], first["type"])
    strata, _ = codes_of(pc.binary_join_element_wise(first["subset"], first["split"], kinds, " "))
    # Ids are hashes. Rows are sorted by them, which leaves only their last digits to chance.
    shuffled = np.asarray(pc.sort_indices(pc.utf8_reverse(first["id"])))
    turn = np.empty(len(heads))
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        turn[members] = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
    return np.lexsort((blocks, turn[blocks]))


def _in_lexicon(data: Dataset, table: pa.Table, lexicon: str) -> pa.Table:
    log, parts = read_log(data, with_twins=True) if data.has_play else None, []
    for subset in pc.unique(table["subset"]).to_pylist():
        part, settings = table.filter(pc.equal(table["subset"], subset)), data.settings(subset, lexicon)
        wording = Wording(data.domain, settings)
        if settings == data.settings(subset):
            parts.append(part)
        elif part["keyframes"].null_count == 0:
            raise InputError(
                f"Storyboards can't be reworded. Leave {subset} out of --subset, or make it with "
                f"`mariogen build-qa --subset {subset} --lexicon {settings.lexicon}`."
            )
        else:
            parts.append(reworded(log, part, wording))
    return pa.concat_tables(parts)
