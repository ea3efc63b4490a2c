"""Finding the questions that a file of predictions answers, which a later build may have replaced."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.evaluation.sampling import Sampling
from mariogen.evaluation.scoring.predictions import Predictions, RunQuestions, questions_of_run
from mariogen.schema.question import Questions
from mariogen.store.history import earlier_builds


def build_answered(data: Dataset, files: Sequence[Predictions]) -> Dataset:
    """The build of this set that has most of the files' ids: the newest, if several have as many."""
    for file in files:
        _check_set_of_run(file, data.set)
    known = {data: [0] * len(files)}  # how many of each file's ids a build has
    for build in _builds(data):
        with suppress(InputError):  # a damaged build must not keep the others from being scored
            ids = set(build.ids())
            known[build] = [len(ids.intersection(file.by_id)) for file in files]
            if build.set == data.set and known[build] == [len(file.by_id) for file in files]:
                return build
    best = max((build for build in known if build.set == data.set), key=lambda build: sum(known[build]))
    for index, file in enumerate(files):
        own = max([best, *known], key=lambda build: known[build][index])
        if own.set != data.set:
            raise InputError(f"{file.path} answers the questions of the set {own.set}. Give --set {own.set}.")
        if own is not best:
            raise InputError(
                f"{file.path} answers another build than the other file, so the two can't be compared "
                "question by question. Score each alone."
            )
    return best


def questions_asked(
    build: Dataset, files: Sequence[Predictions], given: Mapping[str, Any], lexicon: str | None
) -> Questions:
    """Those that the `given` options of a `Sampling` choose, among those that were put to every file.

    A `limit` draws the first file's sample again, at that size.
    """
    put = [file.samplings or _samplings_of_run(build, file) for file in files]
    usual, within = Sampling(), [samplings for samplings in put if samplings]
    if put[0] and "limit" in given:
        usual, within = put[0][-1], within[1:]
    elif put[0]:
        usual = Sampling(subsets=_subsets_of(put[0]), split="all")
    table = usual.model_copy(update=given).questions(build, lexicon).table
    for samplings in within:
        asked = pa.concat_tables(sampling.questions(build).table for sampling in samplings)
        table = table.filter(pc.is_in(table["id"], asked["id"].combine_chunks()))
    questions = Questions(table)
    for file in files:
        if file.by_id.keys().isdisjoint(questions.table["id"].to_pylist()):
            raise InputError(
                f"No id in {file.path}, such as {next(iter(file.by_id))!r:.60}, is a chosen question of "
                f"{build.path}. Check --data, --set, --subset and --split."
            )
    return questions


def _subsets_of(samplings: Sequence[Sampling]) -> tuple[str, ...]:
    return tuple(subset for sampling in samplings for subset in sampling.subsets or ())


def _samplings_of_run(build: Dataset, file: Predictions) -> Sequence[Sampling]:
    """A run is asked the test questions of its task's subsets that its frames can show."""
    if not (run := _run_of(file)):
        return []
    table = build.questions(split="test").table
    subsets = table["subset"].filter(pc.is_in(table["id"], pa.array(file.by_id))).unique()
    return [Sampling(subsets=tuple(subsets.to_pylist()) or None, fps=run.fps)]


def _run_of(file: Predictions) -> RunQuestions | None:
    folder = file.path.absolute().parent
    is_of_a_run = folder.name == "predictions" and (folder.parent / "run.json").exists()
    return questions_of_run(folder.parent) if is_of_a_run else None


def _check_set_of_run(file: Predictions, set_name: str) -> None:
    """Another set may have the same ids in other words or, if data format 1 built it, in another skin."""
    if (run := _run_of(file)) and run.set_name != set_name:
        raise InputError(f"{file.path} is of a run on the set {run.set_name}. Give --set {run.set_name}.")


def _builds(data: Dataset) -> Iterator[Dataset]:
    """This set's first, and of each set the newest first."""
    yield data
    folders = {data.path: data.folder.manifest} | earlier_builds(data.path)
    others = [(path, name) for path, manifest in folders.items() for name in manifest.sets]
    for path, name in sorted(others, key=lambda other: other[1] != data.set):
        if (path, name) != (data.path, data.set):
            yield Dataset(path, name)
