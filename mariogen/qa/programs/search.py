"""Every question that a clip can bear, once."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Bools, Ints
from mariogen.compiling import entry_point, inlined
from mariogen.qa.asks.base import Found
from mariogen.qa.clips import Clip, Clips
from mariogen.qa.log import Log, LoggedEvents
from mariogen.qa.programs.catalogue import Catalogue
from mariogen.qa.programs.executor import (
    FAR,
    NO_STEP,
    REASONS,
    RESULT,
    Matches,
    Reject,
    Result,
    Results,
    Step,
    Steps,
    bind_anchors,
    find,
    matches_for,
    run_steps,
    select,
)
from mariogen.qa.programs.tree import MOST_ANCHORS, Relation, Tier
from mariogen.structs import Int32, concatenate, layout

CANDIDATES_PER_CLIP = 1000  # a first guess at the room needed
SCATTER = 0x5851F42D4C957F2D  # an odd multiplier, to hash a few numbers into one


class Candidate:
    """A program that is valid on a clip, with as much of its result as balancing needs."""

    program: int  # its number in the catalogue
    evidence: int  # a hash of the events that it rests on, or 0 if there are none
    clip: Int32  # an index into the clips
    selected: Int32  # the first selected event
    value: Int32
    period: Int32
    needs_reference: bool


CANDIDATE = layout(Candidate)
Candidates = NDArray[np.void]


def search(
    log: Log, clips: Clips, catalogue: Catalogue, tiers: Iterable[Tier]
) -> tuple[Candidates, Counter[str]]:
    """The programs that are valid on each clip and in one of the tiers, and why the others were rejected."""
    found, rejects = zip(*(_search_tier(log, clips, catalogue, tier) for tier in tiers), strict=True)
    totals = np.sum(rejects, axis=0)
    return concatenate(found), Counter({reason: int(totals[reject]) for reject, reason in REASONS.items()})


def _search_tier(log: Log, clips: Clips, catalogue: Catalogue, tier: Tier) -> tuple[Candidates, Ints]:
    candidates, results, rejects = _selections(log, clips, catalogue, tier)
    subjects, reject = catalogue.subject_of(candidates["program"]), np.zeros(len(candidates), np.uint8)
    for ask, rows in catalogue.by_ask(log.domain, subjects):
        matchers = catalogue.subject_steps["of"].take(subjects[rows])
        ask.answer(found := Found(log, clips.take(candidates["clip"][rows]), matchers, results.take(rows)))
        reject[rows] = found.results["reject"]
        for field in ("value", "period", "needs_reference"):
            candidates[field][rows] = found.results[field]
    return candidates.compress(reject == Reject.NONE), rejects + np.bincount(reject, minlength=len(Reject))


def _selections(log: Log, clips: Clips, catalogue: Catalogue, tier: Tier) -> tuple[Candidates, Results, Ints]:
    """The programs whose steps all succeed, with their roots' results, and a count of each reject."""
    takes = catalogue.takes & ((np.arange(len(Relation)) == Relation.NONE) == (tier == Tier.NT))
    clauses = catalogue.clause_steps
    order = np.argsort(clauses["anchors"][:, 0], kind="stable")  # those of one reference are tried together
    order = order[takes.any(axis=0)[clauses["relation"][order]]]
    anchors, room = catalogue.anchor_steps[: 0 if tier == Tier.NT else None], CANDIDATES_PER_CLIP * len(clips)
    while True:
        found, results = np.empty(room + 1, CANDIDATE), np.empty(room + 1, RESULT)
        rejects, bound = np.zeros(len(Reject), np.int64), np.empty(len(anchors), RESULT)
        steps = anchors, clauses, catalogue.subject_steps.copy()
        _try_all(log.events, clips, *steps, order, takes, tier.value, bound, found, results, rejects)
        if (count := rejects[Reject.NONE]) <= room:
            return found[:count], results[:count], rejects
        room = count


@entry_point
def _try_all(
    events: LoggedEvents,
    clips: Clips,
    anchors: Steps,
    clauses: Steps,
    subjects: Steps,
    order: Ints,
    takes: Bools,
    tier: int,
    bound: Results,
    found: Candidates,
    results: Results,
    rejects: Ints,
) -> None:
    """The executor's own phases, but with the anchors run once a clip, and a subject's matches found once."""
    for index in range(len(clips)):
        clip = clips[index]
        run_steps(events, clip, anchors, bound)
        usable = [number for number in order if _has_its_anchors(clauses[number], bound)]
        for subject in range(len(subjects)):
            step, nth = subjects[subject], subjects[subject].picks
            matches = find(events, clip, step.of, -FAR, FAR)
            reject = _reject_with_any_clause(step, matches, tier)
            if reject != Reject.NONE:
                rejects[reject.value] += 1
                continue
            for number in usable:
                if takes[subject, clauses[number].relation]:
                    row = min(rejects[Reject.NONE.value], len(found) - 1)
                    _relate(step, clauses[number], nth)
                    reject = _try_one(events, clip, step, matches, bound, tier, results[row])
                    if reject == Reject.NONE:
                        _note(found[row], index, subject * len(clauses) + number, results[row])
                    rejects[reject.value] += 1
            step.picks = nth


@inlined
def _has_its_anchors(clause: Step, bound: Results) -> bool:
    for k in range(MOST_ANCHORS):
        if clause.anchors[k] != NO_STEP and bound[clause.anchors[k]].reject != Reject.NONE:
            return False
    return True


@inlined
def _reject_with_any_clause(step: Step, matches: Matches, tier: int) -> Reject:
    """What rules a subject out whatever the reference, so that no reference need be tried."""
    if step.rules.window:  # its matches are those beside the reference
        return Reject.NONE
    if matches.reject != Reject.NONE:
        return matches.reject
    if step.rules.picks_one and not matches.total:
        return Reject.NO_MATCH
    if tier == Tier.HT:
        enough = step.rules.always_hard or matches.total > step.rules.picks_one
        return Reject.NONE if enough else Reject.OTHER_TIER
    return Reject.NOT_UNIQUE if step.rules.picks_one and not step.picks and matches.total > 1 else Reject.NONE


@inlined
def _relate(step: Step, clause: Step, nth: int) -> None:
    step.relation, step.picks = clause.relation, nth if nth else clause.picks
    for k in range(MOST_ANCHORS):
        step.anchors[k] = clause.anchors[k]


@inlined
def _try_one(
    events: LoggedEvents, clip: Clip, step: Step, matches: Matches, bound: Results, tier: int, result: Result
) -> Reject:
    reject = bind_anchors(events, clip, step, bound, result)
    if reject == Reject.NONE:
        near = matches_for(events, clip, step, result) if step.rules.window else matches
        reject = select(events, clip, step, near, result)
    result.reject = reject.value
    return Reject.OTHER_TIER if reject == Reject.NONE and result.tier != tier else reject


@inlined
def _note(candidate: Candidate, clip: int, program: int, result: Result) -> None:
    candidate.clip, candidate.program, candidate.selected = clip, program, result.selected_first
    # The matches are all those from the first to the last, so these and the anchors fix the evidence.
    candidate.evidence = (result.first + 1) * SCATTER + result.last + 1
    for k in range(MOST_ANCHORS):
        candidate.evidence = candidate.evidence * SCATTER + result.anchors[k] + 1


def distinct(candidates: Candidates, clips: Clips) -> Candidates:
    """Keep one of the candidates that have the same program and evidence.

    When nothing happened, as in a count of 0, those on overlapping clips are the same.
    """
    kept, bare = np.ones(len(candidates), bool), candidates["evidence"] == 0
    _drop_repeats(candidates, np.flatnonzero(~bare), kept)
    rows = np.flatnonzero(bare)
    program, clip = candidates["program"][rows], clips.take(candidates["clip"][rows])
    _drop_overlaps(candidates, clips, rows[np.lexsort((clip["begin"], clip["episode"], program))], kept)
    return candidates.compress(kept)


@entry_point
def _drop_repeats(candidates: Candidates, rows: Ints, kept: Bools) -> None:
    seen = set()
    for row in rows:
        question = (candidates[row].program, candidates[row].evidence)
        kept[row] = question not in seen
        seen.add(question)


@entry_point
def _drop_overlaps(candidates: Candidates, clips: Clips, rows: Ints, kept: Bools) -> None:
    program, episode, end = -1, -1, 0
    for row in rows:
        clip = clips[candidates[row].clip]
        kept[row] = candidates[row].program != program or clip.episode != episode or clip.begin >= end
        if kept[row]:
            program, episode, end = candidates[row].program, clip.episode, clip.end
