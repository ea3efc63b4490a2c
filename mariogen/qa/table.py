"""Chosen questions as the table that users read."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools, Ints
from mariogen.qa.asks.base import MOST_OPTIONS, Ask, RowPairs
from mariogen.qa.clips import Clips
from mariogen.qa.columns import joined, lists, texts, with_columns
from mariogen.qa.log import Log
from mariogen.qa.programs.run import Execution, programs_in
from mariogen.qa.programs.tree import Program, Relation
from mariogen.qa.sampling.distractors import NO_VALUE
from mariogen.qa.sampling.draft import TEST, Draft, is_held_out, random_stream
from mariogen.qa.text.explanation import explain
from mariogen.qa.text.wording import Wording
from mariogen.schema import FPS
from mariogen.schema.question import SCHEMA

WORDING_CHOICES = 1 << 20
OPTION_TYPES = ("right", "other_side", "in_clip", "not_in_clip")


def question_table(draft: Draft, wording: Wording) -> pa.Table:
    """The draft's questions, row for row."""
    log, (candidates, blocks, options), settings = draft.log, draft.chosen, wording.settings
    clips = draft.clips[candidates["clip"]]
    programs, program_of = draft.catalogue.programs(candidates["program"])
    run = Execution(log, clips, programs, program_of)
    rng = random_stream(settings, f"{draft.name} wording")
    choices = rng.integers(WORDING_CHOICES, size=len(blocks))[blocks]
    in_test = log.splits[clips["episode"]] == TEST
    answer_index = (options == run.results["value"][:, None]).argmax(axis=1)
    columns = {
        **clip_columns(log, clips, wording),
        **evidence_columns(log, clips, (run.evidence.question, run.evidence.event), wording),
        **{name: column.take(program_of) for name, column in _program_columns(programs, wording).items()},
        **_questions(programs, program_of, choices, in_test, wording, draft.name),
        **_answers(run.asks, run.ask_of, options, answer_index, wording),
        "subset": pa.repeat(draft.name, len(clips)),
        "steps": np.bincount(run.links[0], minlength=len(clips)),
        "wording": choices,
        "answer_index": answer_index,
        "option_types": _option_types(run, options),
        "explanation": explain(run, wording),
        "min_fps": FPS / run.results["period"],
        "needs_reference": run.results["needs_reference"],
    }
    # A user's subset may ask of a clip just what another subset does, so its ids include its name.
    apart = [columns["subset"]] if draft.name in settings.new_subsets else []
    # A reply's letter means something only with the options in their order, and its score only in one look.
    offered = pc.binary_join(columns["option_values"], " ")
    ids = digests("q", columns["clip"], columns["program"], offered, "/", columns["skin"], *apart)
    return table_of(columns | {"id": ids})


def table_of(columns: dict[str, Any]) -> pa.Table:
    """A table of questions. The columns that aren't given don't apply, and are null."""
    nulls = dict.fromkeys(SCHEMA.names, pa.nulls(len(columns["id"])))
    return pa.table(nulls | columns, schema=SCHEMA)


def clip_columns(log: Log, clips: Clips, wording: Wording) -> dict[str, Any]:
    episodes = log.episodes.select(["episode", "split", "play"]).take(clips["episode"])
    return {
        "clip": clip_names(episodes["play"], clips),
        "episode": episodes["episode"],
        "begin": clips["begin"],
        "end": clips["end"],
        "split": episodes["split"],
        "skin": pc.if_else(pc.equal(episodes["split"], "test"), wording.settings.hold_outs.skin, "default"),
    }


def evidence_columns(log: Log, clips: Clips, evidence: RowPairs, wording: Wording) -> dict[str, Any]:
    """`evidence` has each question's events, in order."""
    question, event = evidence
    events, counts = log.events.take(event), np.bincount(question, minlength=len(clips))
    ends = np.minimum(events["frame"] + events["trace"], clips["end"][question])
    seconds = np.round((np.column_stack([events["frame"], ends]) - clips["begin"][question, None]) / FPS, 3)
    return {
        "evidence": lists(pa.array(events["number"], pa.int64()), counts),
        "spans": lists(lists(pa.array(seconds.ravel()), np.full(len(event), 2)), counts),
        "held_out": np.bincount(question, is_held_out(log, wording.settings.hold_outs)[event], len(clips))
        > 0,
    }


def reworded(log: Log | None, questions: pa.Table, wording: Wording) -> pa.Table:
    """One subset's questions, in other templates or another lexicon. Explanations need the log."""
    (program_of, programs), subset = programs_in(wording.domain, questions), questions["subset"][0].as_py()
    asks = list(wording.asks.values())
    ask_of = np.array([asks.index(wording.asks[program.ask]) for program in programs])[program_of]
    options = np.full((len(questions), MOST_OPTIONS), NO_VALUE)
    for row, ask, tokens in zip(
        options, ask_of.tolist(), questions["option_values"].to_pylist(), strict=True
    ):
        row[: len(tokens)] = list(map(asks[ask].value, tokens))
    choices, in_test = np.asarray(questions["wording"]), np.asarray(pc.equal(questions["split"], "test"))
    words = _questions(programs, program_of, choices, in_test, wording, subset)
    words |= _answers(asks, ask_of, options, np.asarray(questions["answer_index"]), wording)
    if log:
        words["explanation"] = explain(Execution.of_stored(log, questions), wording)
    return with_columns(questions, words)


def clip_names(plays: pa.Array, clips: Clips) -> pa.Array:
    return joined(plays, texts(lambda begin, end: f"-{begin}-{end}", clips["begin"], clips["end"]))


def digests(prefix: str, *columns: pa.Array | str) -> pa.Array:
    """A name for each row. Its prefix keeps a spreadsheet from reading it as a number."""
    rows = joined(*columns).cast(pa.binary()).to_pylist()
    return pa.array([prefix + hashlib.blake2b(row, digest_size=9).hexdigest() for row in rows], pa.string())


def _program_columns(programs: Sequence[Program], wording: Wording) -> dict[str, pa.Array]:
    """Those that follow from the program alone, with a row for each."""
    asked = [(wording.asks[program.ask], program) for program in programs]
    columns = {
        "type": [ask.type for ask, _ in asked],
        "ask": [ask.name for ask, _ in asked],
        "action": [program.root.of and program.root.of.action for program in programs],
        "nextqa_type": [ask.nextqa_type(program.root) for ask, program in asked],
        "difficulty": [ask.difficulty(program) for ask, program in asked],
        "hops": [program.root.hops for program in programs],
        "program": [program.to_json() for program in programs],
    }
    return {name: pa.array(column, SCHEMA.field(name).type) for name, column in columns.items()}


def _questions(
    programs: Sequence[Program],
    program_of: Ints,
    choices: Ints,
    in_test: Bools,
    wording: Wording,
    subset: str,
) -> dict[str, pa.Array]:
    subjects = [
        program.subject
        if program.root.relation and Relation.NONE in wording.asks[program.ask].relations
        else None
        for program in programs
    ]

    def worded(programs: Sequence[Program | None]) -> pa.Array:
        def say(number: int, choice: int, for_test: int) -> str | None:
            program = programs[number]
            return program and wording.question(program, choice, for_test=bool(for_test), subset=subset)

        return texts(say, program_of, choices, in_test)

    return {"question": worded(programs), "bare_question": worded(subjects)}


def _answers(
    asks: Sequence[Ask], ask_of: Ints, options: Ints, answer_index: Ints, wording: Wording
) -> dict[str, pa.Array]:
    offered = options != NO_VALUE
    ask_of, counts = ask_of[np.nonzero(offered)[0]], offered.sum(axis=1)
    answers = texts(lambda ask, value: asks[ask].say(wording, value), ask_of, options[offered])
    values = texts(lambda ask, value: asks[ask].token(value), ask_of, options[offered])
    right = np.cumsum(counts) - counts + answer_index
    return {
        "answer": answers.take(right),
        "value": values.take(right),
        "options": lists(answers, counts),
        "option_values": lists(values, counts),
    }


def _option_types(run: Execution, options: Ints) -> pa.Array:
    """Each option gets the first of OPTION_TYPES that is true of it."""
    types = np.full(options.shape, OPTION_TYPES.index("not_in_clip"))
    for ask, rows, found in run.by_ask():
        other_side, in_clip = ask.near_misses(found)
        for name, (places, values) in (("in_clip", in_clip), ("other_side", other_side)):
            hits, columns = np.nonzero(options.take(rows[places], axis=0) == values[:, None])
            types[rows[places[hits]], columns] = OPTION_TYPES.index(name)
    types[options == run.results["value"][:, None]] = OPTION_TYPES.index("right")
    offered = options != NO_VALUE
    return lists(pa.array(OPTION_TYPES).take(types[offered]), offered.sum(axis=1))
