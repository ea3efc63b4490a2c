"""What must hold of stored questions and of the splits."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.columns import codes_of, joined, texts
from mariogen.qa.decoys import barred_answers
from mariogen.qa.evidence import Evidence
from mariogen.qa.judge import Doubt
from mariogen.qa.log import Log
from mariogen.qa.program import CAUSAL_ASKS, Ask, Subset, token_of, tokens_of
from mariogen.qa.rerun import rerun
from mariogen.qa.table import clip_names
from mariogen.qa.wording import Wording
from mariogen.records import Array

SHOWN = 5  # faults of one sort


def question_faults(log: Log, questions: pa.Table, subset: str, wording: Wording) -> Iterator[str]:
    run = rerun(log, questions)
    asks, verdicts = run.programs["ask"], run.verdicts
    clear = verdicts["doubt"] == Doubt.NONE
    answered = np.where(clear, asks, Ask.COUNT), verdicts["value"]  # any number can be named as a count
    checks = {
        "a viewer could be in doubt of its answer": ~clear,
        "its value isn't what its program gives": clear
        & _differ(questions["value"], texts(lambda ask, value: token_of(Ask(ask), value), *answered)),
        "its answer isn't what its program gives": clear
        & _differ(questions["answer"], texts(lambda ask, value: wording.answer(Ask(ask), value), *answered)),
        "its evidence isn't what its program gives": clear
        & _differ(_as_text(questions["evidence"]), _as_text(run.numbers())),
        "its right option isn't its answer": _differ(questions["answer"], _right_options(questions)),
        "a wrong option is a true cause too": _offers_a_further_cause(run, questions, clear),
        **storage_checks(log, questions, run.clips),
    }
    if subset in Subset.__members__:
        checks[f"it doesn't belong in {subset}"] = clear & (verdicts["subset"] != Subset[subset])
    if subset == "PAIRS":
        pairs, _ = codes_of(questions["pair"])
        checks["it isn't one of two questions with one text, one split and two answers"] = (
            (np.bincount(pairs)[pairs] != 2)
            | _varies_within(questions["pair"], joined(questions["question"], questions["split"]))
            | ~_varies_within(questions["pair"], questions["value"])
        )
    yield from name_faults("question", questions["id"], checks)


def storage_checks(log: Log, questions: pa.Table, clips: Array) -> dict[str, Array]:
    """The faults that a question of any subset could have, each with the rows that have it."""
    episodes = log.episodes.select(["split", "play"]).take(clips["episode"])
    return {
        "its split isn't its episode's": _differ(questions["split"], episodes["split"]),
        "its clip names other footage": _differ(questions["clip"], clip_names(episodes["play"], clips)),
        "its id isn't unique": _varies_within(questions["id"], pa.array(np.arange(len(questions)))),
        "its text has another program too": _varies_within(questions["question"], questions["program"]),
    }


def split_faults(log: Log) -> Iterator[str]:
    episodes = log.episodes
    checks = {"its footage is in another split too": _varies_within(episodes["play"], episodes["split"])}
    if "parent" in episodes.column_names:
        parents = pc.index_in(pc.coalesce(episodes["parent"], episodes["episode"]), episodes["episode"])
        checks["it isn't in its parent's split"] = _differ(episodes["split"], episodes["split"].take(parents))
    yield from name_faults("episode", episodes["episode"], checks)


def name_faults(noun: str, names: pa.ChunkedArray, checks: dict[str, Array]) -> Iterator[str]:
    for fault, failed in checks.items():
        rows = np.flatnonzero(failed)
        for name in names.take(rows[:SHOWN]).to_pylist():
            yield f"{noun} {name}: {fault}"
        if len(rows) > SHOWN:
            yield f"and {len(rows) - SHOWN:,} more {noun}s with that fault"


def _differ(ours: pa.Array, theirs: pa.Array) -> Array:
    return np.asarray(pc.not_equal(ours, theirs).fill_null(True))


def _as_text(numbers: pa.Array) -> pa.Array:
    return pc.binary_join(numbers.cast(pa.list_(pa.string())), ",")


def _right_options(questions: pa.Table) -> pa.Array:
    counts, index = (
        np.asarray(pc.list_value_length(questions["options"])),
        np.asarray(questions["answer_index"]),
    )
    places = pa.array(np.cumsum(counts) - counts + index, mask=(index < 0) | (index >= counts))
    return pc.list_flatten(questions["options"]).take(places)


def _offers_a_further_cause(run: Evidence, questions: pa.Table, clear: Array) -> Array:
    asks, options = run.programs["ask"], questions["option_values"].combine_chunks()
    rows = np.flatnonzero(clear & np.isin(asks, CAUSAL_ASKS))
    barred = barred_answers(run.log.events, run.clips[rows], asks[rows], run.verdicts[rows])
    offered = options.take(rows)
    values = pc.index_in(pc.list_flatten(offered), pa.array(tokens_of(Ask.CAUSE))).fill_null(0)
    owners = np.asarray(pc.list_parent_indices(offered))
    return np.bincount(rows[owners], barred[owners, np.asarray(values)], len(asks)) > 0


def _varies_within(groups: pa.Array, values: pa.Array) -> Array:
    """For each row, whether another row of its group has another value."""
    (group, distinct), (value, _) = codes_of(groups), codes_of(values)
    some_value = np.empty(len(distinct), np.int64)
    some_value[group] = value
    return np.asarray(np.bincount(group, value != some_value[group], len(distinct))[group] > 0)
