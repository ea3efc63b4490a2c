"""Browse and Statistics: the list of questions, and all that is known of each."""

import re
import threading
from functools import cache, reduce
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field, NonNegativeInt

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.qa.audit.findings import statistics
from mariogen.render.videos import mp4
from mariogen.schema.question import Question, Questions
from mariogen.store.manifest import DEFAULT_SET
from mariogen.viewer.clips import Clips, Count
from mariogen.viewer.predictions import FileScores, PredictionFiles
from mariogen.viewer.quiz import Quiz

FILTERED = ("subset", "split", "type", "action", "difficulty")
LISTED = ("id", "subset", "question", "answer")
QUOTES = '"\u201c\u201d'  # phones type the curly ones
GAP = r"[^\pL\pN]"  # between words

PAGE = 50
VERDICTS = {
    "answered": pc.field("right").is_valid(),
    "right": pc.field("right"),
    "wrong": ~pc.field("right"),
    "unanswered": pc.field("right").is_null(),
}
PLOTTING = threading.Lock()  # Matplotlib serves one thread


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


class QuestionIndex:
    """A set's questions, filtered and searched."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.table = table = data.questions().table
        # Ids are hashes, so their order mixes the subsets. The questions of a pair stay together.
        hashes = pc.utf8_slice_codeunits(pc.coalesce(table["pair"], table["id"]), 1)
        self._listed = table.select([*{*FILTERED, *LISTED, "clip"}]).take(pc.sort_indices(hashes))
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
        rows = self._listed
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


class Browsing:
    def __init__(self, clips: Clips, quiz: Quiz) -> None:
        self.data, self.clips, self.quiz = clips.data, clips, quiz
        self.index = QuestionIndex(self.data)
        self._predictions = PredictionFiles(clips, self.index.table)
        self._statistics = cache(lambda subset: statistics(clips.log, self.data.questions(subset).table))
        self._sunburst = cache(self._draw_sunburst)

    def overview(self) -> dict[str, Any]:
        name = self.data.path.resolve().name
        return {
            "name": name if self.data.set == DEFAULT_SET else f"{name}, set {self.data.set}",
            "hours": self.data.hours,
            "values": self.index.values,
        }

    def questions(self, /, **given: str) -> dict[str, Any]:
        """One page of the list."""
        filters = Filters.model_validate(given)
        rows = self.index.rows(filters)
        if not filters.model:
            return _page(rows, filters)
        scores = self._predictions.of(filters.model)
        found = scores.table.take(pc.index_in(rows["id"], scores.table["id"]))
        for name in ("prediction", "right"):
            rows = rows.append_column(name, found[name])
        page = _page(rows.filter(VERDICTS[filters.verdict]) if filters.verdict else rows, filters)
        return page | {
            "rows": [self._predictions.worded(scores, row, row["subset"]) for row in page["rows"]],
            "model": _tally(rows, scores) | {"of": len(rows)},
        }

    def question(self, id: str) -> list[dict[str, Any]]:
        return list(map(self.clips.revealed, self.index.with_twin(self.index.find(id))))

    def models(self) -> list[dict[str, Any]]:
        return [
            {"model": model}
            | (_tally(scores.table, scores) if isinstance(scores, FileScores) else {"fault": str(scores)})
            for model, scores in self._predictions.models()
        ]

    def predictions(self, id: str) -> dict[str, Any]:
        """With the number of files that have none for a reason that the page must give."""
        item, rows, earlier, damaged = self.index.find(id), [], 0, 0
        for model, scores in self._predictions.models():
            if not isinstance(scores, FileScores):
                damaged += 1
            elif found := scores.table.filter(pc.equal(scores.table["id"], id)).to_pylist():
                rows.append({"model": model} | self._predictions.worded(scores, found[0], item.subset))
            elif scores.replaced:
                earlier += 1
        return {"rows": rows, "earlier": earlier, "damaged": damaged}

    def commentary(self, id: str) -> list[dict[str, Any]]:
        item = self.index.find(id)
        lexicon = self.data.settings(item.subset).lexicon
        return [
            remark._asdict()
            for remark in self.data.commentary(item.episode, item.begin, item.end, lexicon, item.subset)
        ]

    def frames(self, id: str, first: NonNegativeInt, count: Count) -> bytes:
        return self.clips.strip(self.index.find(id), first, count)

    def boxes(self, id: str, first: NonNegativeInt, count: Count) -> list[list[dict[str, Any]]]:
        return self.clips.boxes(self.index.find(id), first, count)

    def keyframe(self, id: str, index: NonNegativeInt) -> bytes:
        return self.clips.keyframe(self.index.find(id), index)

    def video(self, id: str) -> bytes:
        return mp4(self.data.clip(self.index.find(id)))

    def statistics(self, subset: str) -> dict[str, Any]:
        return self._statistics(subset)

    def sunburst(self, subset: str) -> bytes:
        return self._sunburst(subset)

    def sittings(self) -> list[dict[str, Any]]:
        return self.quiz.all_sittings()

    def _draw_sunburst(self, subset: str) -> bytes:
        with PLOTTING:
            from mariogen.figures.sunburst import sunbursts  # Matplotlib would slow the start

            return sunbursts({subset: self.data.questions(subset).table})


def _page(rows: pa.Table, filters: Filters) -> dict[str, Any]:
    offset = filters.offset
    if filters.around:
        offset = max(pc.index(rows["id"], filters.around).as_py(), 0) // PAGE * PAGE
    return {"total": len(rows), "offset": offset, "rows": rows[offset : offset + PAGE].to_pylist()}


def _tally(rows: pa.Table, scores: FileScores) -> dict[str, Any]:
    right = rows["right"]
    return {
        "answered": pc.count(right).as_py(),
        "right": pc.sum(right, min_count=0).as_py(),
        "note": scores.note,
    }
