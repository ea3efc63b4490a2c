"""The predictions that were made for a set: those of its runs, and the replies that `evaluate` saved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mariogen.errors import InputError
from mariogen.evaluation.prompts import users_lexicons
from mariogen.evaluation.scoring.metrics import score_item
from mariogen.evaluation.scoring.predictions import Prediction, questions_of_run, read_predictions
from mariogen.schema.question import Question, Questions
from mariogen.store.manifest import set_folder
from mariogen.viewer.clips import Clips

KEPT_FILES = 256
RUN_FILES = "predictions/[!.]*.parquet"
SCORES = pa.schema({"id": pa.string(), "prediction": pa.string(), "right": pa.bool_(), "remark": pa.string()})
REMARKS = {"cut_off": "cut off", "unreadable": "no clear answer"}


def outcome_reader(clips: Clips) -> Callable[[Question, Prediction], str]:
    """Gives a reply's outcome as `mariogen score` has it: `right`, or what is wrong."""
    score_one = partial(score_item, with_wups=False, grounding=False, other_names=users_lexicons(clips.data))
    return lambda item, prediction: score_one(item, prediction, clips.words(item.subset).names).outcome


class FileScores(NamedTuple):
    table: pa.Table  # SCORES, of the questions that the set has
    replaced: int  # how many of its questions the set no longer has
    are_values: bool  # as a run's predictions are; replies are free text

    @property
    def note(self) -> str | None:
        if not self.replaced:
            return None
        kept = len(self.table)
        still = f"only {kept:,} of its {kept + self.replaced:,}" if kept else "none of its"
        return f"It is of an earlier build: the set now has {still} questions."


class PredictionFiles:
    """Files are looked for each time, since a run may finish while the page is open."""

    def __init__(self, clips: Clips, questions: pa.Table) -> None:
        self.data, self.words, self.questions = clips.data, clips.words, questions
        self._outcome, self._read = outcome_reader(clips), lru_cache(KEPT_FILES)(self._score)

    def of(self, model: str) -> FileScores:
        if not (file := self._files().get(model)):
            raise InputError(f"This set has no predictions of {model!r}. They may be of another set.")
        return self._scores(file)

    def models(self) -> Iterator[tuple[str, FileScores | InputError]]:
        """A file that can't be read gives its fault, and hides no other."""
        for model, file in self._files().items():
            try:
                yield model, self._scores(file)
            except InputError as fault:
                yield model, fault

    def worded(self, scores: FileScores, row: dict[str, Any], subset: str) -> dict[str, Any]:
        if scores.are_values and row["prediction"]:
            return row | {"prediction": self.words(subset).answer(row["prediction"])}
        return row

    def _files(self) -> dict[str, Path]:
        """Only this set's, since a question of another set may have the same id and another look."""
        runs = filter(self._may_be_ours, self.data.path.glob("runs/[!.]*"))
        found = {f"{run.name}/{file.stem}": file for run in runs for file in run.glob(RUN_FILES)}
        replies = self.data.path.glob(f"{set_folder(self.data.set)}evaluations/[!.]*.jsonl")
        return dict(sorted(found.items())) | {f"evaluations/{file.name}": file for file in sorted(replies)}

    def _may_be_ours(self, run: Path) -> bool:
        with suppress(InputError):  # `_scores` tells of it
            return questions_of_run(run).set_name == self.data.set
        return True

    def _scores(self, file: Path) -> FileScores:
        if is_run := file.suffix == ".parquet":
            questions_of_run(file.parents[1])
        path = self.data.folder.inside(file.relative_to(self.data.path).as_posix())
        try:
            return self._read(path, is_run, path.stat().st_mtime_ns)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{path} is damaged.") from error

    def _score(self, path: Path, is_run: bool, modified: int) -> FileScores:
        """`modified` is for the cache, since a file may grow or be made again."""
        table, total = self._score_values(path) if is_run else self._score_replies(path)
        return FileScores(table, total - len(table), is_run)

    def _score_values(self, path: Path) -> tuple[pa.Table, int]:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            saved = file.read()
        if not {"id", "prediction"} <= set(saved.column_names):
            raise InputError(f"{path} needs the columns id and prediction.")
        ids, values = (saved[column].cast(pa.string()).fill_null("") for column in ("id", "prediction"))
        rows = pc.index_in(self.questions["id"], ids)
        asked = self.questions.select(["id", "value"]).filter(rows.is_valid())
        values = values.take(rows.drop_null())
        columns = [asked["id"], values, pc.equal(values, asked["value"]), pa.nulls(len(asked), pa.string())]
        return pa.table(columns, schema=SCORES), len(pc.unique(ids))

    def _score_replies(self, path: Path) -> tuple[pa.Table, int]:
        saved, rows = read_predictions(path).by_id, []
        for item in Questions(self.questions.filter(pc.is_in(self.questions["id"], pa.array(saved)))):
            found = self._outcome(item, saved[item.id])
            cells = item.id, saved[item.id].reply, found == "right", REMARKS.get(found)
            rows.append(dict(zip(SCORES.names, cells, strict=True)))
        return pa.Table.from_pylist(rows, SCORES), len(saved)
