"""The executor: which events each step of a program selects on a clip, or why a viewer could be in doubt.

A program is run as a list of steps, one for each selection in its tree, with the root last.
What is then asked of the root's events is left to `qa/asks/`.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Ints
from mariogen.compiling import entry_point, inlined
from mariogen.qa.clips import Clip, Clips
from mariogen.qa.log import NO_EVENT, Event, LoggedEvents, Matcher, matcher_of
from mariogen.qa.programs.tree import MOST_ANCHORS, Relation, Selection, Tier
from mariogen.schema.domain import Domain
from mariogen.structs import Byte, Int32, layout

NO_STEP = -1
COUNTING_GAP = 3  # frames between two events that can be counted apart
AT_ONCE = 3  # frames within which an event is at the same time as the reference
FAR = 2**30  # frames


class Reject(IntEnum):
    """Why a program can't be asked of a clip."""

    NONE = 0
    NO_MATCH = 1
    NOT_UNIQUE = 2
    NEAR_AN_END = 3
    HARD_TO_SEE = 4
    ARRIVES_TWICE = 5
    NO_REFERENCE = 6
    NEAR_THE_REFERENCE = 7
    NEAR_ANOTHER_MATCH = 8
    NEAR_A_BOUNDARY = 9
    NO_CLEAR_VALUE = 10
    SAME_ANSWERS = 11
    OTHER_TIER = 12
    CAUSE_NOT_SEEN = 13
    FLEETING_ANSWER = 14


REASONS = {
    Reject.NO_MATCH: "no such event",
    Reject.NOT_UNIQUE: "not unique in the clip",
    Reject.NEAR_AN_END: "an event is too near an end of the clip",
    Reject.HARD_TO_SEE: "an event is off screen, or gone too soon",
    Reject.ARRIVES_TWICE: "one thing appears twice",
    Reject.NO_REFERENCE: "the references aren't clearly in their order",
    Reject.NEAR_THE_REFERENCE: "a match is, or is too near, the reference",
    Reject.NEAR_ANOTHER_MATCH: "two matches are too close",
    Reject.NEAR_A_BOUNDARY: "too near the boundary of a third",
    Reject.NO_CLEAR_VALUE: "no clear answer",
    Reject.SAME_ANSWERS: "every match has the same answer",
    Reject.OTHER_TIER: "belongs to another subset",
    Reject.CAUSE_NOT_SEEN: "the cause isn't seen in the clip",
    Reject.FLEETING_ANSWER: "the place or the culprit shows too briefly",
}


class Rules(NamedTuple):
    """How a step is run. An ask sets these for the root of its programs."""

    picks_one: bool = False  # exactly one event must be selected
    counts: bool = False  # the selected events must be far enough apart to be counted
    inclusive: bool = False  # the reference may be a match itself, and is then passed over
    always_hard: bool = False  # the relation is needed even if it selects every match
    window: int = 0  # if not 0, only matches within so many frames of the reference are looked at
    inner: bool = False  # it is an anchor, so matches that can't change its pick are ignored


class Step:
    of: Matcher
    relation: int
    picks: int  # as `Selection.picks`
    anchors: Annotated[Ints, int, MOST_ANCHORS]  # earlier steps of the same program, or NO_STEP
    rules: Rules


class Result:
    """What one step found on one clip. The matches of its pattern are those from `first` to `last`."""

    anchors: Annotated[Ints, Int32, MOST_ANCHORS]  # the events that its anchors picked, or NO_EVENT
    low: Int32  # the relation admits the events from `low` to `high` (exclusive)
    high: Int32
    first: Int32
    last: Int32
    matches: Int32
    selected_first: Int32
    selected_last: Int32
    selected: Int32
    period: Int32  # the longest time between sampled frames at which all this can be seen
    value: Int32  # the answer, which the ask fills in
    needs_reference: bool  # so is this: neither the first match nor the last has the answer
    tier: Byte
    reject: Byte


class Matches(NamedTuple):
    reject: Reject
    total: int
    first: int
    last: int
    period: int  # the longest time between sampled frames that can't miss one of them


STEP, RESULT = layout(Step), layout(Result)
Steps = NDArray[np.void]
Results = NDArray[np.void]
INNER = Rules(picks_one=True, inner=True)


def step_of(
    domain: Domain,
    selection: Selection,
    earlier: Mapping[Selection, int],
    rules: Rules,
    flag: str | None = None,
) -> tuple[Any, ...]:
    """A selection as a Step. `earlier` has the numbers of its anchors' steps."""
    anchors = [*(earlier[anchor] for anchor in selection.anchors), *[NO_STEP] * MOST_ANCHORS]
    of = matcher_of(domain, selection.of or flag)
    return of, selection.relation, selection.picks, anchors[:MOST_ANCHORS], rules


@entry_point
def execute(events: LoggedEvents, clips: Clips, starts: Ints, steps: Steps, results: Results) -> None:
    """Run a program on each clip. Clip i has the steps, and the results, from `starts[i]` to the next."""
    for i in range(len(clips)):
        run_steps(events, clips[i], steps[starts[i] : starts[i + 1]], results[starts[i] : starts[i + 1]])


@inlined
def run_steps(events: LoggedEvents, clip: Clip, steps: Steps, results: Results) -> None:
    for i in range(len(steps)):
        step, result = steps[i], results[i]
        reject = bind_anchors(events, clip, step, results, result)
        if reject == Reject.NONE:
            reject = select(events, clip, step, matches_for(events, clip, step, result), result)
        result.reject = reject.value


@inlined
def bind_anchors(events: LoggedEvents, clip: Clip, step: Step, earlier: Results, result: Result) -> Reject:
    """Begin a step's result from those of its anchors."""
    result.first = result.last = result.selected_first = result.selected_last = NO_EVENT
    result.low, result.high, result.period = clip.low, clip.high, clip.end - clip.begin
    result.value, result.needs_reference = 0, False
    for k in range(MOST_ANCHORS):
        result.anchors[k] = NO_EVENT
        if step.anchors[k] != NO_STEP:
            anchor = earlier[step.anchors[k]]
            if anchor.reject != Reject.NONE:
                return Reject.NO_REFERENCE
            result.anchors[k], result.period = anchor.selected_first, min(result.period, anchor.period)
    reference, until = result.anchors[0], result.anchors[1]
    if step.relation == Relation.BEFORE or step.relation == Relation.PREVIOUS:
        result.high = reference
    if step.relation == Relation.AFTER or step.relation == Relation.NEXT:
        result.low = reference + 1
    if step.relation == Relation.BETWEEN:
        gap = events[until].frame - events[reference].end
        if gap <= clip.margin:
            return Reject.NO_REFERENCE
        result.low, result.high, result.period = reference + 1, until, min(result.period, gap)
    return Reject.NONE


@inlined
def matches_for(events: LoggedEvents, clip: Clip, step: Step, result: Result) -> Matches:
    """The matches that bear on a step: all of the clip's, unless only nearer ones could change its pick."""
    earliest, latest = -FAR, FAR
    if step.rules.window:
        reference = events[result.anchors[0]]
        earliest = reference.frame - step.rules.window * (step.relation == Relation.PREVIOUS)
        latest = reference.end + step.rules.window * (step.relation == Relation.NEXT)
    elif step.rules.inner and step.picks:
        picked = _nth_match(events, clip, step, result.low, result.high)
        if picked == NO_EVENT:
            return Matches(Reject.NO_MATCH, 0, NO_EVENT, NO_EVENT, 0)
        if step.picks > 0:
            earliest = events[result.low - 1].frame if result.low > clip.low else earliest
            latest = events[picked].end
        else:
            earliest = events[picked].frame
            latest = events[result.high].end if result.high < clip.high else latest
    return find(events, clip, step.of, earliest - clip.margin, latest + clip.margin)


@inlined
def find(events: LoggedEvents, clip: Clip, matcher: Matcher, earliest: int, latest: int) -> Matches:
    """The matches of a pattern that touch the frames from `earliest` to `latest`, and show in the clip."""
    total, first, last, period = 0, NO_EVENT, NO_EVENT, clip.end - clip.begin
    for i in range(clip.low, clip.high):
        event = events[i]
        # Once one is taken, so is any that starts after it, so that `first` and `last` enclose no other.
        if not is_match(event, matcher) or (event.end < earliest and not total) or event.frame > latest:
            continue
        lingers = not event.arrival and event.frame + event.trace > clip.begin
        if event.end < clip.begin - (max(clip.mark_frames, clip.margin) if lingers else clip.margin):
            continue
        reject = Reject.NONE
        if event.frame <= clip.begin + clip.margin or event.end >= clip.end - 1 - clip.margin:
            reject = Reject.NEAR_AN_END
        elif not event.visible or event.trace < min(clip.margin, clip.mark_frames):
            reject = Reject.HARD_TO_SEE
        elif event.arrival and total and _arrived_since(events, first, i):
            reject = Reject.ARRIVES_TWICE
        if reject != Reject.NONE:
            return Matches(reject, total, first, last, period)
        period = min(period, event.trace, clip.end - event.frame)
        if event.arrival:  # some frame must show that it wasn't there yet
            period = min(period, event.frame - clip.begin)
        total, first, last = total + 1, first if total else i, i
    return Matches(Reject.NONE, total, first, last, period)


@inlined
def select(events: LoggedEvents, clip: Clip, step: Step, matches: Matches, result: Result) -> Reject:
    """Finish a step's result, once its anchors are bound."""
    if matches.reject != Reject.NONE:
        return matches.reject
    result.first, result.last, result.matches = matches.first, matches.last, matches.total
    result.period, result.selected = min(result.period, matches.period), 0
    if not _select_by_relation(events, clip, step, result):
        return Reject.NEAR_THE_REFERENCE
    needed = step.rules.always_hard or _needs_its_relation(step, result)
    result.tier = (Tier.NT if step.relation == Relation.NONE else Tier.HT if needed else Tier.ET).value
    reject = Reject.NONE
    if step.picks:
        reject = _pick(events, clip, step, result)
    elif step.rules.picks_one and result.selected != 1:
        reject = Reject.NOT_UNIQUE if result.selected else Reject.NO_MATCH
    elif step.rules.counts and not _countable(events, clip, step, result):
        reject = Reject.NEAR_ANOTHER_MATCH
    if reject == Reject.NONE and (step.rules.window or (step.rules.inner and step.picks)):
        _keep_others_apart(events, clip, step, result)
    return reject


@inlined
def _needs_its_relation(step: Step, result: Result) -> bool:
    """Whether it leaves out a match. An nth needs it only if it skips some at the end that it counts from."""
    later = step.relation == Relation.AFTER or step.relation == Relation.NEXT
    earlier = step.relation == Relation.BEFORE or step.relation == Relation.PREVIOUS
    if (later and step.picks == 1) or (earlier and step.picks == -1):
        return result.matches > 1
    skips_first, skips_last = result.selected_first != result.first, result.selected_last != result.last
    return skips_first if step.picks > 0 else skips_last if step.picks else result.selected < result.matches


@inlined
def _keep_others_apart(events: LoggedEvents, clip: Clip, step: Step, result: Result) -> None:
    """A match too far off to bear on a step would still seem to, if it were first seen in the same frame."""
    for i in range(clip.low, clip.high):
        inside = clip.begin <= events[i].frame < clip.end
        if inside and is_match(events[i], step.of) and not result.first <= i <= result.last:
            for other in (result.anchors[0], result.anchors[1], result.selected_first):
                gap = _gap(events, i, other)
                result.period = min(result.period, gap if gap > clip.margin else FAR)


@inlined
def _select_by_relation(events: LoggedEvents, clip: Clip, step: Step, result: Result) -> bool:
    """Mark the matches that the relation admits. False if one isn't clearly on one side of an anchor."""
    reference, until, window = result.anchors[0], result.anchors[1], step.rules.window
    for i in range(max(result.first, 0), result.last + 1):
        if not is_match(events[i], step.of) or (i == reference and step.rules.inclusive):
            continue
        gap = min(_gap(events, i, reference), _gap(events, i, until))
        if not (step.relation == Relation.WHEN and window and gap <= AT_ONCE):
            if gap <= clip.margin:
                return False
            result.period = min(result.period, gap)
            if step.relation == Relation.WHEN or not result.low <= i < result.high or 0 < window < gap:
                continue
        result.selected_first = result.selected_first if result.selected else i
        result.selected_last, result.selected = i, result.selected + 1
    return True


@inlined
def _pick(events: LoggedEvents, clip: Clip, step: Step, result: Result) -> Reject:
    """Keep the nth of the selected matches. Those on the way must be countable, and none may be near it."""
    if result.selected < abs(step.picks):
        return Reject.NO_MATCH
    picked = _nth_match(events, clip, step, result.selected_first, result.selected_last + 1)
    result.selected_first = picked if step.picks < 0 else result.selected_first
    result.selected_last = picked if step.picks > 0 else result.selected_last
    if abs(step.picks) > 1 and not _countable(events, clip, step, result):
        return Reject.NEAR_ANOTHER_MATCH
    result.selected_first, result.selected_last, result.selected = picked, picked, 1
    for i in range(result.first, result.last + 1):
        if i != picked and is_match(events[i], step.of):
            gap = _gap(events, i, picked)
            if gap <= clip.margin:
                return Reject.NEAR_ANOTHER_MATCH
            result.period = min(result.period, gap)
    return Reject.NONE


@inlined
def _nth_match(events: LoggedEvents, clip: Clip, step: Step, low: int, high: int) -> int:
    left = abs(step.picks)
    for i in range(low, high) if step.picks > 0 else range(high - 1, low - 1, -1):
        if is_match(events[i], step.of) and clip.begin <= events[i].frame < clip.end:
            left -= 1
            if not left:
                return i
    return NO_EVENT


@inlined
def _countable(events: LoggedEvents, clip: Clip, step: Step, result: Result) -> bool:
    # To be sure that nothing else happened, a viewer must look often enough to have seen its mark.
    result.period, previous = min(result.period, clip.mark_frames), result.selected_first
    for i in range(previous + 1, result.selected_last + 1):
        if is_match(events[i], step.of):
            gap = _gap(events, previous, i)
            if gap < COUNTING_GAP:
                return False
            result.period, previous = min(result.period, gap), i
    return True


@inlined
def _gap(events: LoggedEvents, one: int, other: int) -> int:
    """The frames from the end of the earlier event to the start of the later. Negative if they overlap."""
    if other == NO_EVENT:
        return FAR
    return int(max(events[one].frame - events[other].end, events[other].frame - events[one].end))


@inlined
def _arrived_since(events: LoggedEvents, first: int, again: int) -> bool:
    for i in range(first, again):
        if events[i].arrival and events[i].object == events[again].object:
            return True
    return False


@inlined
def is_match(event: Event, matcher: Matcher) -> bool:
    return event.signature & matcher.mask == matcher.bits
