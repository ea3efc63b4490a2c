"""What a question means, read slowly on lists of dicts. It shares no code with the product."""

from itertools import combinations
from typing import NamedTuple

MARGIN = 6
COUNTING_GAP = 3
LINGERING = 14
SHORTEST_TRACE = 6


class Reading(NamedTuple):
    value: str
    subset: str
    evidence: list[int]


class Doubt(Exception):
    """The question has no answer on this clip, or none that a viewer could be sure of."""


def read(program, log, begin, end, stage):
    """The answer to a program on a clip of one episode's log, or None where it is rejected."""
    try:
        if "of" in program:
            return about_events(program, log, begin, end)
        return about_state(program, log, begin, end, stage)
    except Doubt:
        return None


def doubt(condition):
    if condition:
        raise Doubt


def near(frame, other):
    return abs(frame - other) <= MARGIN


def fits(event, pattern):
    return all(event[column] == value for column, value in pattern.items())


def changes_form(event):
    if event["action"] == "eat" and event["target"] == "mushroom":
        return event["form"] == "small"
    if event["action"] == "eat" and event["target"] == "fire_flower":
        return event["form"] != "fire"
    return event["action"] == "hurt"


def within(events, begin, end):
    return [event for event in events if begin <= event["frame"] < end]


def at_an_edge(event, begin, end):
    return any(near(event["frame"], edge) for edge in (begin, end - 1, end))


def numbers(events):
    return sorted({event["event"] for event in events})


def matches(pattern, log, begin, end):
    return clearly_inside([event for event in log if fits(event, pattern)], begin, end)


def clearly_inside(everywhere, begin, end):
    inside = within(everywhere, begin, end)
    doubt(any(at_an_edge(event, begin, end) for event in everywhere))
    doubt(any(not event["visible"] for event in inside))
    arrivals = [event["object"] for event in inside if event["action"] == "appear"]
    doubt(len(set(arrivals)) < len(arrivals))
    doubt(any(lingers_into(event, begin) for event in everywhere))
    doubt(any(too_brief(event) for event in inside))
    return inside


def lingers_into(event, begin):
    """An extra rule: the event came before the clip, but its mark is on the first frame."""
    recent = begin - LINGERING <= event["frame"] < begin
    return recent and event["action"] != "appear" and event["frame"] + event["trace"] > begin


def too_brief(event):
    """An extra rule: the event shows for too few frames to be noticed."""
    return event["trace"] < SHORTEST_TRACE


def uneventful(log, begin, end):
    """An extra rule: no event in the clip tells the state."""
    return not within(log, begin, end)


def reference_of(program, log, begin, end):
    found = matches(program["reference"], log, begin, end)
    doubt(len(found) != 1)
    return found[0]


def about_events(program, log, begin, end):
    found = matches(program["of"], log, begin, end)
    if "relation" not in program:
        return Reading(answer(program["ask"], found, begin, end), "NT", numbers(found))
    reference = reference_of(program, log, begin, end)
    doubt(any(near(event["frame"], reference["frame"]) for event in found))
    chosen = select(program["relation"], found, reference)
    value = answer(program["ask"], chosen, begin, end)
    others = [event for event in found if event not in chosen]
    if others and program["ask"] != "count":
        doubt(all(shown(program["ask"], event, begin, end) in (value, None) for event in others))
    return Reading(value, "HT" if others else "ET", numbers([reference, *found]))


def select(relation, found, reference):
    earlier = relation in ("before", "previous")
    side = [event for event in found if (event["frame"] < reference["frame"]) == earlier]
    if relation in ("before", "after"):
        return side
    doubt(not side)
    nearest = min(side, key=lambda event: abs(event["frame"] - reference["frame"]))
    doubt(any(event is not nearest and near(event["frame"], nearest["frame"]) for event in found))
    return [nearest]


def shown(ask, event, begin, end):
    if ask == "third":
        return ("beginning", "middle", "end")[3 * (event["frame"] - begin) // (end - begin)]
    return event[ask]


def answer(ask, chosen, begin, end):
    if ask == "count":
        doubt(any(abs(a["frame"] - b["frame"]) < COUNTING_GAP for a, b in combinations(chosen, 2)))
        return str(len(chosen))
    doubt(len(chosen) != 1)
    if ask == "third":
        thrice = 3 * (chosen[0]["frame"] - begin)
        doubt(any(abs(thrice - k * (end - begin)) <= 3 * MARGIN for k in (1, 2)))
    value = shown(ask, chosen[0], begin, end)
    doubt(value is None)
    return value


def about_state(program, log, begin, end, stage):
    changes = [event for event in log if program["ask"] == "form" and changes_form(event)]
    inside = clearly_inside(changes, begin, end)
    if "relation" not in program:
        doubt(inside or uneventful(log, begin, end))
        return Reading(within(log, begin, end)[0]["form"] if program["ask"] == "form" else stage, "NT", [])
    reference = reference_of(program, log, begin, end)
    doubt(any(near(change["frame"], reference["frame"]) for change in changes))
    return Reading(reference[program["ask"]], "HT" if inside else "ET", numbers([reference, *inside]))
