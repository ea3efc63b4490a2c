"""What must hold of stored questions and of the splits."""

from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools
from mariogen.qa.clips import Clips
from mariogen.qa.columns import codes_of, joined, texts
from mariogen.qa.log import Log
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.run import Execution
from mariogen.qa.programs.tree import Tier
from mariogen.qa.table import clip_names, evidence_columns
from mariogen.qa.text.wording import Wording

SHOWN = 5  # faults of one sort


def program_checks(
    log: Log, questions: pa.Table, tiers: Collection[Tier], wording: Wording
) -> dict[str, Bools]:
    """The faults that a question with a program could have, each with the rows that have it."""
    run = Execution.of_stored(log, questions)
    clear = run.results["reject"] == Reject.NONE
    answered = clear, run.ask_of, run.results["value"]
    values = texts(lambda clear, ask, value: run.asks[ask].token(value) if clear else None, *answered)
    answers = texts(lambda clear, ask, value: run.asks[ask].say(wording, value) if clear else None, *answered)
    evidence = evidence_columns(log, run.clips, (run.evidence.question, run.evidence.event), wording)[
        "evidence"
    ]
    return {
        "a viewer could be in doubt of its answer": ~clear,
        "its value isn't what its program gives": clear & _differ(questions["value"], values),
        "its answer isn't what its program gives": clear & _differ(questions["answer"], answers),
        "its evidence isn't what its program gives": clear
        & _differ(_as_text(questions["evidence"]), _as_text(evidence)),
        "its right option isn't its answer": _differ(questions["answer"], _right_options(questions)),
        "a wrong option is a true cause too": _offers_a_barred_value(run, questions),
        "it doesn't belong in its subset": clear & ~np.isin(run.results["tier"], list(tiers)),
        **storage_checks(log, questions, run.clips),
    }


def pair_checks(questions: pa.Table) -> dict[str, Bools]:
    pairs, _ = codes_of(questions["pair"])
    unlike = _varies_within(questions["pair"], joined(questions["question"], questions["split"]))
    unpaired = (
        (np.bincount(pairs)[pairs] != 2) | unlike | ~_varies_within(questions["pair"], questions["value"])
    )
    return {"it isn't one of two questions with one text, one split and two answers": unpaired}


def storage_checks(log: Log, questions: pa.Table, clips: Clips) -> dict[str, Bools]:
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


def name_faults(noun: str, names: pa.ChunkedArray, checks: dict[str, Bools]) -> Iterator[str]:
    for fault, failed in checks.items():
        rows = np.flatnonzero(failed)
        for name in names.take(rows[:SHOWN]).to_pylist():
            yield f"{noun} {name}: {fault}"
        if len(rows) > SHOWN:
            yield f"and {len(rows) - SHOWN:,} more {noun}s with that fault"


def _differ(ours: pa.Array, theirs: pa.Array) -> Bools:
    return np.asarray(pc.not_equal(ours, theirs).fill_null(True))


def _as_text(numbers: pa.Array) -> pa.Array:
    return pc.binary_join(numbers.cast(pa.list_(pa.string())), ",")


def _right_options(questions: pa.Table) -> pa.Array:
    counts = np.asarray(pc.list_value_length(questions["options"]))
    index = np.asarray(questions["answer_index"])
    places = pa.array(np.cumsum(counts) - counts + index, mask=(index < 0) | (index >= counts))
    return pc.list_flatten(questions["options"]).take(places)


def _offers_a_barred_value(run: Execution, questions: pa.Table) -> Bools:
    options, failed = questions["option_values"].combine_chunks(), np.zeros(len(questions), bool)
    for ask, rows, found in run.by_ask():
        places, values = ask.barred(run.log, found.results["selected_first"])
        offered, barred = options.take(rows[places]), texts(ask.token, values)
        owners = np.asarray(pc.list_parent_indices(offered))
        failed[rows[places[owners[~_differ(pc.list_flatten(offered), barred.take(owners))]]]] = True
    return failed


def _varies_within(groups: pa.Array, values: pa.Array) -> Bools:
    """For each row, whether another row of its group has another value."""
    (group, distinct), (value, _) = codes_of(groups), codes_of(values)
    some_value = np.empty(len(distinct), np.int64)
    some_value[group] = value
    return np.asarray(np.bincount(group, value != some_value[group], len(distinct))[group] > 0)
