"""A set's questions, filtered and searched."""

import re
from functools import reduce
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.qa.question import Question, Questions

FILTERED = ("subset", "split", "type", "action", "difficulty")
LISTED = ("id", "subset", "question", "answer")
QUOTES = '"\u201c\u201d'  # phones type the curly ones
GAP = r"[^\pL\pN]"  # between words


class Filters(BaseModel):
    subset: str | None = None
    split: str | None = None
    type: str | None = None
    action: str | None = None
    difficulty: int | None = Field(None, ge=1, le=4)
    search: str = Field("", max_length=2000)
    model: str | None = None
    verdict: Literal["answered", "right", "wrong", "unanswered"] | None = None
    offset: int = Field(0, ge=0, lt=2**31)
    around: str | None = None  # an id, whose page is wanted instead


class Catalogue:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.table = table = data.questions().table
        # Ids are hashes, so their order mixes the subsets. The questions of a pair stay together.
        hashes = pc.utf8_slice_codeunits(pc.coalesce(table["pair"], table["id"]), 1)
        self._index = table.select([*{*FILTERED, *LISTED, "clip"}]).take(pc.sort_indices(hashes))
        self.values = {name: sorted(pc.unique(table[name]).drop_null().to_pylist()) for name in FILTERED}
        self.values["subset"] = pc.unique(table["subset"]).to_pylist()

    def find(self, id: str) -> Question:
        row: int = pc.index(self.table["id"], id).as_py()
        if row < 0:
            raise InputError(
                f"This set has no question {id!r}. It may be of another set or an earlier build."
            )
        return Questions(self.table)[row]

    def with_twin(self, item: Question) -> list[Question]:
        if not item.pair:
            return [item]
        pair = Questions(self.table.filter(pc.equal(self.table["pair"], item.pair)))
        return sorted(pair, key=lambda other: other.id != item.id)

    def rows(self, filters: Filters) -> pa.Table:
        """The LISTED columns of the questions that pass the filters on columns, and the search."""
        rows = self._index
        wanted = filters.model_dump(include=set(FILTERED), exclude_none=True)
        if tests := [pc.equal(rows[name], value) for name, value in wanted.items()]:
            rows = rows.filter(reduce(pc.and_, tests))
        for phrase, word in re.findall(
            rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]?|([^\s{QUOTES}]+)", filters.search
        ):
            rows = _matching(rows, (phrase or word).strip())
        return rows.select(LISTED)


def _matching(rows: pa.Table, term: str) -> pa.Table:
    """The rows whose question or answer has these whole words in a row, or whose id or clip begins so."""
    if not (words := re.findall(r"[^\W_]+", term)):
        return rows
    pattern = f"(^|{GAP}){f'{GAP}+'.join(words)}($|{GAP})"
    tests = [
        pc.match_substring_regex(rows[name], pattern, ignore_case=True) for name in ("question", "answer")
    ]
    tests += [pc.starts_with(rows[name], term.lower()) for name in ("id", "clip")]
    return rows.filter(reduce(pc.or_, tests))
