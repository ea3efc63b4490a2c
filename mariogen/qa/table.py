"""Chosen questions as the table that users read."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.balance import NO_OPTION
from mariogen.qa.columns import codes_of, joined, lists, texts, with_columns
from mariogen.qa.evidence import OPTION_TYPES, Evidence
from mariogen.qa.explanation import explain
from mariogen.qa.hold_outs import TEST, is_held_out
from mariogen.qa.log import Log
from mariogen.qa.mix import MOST_OPTIONS
from mariogen.qa.program import RELATIVE_ASKS, Ask, Program, token_of, tokens_of
from mariogen.qa.question import SCHEMA
from mariogen.qa.rerun import rerun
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
    rng = random_stream(settings, f"{draft.name} wording")
    choices = rng.integers(WORDING_CHOICES, size=len(blocks))[blocks]
    question, event = evidence.steps
    held_out = np.bincount(question, is_held_out(log.events, settings.hold_outs)[event], len(clips)) > 0
    episodes = log.episodes.select(["episode", "split", "play"]).take(clips["episode"])
    answer_index = (options == verdicts["value"][:, None]).argmax(axis=1)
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
        "nextqa_type": texts(lambda i: programs[i].nextqa_type, program_of),
        "difficulty": np.array([program.difficulty for program in programs], int)[program_of],
        "steps": verdicts["steps"],
        "program": texts(lambda i: programs[i].to_json(), program_of),
        "wording": choices,
        **_questions(programs, program_of, choices, in_test, wording, draft.name),
        **_answers(evidence.programs["ask"], options, answer_index, wording),
        "answer_index": answer_index,
        "option_types": _option_types(evidence, options),
        "explanation": explain(evidence, programs, program_of, wording),
        "evidence": evidence.numbers(),
        "spans": evidence.spans(),
        "min_fps": FPS / verdicts["period"],
        "needs_reference": verdicts["needs_reference"],
        "held_out": held_out,
        "skin": pc.if_else(in_test, settings.hold_outs.skin, "default"),
        **dict.fromkeys(["pair", "pair_kind"], pa.nulls(len(clips), pa.string())),
        "keyframes": pa.nulls(len(clips)),
    }
    # A user's subset may ask of a clip just what another subset does, so its ids include its name.
    apart = [columns["subset"]] if draft.name in settings.new_subsets else []
    # A reply's letter means something only with the options in their order, and its score only in one look.
    offered = pc.binary_join(columns["option_values"], " ")
    ids = digests("q", columns["clip"], columns["program"], offered, "/", columns["skin"], *apart)
    return pa.table(columns | {"id": ids}, schema=SCHEMA)


def reworded(log: Log | None, questions: pa.Table, wording: Wording) -> pa.Table:
    """One subset's questions, in other templates or another lexicon. Explanations need the log."""
    program_of, texts = codes_of(questions["program"])
    programs, subset = list(map(Program.from_json, texts)), questions["subset"][0].as_py()
    asks = np.array([program.ask for program in programs])[program_of]
    numbers = {(ask, token): value for ask in Ask for value, token in enumerate(tokens_of(ask))}
    options = np.full((len(questions), MOST_OPTIONS), NO_OPTION)
    for row, ask, tokens in zip(options, asks, questions["option_values"].to_pylist(), strict=True):
        row[: len(tokens)] = [numbers[ask, token] for token in tokens]
    choices, in_test = np.asarray(questions["wording"]), np.asarray(pc.equal(questions["split"], "test"))
    words = _questions(programs, program_of, choices, in_test, wording, subset)
    words |= _answers(asks, options, np.asarray(questions["answer_index"]), wording)
    if log:
        words["explanation"] = explain(rerun(log, questions), programs, program_of, wording)
    return with_columns(questions, words)


def clip_names(plays: pa.Array, clips: Array) -> pa.Array:
    return joined(plays, texts(lambda begin, end: f"-{begin}-{end}", clips["begin"], clips["end"]))


def digests(prefix: str, *columns: pa.Array | str) -> pa.Array:
    """A name for each row. Its prefix keeps a spreadsheet from reading it as a number."""
    rows = joined(*columns).cast(pa.binary()).to_pylist()
    return pa.array([prefix + hashlib.blake2b(row, digest_size=9).hexdigest() for row in rows], pa.string())


def _questions(
    programs: list[Program],
    program_of: Array,
    choices: Array,
    in_test: Array,
    wording: Wording,
    subset: str,
) -> dict[str, pa.Array]:
    def ask(program: int, choice: int, for_test: int) -> str:
        return wording.question(programs[program], choice, for_test=bool(for_test), subset=subset)

    def ask_bare(program: int, choice: int, for_test: int) -> str | None:
        bare = programs[program].without_relation()
        if bare == programs[program] or bare.ask in RELATIVE_ASKS:
            return None
        return wording.question(bare, choice, for_test=bool(for_test), subset=subset)

    return {
        "question": texts(ask, program_of, choices, in_test),
        "bare_question": texts(ask_bare, program_of, choices, in_test),
    }


def _answers(asks: Array, options: Array, answer_index: Array, wording: Wording) -> dict[str, pa.Array]:
    offered = options != NO_OPTION
    asks, counts = asks[np.nonzero(offered)[0]], offered.sum(axis=1)
    answers = texts(lambda ask, value: wording.answer(Ask(ask), value), asks, options[offered])
    values = texts(lambda ask, value: token_of(Ask(ask), value), asks, options[offered])
    right = np.cumsum(counts) - counts + answer_index
    return {
        "answer": answers.take(right),
        "value": values.take(right),
        "options": lists(answers, counts),
        "option_values": lists(values, counts),
    }


def _option_types(evidence: Evidence, options: Array) -> pa.Array:
    offered = options != NO_OPTION
    return lists(pa.array(OPTION_TYPES).take(evidence.option_types(options)[offered]), offered.sum(axis=1))
