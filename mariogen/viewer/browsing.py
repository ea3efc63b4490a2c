"""Browse and Statistics: all that is known of each question."""

import threading
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import NonNegativeInt

from mariogen.evaluation.sampling import settings_of
from mariogen.qa.statistics import statistics
from mariogen.render.videos import mp4
from mariogen.store.manifest import DEFAULT_SET
from mariogen.viewer.catalogue import Catalogue, Filters
from mariogen.viewer.clips import Clips, Count
from mariogen.viewer.predictions import Marks, Predictions
from mariogen.viewer.quiz import Quiz

PAGE = 50
VERDICTS = {
    "answered": pc.field("right").is_valid(),
    "right": pc.field("right"),
    "wrong": ~pc.field("right"),
    "unanswered": pc.field("right").is_null(),
}
PLOTTING = threading.Lock()  # Matplotlib serves one thread


class Browsing:
    def __init__(self, clips: Clips, quiz: Quiz) -> None:
        self.data, self.clips, self.quiz = clips.data, clips, quiz
        self.catalogue = Catalogue(self.data)
        self._predictions = Predictions(clips, self.catalogue.table)
        self._statistics = cache(lambda subset: statistics(clips.log, self.data.questions(subset).table))
        self._sunburst = cache(self._draw_sunburst)

    def overview(self) -> dict[str, Any]:
        name = self.data.path.resolve().name
        return {
            "name": name if self.data.set == DEFAULT_SET else f"{name}, set {self.data.set}",
            "hours": self.data.hours,
            "values": self.catalogue.values,
        }

    def questions(self, /, **given: str) -> dict[str, Any]:
        """One page of the list."""
        filters = Filters.model_validate(given)
        rows = self.catalogue.rows(filters)
        if not filters.model:
            return _page(rows, filters)
        marks = self._predictions.of(filters.model)
        found = marks.table.take(pc.index_in(rows["id"], marks.table["id"]))
        for name in ("prediction", "right"):
            rows = rows.append_column(name, found[name])
        page = _page(rows.filter(VERDICTS[filters.verdict]) if filters.verdict else rows, filters)
        return page | {
            "rows": [self._predictions.worded(marks, row, row["subset"]) for row in page["rows"]],
            "model": _tally(rows, marks) | {"of": len(rows)},
        }

    def question(self, id: str) -> list[dict[str, Any]]:
        return list(map(self.clips.revealed, self.catalogue.with_twin(self.catalogue.find(id))))

    def models(self) -> list[dict[str, Any]]:
        return [
            {"model": model}
            | (_tally(marks.table, marks) if isinstance(marks, Marks) else {"fault": str(marks)})
            for model, marks in self._predictions.models()
        ]

    def predictions(self, id: str) -> dict[str, Any]:
        """With the number of files that have none for a reason that the page must give."""
        item, rows, earlier, damaged = self.catalogue.find(id), [], 0, 0
        for model, marks in self._predictions.models():
            if not isinstance(marks, Marks):
                damaged += 1
            elif found := marks.table.filter(pc.equal(marks.table["id"], id)).to_pylist():
                rows.append({"model": model} | self._predictions.worded(marks, found[0], item.subset))
            elif marks.replaced:
                earlier += 1
        return {"rows": rows, "earlier": earlier, "damaged": damaged}

    def commentary(self, id: str) -> list[dict[str, Any]]:
        item = self.catalogue.find(id)
        lexicon = settings_of(self.data, item.subset).lexicon
        return [
            remark._asdict() for remark in self.data.commentary(item.episode, item.begin, item.end, lexicon)
        ]

    def frames(self, id: str, first: NonNegativeInt, count: Count) -> bytes:
        return self.clips.strip(self.catalogue.find(id), first, count)

    def boxes(self, id: str, first: NonNegativeInt, count: Count) -> list[list[dict[str, Any]]]:
        return self.clips.boxes(self.catalogue.find(id), first, count)

    def keyframe(self, id: str, index: NonNegativeInt) -> bytes:
        return self.clips.keyframe(self.catalogue.find(id), index)

    def video(self, id: str) -> bytes:
        return mp4(self.data.clip(self.catalogue.find(id)))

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


def _tally(rows: pa.Table, marks: Marks) -> dict[str, Any]:
    right = rows["right"]
    return {
        "answered": pc.count(right).as_py(),
        "right": pc.sum(right, min_count=0).as_py(),
        "note": marks.note,
    }
