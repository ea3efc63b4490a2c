"""Finding the questions that a file of predictions answers, which a later build may have replaced."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.exchange.sampling import Sampling
from mariogen.exchange.scoring.predictions import Predictions
from mariogen.qa.question import Questions
from mariogen.store.history import earlier_builds


def build_answered(data: Dataset, files: Sequence[Predictions]) -> Dataset:
    """The build of this set that has most of the files' ids: the newest, if several have as many."""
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
    """Those that the `given` options of a `Sampling` choose, by default as the first file's own run did."""
    saved = files[0].sampling or Sampling()
    sampling = saved.model_copy(update=given)
    if saved.limit and given and "limit" not in given:  # a part of the run's sample, and no new sample
        sample, part = saved.questions(build).table, sampling.model_copy(update={"limit": None})
        table = part.questions(build, lexicon).table
        questions = Questions(table.filter(pc.is_in(table["id"], sample["id"].combine_chunks())))
    else:
        questions = sampling.questions(build, lexicon)
    for file in files:
        if file.by_id.keys().isdisjoint(questions.table["id"].to_pylist()):
            raise InputError(
                f"No id in {file.path}, such as {next(iter(file.by_id))!r:.60}, is a chosen question of "
                f"{build.path}. Check --data, --set, --subset and --split."
            )
    return questions


def _builds(data: Dataset) -> Iterator[Dataset]:
    """This set's first, and of each set the newest first."""
    yield data
    folders = {data.path: data.folder.manifest} | earlier_builds(data.path)
    others = [(path, name) for path, manifest in folders.items() for name in manifest.sets]
    for path, name in sorted(others, key=lambda other: other[1] != data.set):
        if (path, name) != (data.path, data.set):
            yield Dataset(path, name)
