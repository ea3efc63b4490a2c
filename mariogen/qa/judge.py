"""What a program answers on a clip, or why a viewer could be in doubt. All meaning is defined here."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from mariogen.compiling import compiled, entry_point
from mariogen.qa.clips import MARGIN
from mariogen.qa.deeds import NO_EVENT
from mariogen.qa.program import VALUES, Ask, Relation, Subset, Truth
from mariogen.records import MARK_FRAMES, Array
from mariogen.vocabulary import Action

Record = Any
COUNTING_GAP = 3
SHORTEST_DWELL = 3  # frames for which a place or a culprit must show, to be asked about
AT_ONCE = 3  # frames within which an action is at the same time as the reference
JUST = 36  # and within which it is just before or after it


class Doubt(IntEnum):
    """Why a candidate is rejected."""

    NONE = 0
    NO_MATCH = 1
    NOT_UNIQUE = 2
    NEAR_AN_END = 3
    HARD_TO_SEE = 4
    APPEARS_TWICE = 5
    NEAR_THE_REFERENCE = 6
    NEAR_ANOTHER_MATCH = 7
    NEAR_A_BOUNDARY = 8
    NO_CLEAR_VALUE = 9
    NEITHER_EASY_NOR_HARD = 10
    OTHER_SUBSET = 11
    CAUSE_NOT_SEEN = 12
    FLEETING_ANSWER = 13


class Matches(NamedTuple):
    doubt: Doubt
    total: int
    first: int
    last: int
    period: int  # the longest time between sampled frames that can't miss one of them


# The selected events are the matches from `selected_first` to `selected_last`.
# `steps` counts the links from the selected event back to the cause that is asked for.
# `period` is the longest time between sampled frames at which the question can be answered.
VERDICT = np.dtype(
    [
        *[(name, "<i4") for name in ("reference", "first", "last", "selected_first", "selected_last")],
        ("period", "<i2"),
        ("doubt", "u1"),
        ("subset", "u1"),
        ("value", "u1"),
        ("steps", "u1"),
        ("needs_reference", "?"),
    ],
    align=True,
)


@entry_point
def run_programs(events: Array, clips: Array, programs: Array, verdicts: Array) -> None:
    """Run each program on its clip, and fill in its verdict."""
    for i in range(len(clips)):
        clip, program, verdict = clips[i], programs[i], verdicts[i]
        reference = find(events, clip, program.reference)
        doubt = Doubt.NONE if program.relation == Relation.NONE else doubt_as_reference(reference)
        if doubt == Doubt.NONE:
            of = find(events, clip, program.of)
            doubt = judge(events, clip, program, of, reference, verdict)
        verdict.doubt = doubt.value


@compiled
def is_match(event: Record, matcher: Record) -> Any:
    return event.signature & matcher.mask == matcher.bits


@compiled
def find(events: Array, clip: Record, matcher: Record) -> Matches:
    """The events in a clip that match a pattern."""
    return _find_among(events, clip.low, clip.high, clip, matcher)


@compiled
def _find_beside(events: Array, clip: Record, program: Record, reference: int) -> Matches:
    """The matches that could be taken for what happened just before, just after or with the reference."""
    frame, low, high = events[reference].frame, reference, reference + 1
    earliest = frame - MARGIN - (JUST if program.relation == Relation.PREVIOUS else 0)
    latest = frame + MARGIN + (JUST if program.relation == Relation.NEXT else 0)
    while low > clip.low and events[low - 1].frame >= earliest:
        low -= 1
    while high < clip.high and events[high].frame <= latest:
        high += 1
    return _find_among(events, low, high, clip, program.of)


@compiled
def _find_among(events: Array, low: int, high: int, clip: Record, matcher: Record) -> Matches:
    total, first, last, period = 0, NO_EVENT, NO_EVENT, clip.end - clip.begin
    for i in range(low, high):
        event = events[i]
        if not is_match(event, matcher):
            continue
        appears = event.action == Action.APPEAR
        if event.frame < clip.begin - MARGIN and (appears or event.frame + event.trace <= clip.begin):
            continue
        doubt = Doubt.NONE
        if event.frame <= clip.begin + MARGIN or event.frame >= clip.end - 1 - MARGIN:
            doubt = Doubt.NEAR_AN_END
        elif not event.visible or event.trace < MARGIN:
            doubt = Doubt.HARD_TO_SEE
        elif appears and total and _appeared_since(events, first, i):
            doubt = Doubt.APPEARS_TWICE
        if doubt != Doubt.NONE:
            return Matches(doubt, total, first, last, period)
        period = min(period, event.trace, clip.end - event.frame)
        if appears:  # some frame must show that it wasn't there yet
            period = min(period, event.frame - clip.begin)
        total, first, last = total + 1, first if total else i, i
    return Matches(Doubt.NONE, total, first, last, period)


@compiled
def _appeared_since(events: Array, first: int, again: int) -> bool:
    for i in range(first, again):
        if events[i].action == Action.APPEAR and events[i].object == events[again].object:
            return True
    return False


@compiled
def doubt_as_reference(matches: Matches) -> Doubt:
    if matches.doubt != Doubt.NONE or matches.total == 1:
        return matches.doubt
    return Doubt.NOT_UNIQUE if matches.total else Doubt.NO_MATCH


@compiled
def judge(
    events: Array, clip: Record, program: Record, of: Matches, reference: Matches, verdict: Record
) -> Doubt:
    """Fill in the verdict on a program whose reference, if it has one, is beyond doubt."""
    if program.ask == Ask.ACTION:
        if reference.first == NO_EVENT:
            return Doubt.NO_MATCH
        of = _find_beside(events, clip, program, reference.first)
    if of.doubt != Doubt.NONE:
        return of.doubt
    verdict.reference, verdict.first, verdict.last = reference.first, of.first, of.last
    verdict.period = min(of.period, reference.period)
    verdict.needs_reference, verdict.steps = False, 0
    verdict.subset = Subset.NT.value if program.relation == Relation.NONE else Subset.ET.value
    selected = _select(events, program, verdict)
    if verdict.reference != NO_EVENT and not _stands_apart(events, program, verdict.reference, verdict):
        return Doubt.NEAR_THE_REFERENCE
    if program.ask == Ask.FORM or program.ask == Ask.STAGE:
        return _judge_state(events, clip, program, of, verdict)
    if program.ask == Ask.COUNT or program.ask == Ask.EXISTS:
        return _judge_count(events, program, selected, of, verdict)
    if selected != 1:
        return Doubt.NOT_UNIQUE if selected else Doubt.NO_MATCH
    doubt = _judge_event(events, clip, program, of, verdict)
    if doubt == Doubt.NONE and (program.ask == Ask.CAUSE or program.ask == Ask.ORIGIN):
        return _follow_chain(events, clip, program.ask, verdict)
    return doubt


@compiled
def _stands_apart(events: Array, program: Record, anchor: int, verdict: Record) -> bool:
    """Whether every other match is clearly before or after the anchor."""
    for i in range(max(verdict.first, 0), verdict.last + 1):
        if is_match(events[i], program.of) and not _may_coincide(program, verdict, anchor, i):
            gap = abs(events[i].frame - events[anchor].frame)
            if gap <= MARGIN:
                return False
            verdict.period = min(verdict.period, gap)
    return True


@compiled
def _may_coincide(program: Record, verdict: Record, anchor: int, match: int) -> Any:
    if program.ask == Ask.ACTION and program.relation == Relation.WHEN and match == verdict.selected_first:
        return True
    # A reference must be no match, except where the matches are all of Mario's actions or changes.
    return match == anchor and (match != verdict.reference or program.ask in (Ask.ACTION, Ask.CHANGE))


@compiled
def _select(events: Array, program: Record, verdict: Record) -> int:
    """Mark the matches that the relation selects, and count them."""
    relation, low, high = program.relation, max(verdict.first, 0), verdict.last + 1
    if relation == Relation.BEFORE or relation == Relation.PREVIOUS:
        high = min(high, verdict.reference)
    if relation == Relation.AFTER or relation == Relation.NEXT:
        low = max(low, verdict.reference)
    reach = AT_ONCE if relation == Relation.WHEN else JUST
    selected = 0
    verdict.selected_first = verdict.selected_last = NO_EVENT
    for i in range(low, high):
        if i == verdict.reference or not is_match(events[i], program.of):
            continue
        if program.ask == Ask.ACTION and abs(events[i].frame - events[verdict.reference].frame) > reach:
            continue
        selected = 1 if relation == Relation.PREVIOUS else selected + 1
        verdict.selected_last = i
        if selected == 1:
            verdict.selected_first = i
        if relation == Relation.NEXT:
            break
    return selected


@compiled
def _follow_chain(events: Array, clip: Record, ask: int, verdict: Record) -> Doubt:
    """Every link back to the cause must be seen in the clip."""
    link, root = verdict.selected_first, events[verdict.selected_first].roots[ask - Ask.CAUSE]
    while link != root:
        link = events[link].cause
        event = events[link]
        if event.frame <= clip.begin + MARGIN or not event.visible or event.trace < MARGIN:
            return Doubt.CAUSE_NOT_SEEN
        verdict.period = min(verdict.period, event.trace)
        verdict.steps += 1
    return Doubt.NONE


@compiled
def _judge_state(events: Array, clip: Record, program: Record, changes: Matches, verdict: Record) -> Doubt:
    if program.relation == Relation.WHEN:
        verdict.value = events[verdict.reference].values[program.ask]
        verdict.subset = Subset.HT.value if changes.total else Subset.ET.value
        return Doubt.NONE
    if changes.total:
        return Doubt.NOT_UNIQUE
    for i in range(clip.low, clip.high):
        if clip.begin <= events[i].frame < clip.end:
            verdict.value = events[i].values[program.ask]
            return Doubt.NONE
    return Doubt.NO_MATCH


@compiled
def _judge_count(events: Array, program: Record, selected: int, of: Matches, verdict: Record) -> Doubt:
    if selected >= VALUES:
        return Doubt.NO_CLEAR_VALUE
    previous = verdict.selected_first
    for i in range(previous + 1, verdict.selected_last + 1):
        if program.ask == Ask.COUNT and is_match(events[i], program.of):
            gap = events[i].frame - events[previous].frame
            if gap < COUNTING_GAP:
                return Doubt.NEAR_ANOTHER_MATCH
            verdict.period, previous = min(verdict.period, gap), i
    # To be sure that nothing else happened, a viewer must look often enough to have seen its mark.
    verdict.period = min(verdict.period, MARK_FRAMES)
    verdict.value = selected
    if program.ask == Ask.EXISTS:
        verdict.value = Truth.YES.value if selected else Truth.NO.value
    if selected < of.total:
        verdict.subset = Subset.HT.value
    return Doubt.NONE


@compiled
def _judge_event(events: Array, clip: Record, program: Record, of: Matches, verdict: Record) -> Doubt:
    selected = verdict.selected_first
    nearest = program.relation == Relation.PREVIOUS or program.relation == Relation.NEXT
    if nearest and not _stands_apart(events, program, selected, verdict):
        return Doubt.NEAR_ANOTHER_MATCH
    if program.ask == Ask.THIRD:
        length, thrice = clip.end - clip.begin, 3 * (events[selected].frame - clip.begin)
        gap = min(abs(thrice - length), abs(thrice - 2 * length)) // 3
        if gap <= MARGIN:
            return Doubt.NEAR_A_BOUNDARY
        verdict.period = min(verdict.period, gap)
    verdict.value = _value(events[selected], clip, program.ask)
    if not verdict.value:
        return Doubt.NO_CLEAR_VALUE
    showing = _answer_shows_for(events[selected], clip, program.ask)
    if showing < SHORTEST_DWELL:
        return Doubt.FLEETING_ANSWER
    verdict.period = min(verdict.period, showing)
    if program.ask == Ask.ACTION:  # he always does other things too
        verdict.subset = Subset.HT.value
    if of.total == 1 or program.ask == Ask.ACTION:
        return Doubt.NONE
    for i in range(of.first, of.last + 1):
        if (
            i != verdict.reference
            and is_match(events[i], program.of)
            and _differs(events[i], clip, program, verdict)
        ):
            verdict.subset = Subset.HT.value
            first, last = events[of.first], events[of.last]
            verdict.needs_reference = _differs(first, clip, program, verdict) and _differs(
                last, clip, program, verdict
            )
            return Doubt.NONE
    return Doubt.NEITHER_EASY_NOR_HARD


@compiled
def _answer_shows_for(event: Record, clip: Record, ask: int) -> int:
    """In frames. An event can show for longer than what is asked of it does."""
    if ask == Ask.PLACE:
        return int(event.dwell.place)
    if ask == Ask.TARGET or ask == Ask.CAUSE:  # what caused a hurt is named after its culprit
        return int(event.dwell.target)
    if ask == Ask.CHANGE:  # some frame must show the form before it
        return int(event.frame - clip.begin)
    return int(clip.end - clip.begin)


@compiled
def _value(event: Record, clip: Record, ask: int) -> Any:
    if ask == Ask.THIRD:
        return 1 + 3 * (event.frame - clip.begin) // (clip.end - clip.begin)
    return np.int64(event.values[ask])


@compiled
def _differs(event: Record, clip: Record, program: Record, verdict: Record) -> Any:
    value = _value(event, clip, program.ask)
    return value != 0 and value != verdict.value


def verdicts_on(events: Array, clips: Array, programs: Array) -> Array:
    verdicts = np.zeros(len(clips), VERDICT)
    run_programs(events, np.ascontiguousarray(clips), np.ascontiguousarray(programs), verdicts)
    return verdicts
