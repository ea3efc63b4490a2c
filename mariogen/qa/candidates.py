"""Every question that a clip can bear, once."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from mariogen.compiling import compiled, entry_point
from mariogen.qa.catalogue import RELATIONS, Catalogue
from mariogen.qa.deeds import NO_EVENT
from mariogen.qa.judge import VERDICT, Doubt, Matches, doubt_as_reference, find, judge
from mariogen.qa.log import Log
from mariogen.qa.program import RELATION_RANGES, Ask, Relation, Subset
from mariogen.records import Array

CANDIDATES_PER_CLIP = 1000  # a first guess at the room needed

# `clip` is an index into the clips, and `program` a number in the catalogue.
CANDIDATE = np.dtype([("clip", "<i4"), ("program", "<i4"), ("verdict", VERDICT)], align=True)

DOUBTS = {
    Doubt.NO_MATCH: "no such event",
    Doubt.NOT_UNIQUE: "not unique in the clip",
    Doubt.NEAR_AN_END: "an event is too near an end of the clip",
    Doubt.HARD_TO_SEE: "an event is off screen, or gone too soon",
    Doubt.APPEARS_TWICE: "one thing appears twice",
    Doubt.NEAR_THE_REFERENCE: "a match is, or is too near, the reference",
    Doubt.NEAR_ANOTHER_MATCH: "two matches are too close",
    Doubt.NEAR_A_BOUNDARY: "too near the boundary of a third",
    Doubt.NO_CLEAR_VALUE: "no clear answer",
    Doubt.NEITHER_EASY_NOR_HARD: "every match has the same answer",
    Doubt.OTHER_SUBSET: "belongs to another subset",
    Doubt.CAUSE_NOT_SEEN: "the cause isn't seen in the clip",
    Doubt.FLEETING_ANSWER: "the place or the culprit shows too briefly",
}


def list_candidates(
    log: Log, clips: Array, catalogue: Catalogue, tiers: Iterable[Subset]
) -> tuple[Array, Counter[str]]:
    """The programs that are valid on each clip and in one of the tiers, and why the others were rejected."""
    found, doubts = zip(*(_list_tier(log, clips, catalogue, tier) for tier in tiers), strict=True)
    totals = np.sum(doubts, axis=0)
    return np.concatenate(found), Counter({reason: int(totals[doubt]) for doubt, reason in DOUBTS.items()})


def _list_tier(log: Log, clips: Array, catalogue: Catalogue, subset: Subset) -> tuple[Array, Array]:
    subjects, patterns = catalogue.subject_records.copy(), catalogue.reference_records
    room = CANDIDATES_PER_CLIP * len(clips)
    while True:
        found, doubts = np.empty(room + 1, CANDIDATE), np.zeros(len(Doubt), np.int64)
        _list(log.events, clips, subjects, patterns, subset.value, found, doubts)
        if doubts[Doubt.NONE] <= room:
            return found[: doubts[Doubt.NONE]], doubts
        room = doubts[Doubt.NONE]


@entry_point
def _list(
    events: Array, clips: Array, subjects: Array, patterns: Array, subset: int, found: Array, doubts: Array
) -> None:
    """`doubts` counts each reason for rejection. Its first entry, for no doubt, counts the candidates."""
    for index in range(len(clips)):
        clip = clips[index]
        references = _references(events, clip, patterns, subset)
        for number in range(len(subjects)):
            program = subjects[number]
            of = find(events, clip, program.of)
            doubt = _doubt_in_any_relation(program.ask, of, subset)
            if doubt != Doubt.NONE:
                doubts[doubt.value] += 1
                continue
            for pattern, reference in references:
                for relation in _relations(program.ask, subset):
                    program.relation = relation
                    candidate = found[min(doubts[0], len(found) - 1)]
                    candidate.clip = index
                    candidate.program = (number * RELATIONS + relation) * len(patterns) + pattern
                    doubt = judge(events, clip, program, of, reference, candidate.verdict)
                    if doubt == Doubt.NONE and candidate.verdict.subset != subset:
                        doubt = Doubt.OTHER_SUBSET
                    doubts[doubt.value] += 1


@compiled
def _references(events: Array, clip: Any, patterns: Array, subset: int) -> list[tuple[int, Matches]]:
    if subset == Subset.NT:
        return [(0, Matches(Doubt.NONE, 0, NO_EVENT, NO_EVENT, clip.end - clip.begin))]
    references = []
    for pattern in range(len(patterns)):
        matches = find(events, clip, patterns[pattern])
        if doubt_as_reference(matches) == Doubt.NONE:
            references.append((pattern, matches))
    return references


@compiled
def _doubt_in_any_relation(ask: int, of: Matches, subset: int) -> Doubt:
    """What rules a subject out whatever the reference, so that no reference need be tried."""
    if ask == Ask.ACTION:  # its matches are those beside the reference
        return Doubt.NONE
    if of.doubt != Doubt.NONE:
        return of.doubt
    if ask in (Ask.COUNT, Ask.EXISTS, Ask.FORM, Ask.STAGE):
        return Doubt.OTHER_SUBSET if subset == Subset.HT and not of.total else Doubt.NONE
    if not of.total:
        return Doubt.NO_MATCH
    if subset == Subset.HT:
        return Doubt.NONE if of.total > 1 else Doubt.OTHER_SUBSET
    return Doubt.NONE if of.total == 1 else Doubt.NOT_UNIQUE


@compiled
def _relations(ask: int, subset: int) -> range:
    if subset != Subset.NT:
        return range(RELATION_RANGES[ask, 0], RELATION_RANGES[ask, 1] + 1)
    return range(Relation.NONE.value, 0 if ask in (Ask.ACTION, Ask.CHANGE) else 1)


def distinct(candidates: Array, clips: Array) -> Array:
    """Keep one of the candidates that have the same program and evidence.

    Without evidence, those on overlapping clips are the same.
    """
    verdict = candidates["verdict"]
    bare = (verdict["reference"] == NO_EVENT) & (verdict["first"] == NO_EVENT)
    kept = np.ones(len(candidates), bool)
    _drop_repeats(candidates, np.flatnonzero(~bare), kept)
    rows = np.flatnonzero(bare)
    program, clip = candidates["program"][rows], clips[candidates["clip"][rows]]
    _drop_overlaps(candidates, clips, rows[np.lexsort((clip["begin"], clip["episode"], program))], kept)
    return candidates[kept]


@entry_point
def _drop_repeats(candidates: Array, rows: Array, kept: Array) -> None:
    seen = set()
    for row in rows:
        verdict = candidates[row].verdict
        # The matches are all those from the first to the last, so these fix the evidence.
        evidence = (candidates[row].program, verdict.reference, verdict.first, verdict.last)
        kept[row] = evidence not in seen
        seen.add(evidence)


@entry_point
def _drop_overlaps(candidates: Array, clips: Array, rows: Array, kept: Array) -> None:
    program, episode, end = -1, -1, 0
    for row in rows:
        clip = clips[candidates[row].clip]
        kept[row] = candidates[row].program != program or clip.episode != episode or clip.begin >= end
        if kept[row]:
            program, episode, end = candidates[row].program, clip.episode, clip.end
