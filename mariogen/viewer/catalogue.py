"""A set's questions, filtered and searched a page at a time, with the runs' predictions."""

from functools import lru_cache, reduce
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.qa.question import Question, Questions

PAGE = 50
KEPT_FILES = 128
FILTERED = ("subset", "split", "type", "action", "difficulty")
SEARCHED = ("question", "answer", "id", "clip")
LISTED = ("id", "subset", "question", "answer")


class Filters(BaseModel):
    subset: str | None = None
    split: str | None = None
    type: str | None = None
    action: str | None = None
    difficulty: int | None = Field(None, ge=1, le=4)
    search: str = ""
    model: str | None = None
    verdict: Literal["right", "wrong"] | None = None
    offset: int = Field(0, ge=0, lt=2**31)
    around: str | None = None  # an id, whose page is wanted instead


class Catalogue:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.table = table = data.questions().table
        # Ids are hashes, so their order mixes the subsets. The questions of a pair stay together.
        hashes = pc.utf8_slice_codeunits(pc.coalesce(table["pair"], table["id"]), 1)
        order = pc.sort_indices(hashes)
        self._index = table.select([*{*FILTERED, *LISTED, "value"}]).take(order)
        texts = pc.binary_join_element_wise(*(table[name] for name in SEARCHED), " ")
        self._texts = pc.utf8_lower(texts).take(order)
        self.values = {name: sorted(pc.unique(table[name]).drop_null().to_pylist()) for name in FILTERED}
        self._read = lru_cache(KEPT_FILES)(self._read_predictions)
        self.values["subset"] = pc.unique(table["subset"]).to_pylist()

    def find(self, id: str) -> Question:
        row: int = pc.index(self.table["id"], id).as_py()
        if row < 0:
            raise InputError(f"{self.data.path} has no question {id!r}.")
        return Questions(self.table)[row]

    def with_twin(self, item: Question) -> list[Question]:
        if not item.pair:
            return [item]
        pair = Questions(self.table.filter(pc.equal(self.table["pair"], item.pair)))
        return sorted(pair, key=lambda other: other.id != item.id)

    def page(self, filters: Filters) -> dict[str, Any]:
        tests = [
            pc.equal(self._index[name], wanted)
            for name in FILTERED
            if (wanted := getattr(filters, name)) is not None
        ]
        tests += [pc.match_substring(self._texts, word) for word in filters.search.lower().split()]
        rows = self._index.select(LISTED)
        if filters.model:
            if not (name := self.models().get(filters.model)):
                raise InputError(f"{self.data.path} has no predictions of {filters.model!r}.")
            predicted = self._predictions(name)
            prediction = predicted["prediction"].take(pc.index_in(rows["id"], predicted["id"]))
            right = pc.equal(prediction, self._index["value"])
            rows = rows.append_column("prediction", prediction).append_column("right", right)
            tests.append(pc.equal(right, filters.verdict == "right") if filters.verdict else right.is_valid())
        if tests:
            rows = rows.filter(reduce(pc.and_, tests))
        offset = filters.offset
        if filters.around:
            offset = max(pc.index(rows["id"], filters.around).as_py(), 0) // PAGE * PAGE
        return {"total": len(rows), "offset": offset, "rows": rows[offset : offset + PAGE].to_pylist()}

    def models(self) -> dict[str, str]:
        """Each file of predictions, by its run and job. A run may finish while the page is open."""
        files = sorted(self.data.path.glob("runs/*/predictions/[!.]*.parquet"))
        return {f"{file.parts[-3]}/{file.stem}": "/".join(file.parts[-4:]) for file in files}

    def predictions_for(self, item: Question) -> list[dict[str, Any]]:
        return [
            {"model": model, "prediction": row["prediction"], "right": row["prediction"] == item.value}
            for model, name in self.models().items()
            for row in self._predictions(name).filter(pc.field("id") == item.id).to_pylist()
        ]

    def _predictions(self, name: str) -> pa.Table:
        return self._read(name, (self.data.path / name).stat().st_mtime_ns)

    def _read_predictions(self, name: str, modified: int) -> pa.Table:
        """`modified` is for the cache, since a run may be trained again."""
        table = self.data.folder.read(name)
        if not {"id", "prediction"} <= set(table.column_names):
            raise InputError(f"{self.data.path / name} needs the columns id and prediction.")
        with self.data.folder.reading(name):
            return pa.table({column: table[column].cast(pa.string()) for column in ("id", "prediction")})
