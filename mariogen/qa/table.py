"""Chosen questions as the table that users read."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.balance import NO_OPTION
from mariogen.qa.columns import joined, lists, texts
from mariogen.qa.evidence import OPTION_TYPES, Evidence
from mariogen.qa.explanation import explain
from mariogen.qa.hold_outs import TEST, is_held_out
from mariogen.qa.program import Ask, token_of
from mariogen.qa.question import SCHEMA
from mariogen.qa.settings import BuildSettings
from mariogen.qa.subsets import Draft, random_stream
from mariogen.qa.wording import Wording
from mariogen.records import Array
from mariogen.vocabulary import FPS

WORDING_CHOICES = 1 << 20


def question_table(draft: Draft, wording: Wording, settings: BuildSettings) -> pa.Table:
    """The draft's questions, row for row."""
    log, (candidates, blocks, options) = draft.log, draft.selection
    clips, verdicts = draft.clips[candidates["clip"]], candidates["verdict"]
    evidence = Evidence(log, clips, draft.catalogue.records(candidates["program"]), verdicts)
    numbers, program_of = np.unique(candidates["program"], return_inverse=True)
    programs = [draft.catalogue.program(number) for number in numbers.tolist()]
    in_test = log.splits[clips["episode"]] == TEST
    choices = random_stream(settings, f"{draft.name} wording").integers(WORDING_CHOICES, size=len(blocks))[
        blocks
    ]

    def ask(program: int, choice: int, for_test: int) -> str:
        return wording.question(programs[program], choice, for_test=bool(for_test))

    def ask_bare(program: int, choice: int, for_test: int) -> str | None:
        bare = programs[program].without_relation()
        return None if bare == programs[program] else wording.question(bare, choice, for_test=bool(for_test))

    question, event = evidence.steps
    held_out = np.bincount(question, is_held_out(log.events, settings.hold_outs)[event], len(clips)) > 0
    episodes = log.episodes.select(["episode", "split", "play"]).take(clips["episode"])
    columns = {
        "clip": clip_names(episodes["play"], clips),
        "episode": episodes["episode"],
        "begin": clips["begin"],
        "end": clips["end"],
        "split": episodes["split"],
        "subset": pa.repeat(draft.name, len(clips)),
        "type": texts(lambda i: programs[i].type, program_of),
        "ask": texts(lambda i: programs[i].ask.name.lower(), program_of),
        "action": texts(lambda i: of.action.token if (of := programs[i].of) else None, program_of),
        "program": texts(lambda i: programs[i].to_json(), program_of),
        "question": texts(ask, program_of, choices, in_test),
        "bare_question": texts(ask_bare, program_of, choices, in_test),
        **_answers(evidence, options, wording),
        "evidence": evidence.numbers(),
        "spans": evidence.spans(),
        "explanation": explain(evidence, programs, program_of, wording),
        "min_fps": FPS / verdicts["period"],
        "needs_reference": verdicts["needs_reference"],
        "held_out": held_out,
        "skin": pc.if_else(in_test, settings.hold_outs.skin, "default"),
        **dict.fromkeys(["pair", "pair_kind"], pa.nulls(len(clips), pa.string())),
    }
    return pa.table(columns | {"id": digests("q", columns["clip"], columns["program"])}, schema=SCHEMA)


def clip_names(plays: pa.Array, clips: Array) -> pa.Array:
    return joined(plays, texts(lambda begin, end: f"-{begin}-{end}", clips["begin"], clips["end"]))


def digests(prefix: str, *columns: pa.Array) -> pa.Array:
    """A name for each row. Its prefix keeps a spreadsheet from reading it as a number."""
    rows = joined(*columns).cast(pa.binary()).to_pylist()
    return pa.array([prefix + hashlib.blake2b(row, digest_size=9).hexdigest() for row in rows], pa.string())


def _answers(evidence: Evidence, options: Array, wording: Wording) -> dict[str, pa.Array]:
    offered = options != NO_OPTION
    asks, counts = evidence.programs["ask"][np.nonzero(offered)[0]], offered.sum(axis=1)
    answers = texts(lambda ask, value: wording.lexicon.answer(Ask(ask), value), asks, options[offered])
    values = texts(lambda ask, value: token_of(Ask(ask), value), asks, options[offered])
    right = options == evidence.verdicts["value"][:, None]
    return {
        "answer": answers.filter(right[offered]),
        "value": values.filter(right[offered]),
        "options": lists(answers, counts),
        "option_values": lists(values, counts),
        "option_types": lists(pa.array(OPTION_TYPES).take(evidence.option_types(options)[offered]), counts),
        "answer_index": pa.array(right.argmax(axis=1)),
    }
