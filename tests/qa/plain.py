"""What a question means, read slowly on lists of dicts. It shares no code with the product."""

from itertools import combinations, dropwhile, pairwise
from math import inf
from typing import NamedTuple

MARGIN = 6
COUNTING_GAP = 3
LINGERING = 14
SHORTEST_TRACE = 6
AT_ONCE, JUST = 3, 36
MARIOS = {"kill", "jump", "hit", "break", "shoot", "throw", "kick", "hold", "eat"}
FLOORS = ("ground", "hill", "stairs")


class Reading(NamedTuple):
    value: str
    subset: str
    evidence: list[int]


class Rejected(Exception):
    """The question has no answer on this clip, or none that a viewer could be sure of."""


def read(program, log, begin, end):
    """The answer to a program on a clip of one episode's log, or None where it is rejected."""
    clip = Clip(log, begin, end)
    try:
        value, subset = READERS[program["ask"]](program, clip)
    except Rejected:
        return None
    return Reading(value, subset, sorted(clip.evidence))


def reject(condition):
    if condition:
        raise Rejected


def last_frame(event):
    return event.get("end_frame", event["frame"])


def gap(one, other):
    return max(one["frame"] - last_frame(other), other["frame"] - last_frame(one))


def fits(event, pattern):
    return all(event[column] == value for column, value in pattern.items())


def within(events, begin, end):
    return [event for event in events if begin <= event["frame"] < end]


def around(events, earliest, latest):
    """Those that come near a stretch of frames, and any that happen during one of those."""
    events = dropwhile(lambda event: last_frame(event) < earliest - MARGIN, events)
    return [event for event in events if event["frame"] <= latest + MARGIN]


class Clip:
    def __init__(self, log, begin, end):
        self.log, self.begin, self.end, self.evidence = log, begin, end, set()

    def matching(self, pattern):
        return [event for event in self.log if fits(event, pattern)]

    def clearly_inside(self, everywhere):
        """Those of the events that are in the clip, which become evidence."""
        inside = within(everywhere, self.begin, self.end)
        edges = [{"frame": frame} for frame in (self.begin, self.end - 1, self.end)]
        reject(any(gap(event, edge) <= MARGIN for event in everywhere for edge in edges))
        reject(any(not event["visible"] or event["trace"] < SHORTEST_TRACE for event in inside))
        arrivals = [event["object"] for event in inside if event["action"] == "appear"]
        reject(len(set(arrivals)) < len(arrivals))
        reject(any(map(self.lingers_into, everywhere)))
        self.evidence |= {event["event"] for event in inside}
        return inside

    def lingers_into(self, event):
        """The event came before the clip, but its mark is on the first frame."""
        recent = self.begin - LINGERING <= last_frame(event) < self.begin
        return recent and event["action"] != "appear" and event["frame"] + event["trace"] > self.begin

    def anchors(self, node):
        anchors = [self.reference(node[key]) for key in ("reference", "until") if key in node]
        reject(anchors[1:] and anchors[1]["frame"] - last_frame(anchors[0]) <= MARGIN)
        return anchors

    def reference(self, node):
        """The one event of a pattern or of a selection."""
        if "of" not in node:
            found = self.clearly_inside(self.matching(node))
            reject(len(found) != 1)
            return found[0]
        anchors, everywhere, nth = self.anchors(node), self.matching(node["of"]), position(node)
        side = on_its_side(node, within(everywhere, self.begin, self.end), anchors)
        reject(len(side) < abs(nth))
        picked = side[nth - (nth > 0)]
        # Only the matches on the way to it, or near that way, could change the pick.
        ends = dict(zip(("start", "stop"), anchors, strict=False))
        if node.get("relation") in ("before", "previous"):
            ends = {"stop": anchors[0]}
        start, stop = (ends.get("start"), picked) if nth > 0 else (picked, ends.get("stop"))
        earliest, latest = start["frame"] if start else -inf, last_frame(stop) if stop else inf
        near = around(everywhere, earliest, latest)
        [chosen] = select(node, self.clearly_inside(near), anchors)
        return chosen

    def selected(self, program, everywhere=None):
        """The root's chosen events, all its matches, and how much it needs its relation."""
        anchors = self.anchors(program)
        found = self.clearly_inside(self.matching(program["of"]) if everywhere is None else everywhere)
        # Without `of`, the reference may be one of the matches.
        others = found if everywhere is None else [event for event in found if event not in anchors]
        chosen, side = select(program, others, anchors), on_its_side(program, others, anchors)
        is_nearest = (program.get("relation"), position(program)) in NEAREST
        needed = (1 if is_nearest else len(side)) < len(found)
        if (nth := position(program)) and not is_nearest:  # it may pick the clip's own nth
            needed = chosen != [found[nth - (nth > 0)]]
        return chosen, others, len(found), "HT" if anchors and needed else "ET" if anchors else "NT"


NEAREST = [("next", 1), ("after", 1), ("previous", -1), ("before", -1)]


def position(node):
    return node.get("nth") or {"next": 1, "previous": -1}.get(node.get("relation"), 0)


def on_its_side(node, found, anchors):
    relation, numbers = node.get("relation"), [anchor["event"] for anchor in anchors]
    if relation in ("before", "previous"):
        return [event for event in found if event["event"] < numbers[0]]
    if relation in ("after", "next"):
        return [event for event in found if event["event"] > numbers[0]]
    return [event for event in found if not numbers or numbers[0] < event["event"] < numbers[1]]


def select(node, found, anchors):
    reject(any(gap(event, anchor) <= MARGIN for event in found for anchor in anchors))
    side, nth = on_its_side(node, found, anchors), position(node)
    if not nth:
        return side
    reject(len(side) < abs(nth))
    picked = side[nth - (nth > 0)]
    check_countable(side[:nth] if nth > 0 else side[nth:])
    reject(any(event is not picked and gap(event, picked) <= MARGIN for event in found))
    return [picked]


def check_countable(events):
    reject(any(gap(*pair) < COUNTING_GAP for pair in pairwise(events)))


def about_one_event(value_of, everywhere=None):
    """A reader for an ask whose answer is `value_of(event, clip, is_selected)`."""

    def reader(program, clip):
        chosen, others, total, subset = clip.selected(program, everywhere and everywhere(clip))
        reject(len(chosen) != 1)
        value = value_of(chosen[0], clip, True)
        reject(value is None)
        reject(total > 1 and all(value_of(event, clip, False) in (value, None) for event in others))
        return value, subset

    return reader


def third(event, clip, is_selected=False):
    length = clip.end - clip.begin
    start, stop = (3 * (frame - clip.begin) for frame in (event["frame"], last_frame(event)))
    reject(is_selected and any(start - 3 * MARGIN <= k * length <= stop + 3 * MARGIN for k in (1, 2)))
    return ("beginning", "middle", "end")[start // length]


def count(program, clip):
    chosen, _, _, subset = clip.selected(program)
    check_countable(chosen)
    return str(len(chosen)), subset


def exists(program, clip):
    chosen, _, _, subset = clip.selected(program)
    return "yes" if chosen else "no", subset


def form_after(event):
    if event["action"] == "hurt":
        return {"fire": "super", "super": "small"}[event["form"]]
    eaten = event["target"] if event["action"] == "eat" else None
    grown = "super" if eaten == "mushroom" and event["form"] == "small" else event["form"]
    return "fire" if eaten == "fire_flower" else grown


def changes_of_form(clip):
    return [event for event in clip.log if form_after(event) != event["form"]]


def state(program, clip):
    changes = clip.clearly_inside(changes_of_form(clip) if program["ask"] == "form" else [])
    if "relation" not in program:
        seen = within(clip.log, clip.begin, clip.end)
        reject(changes or not seen)  # only an event tells the state
        return seen[0][program["ask"]], "NT"
    [reference] = clip.anchors(program)
    reject(any(gap(change, reference) <= MARGIN for change in changes))
    return reference[program["ask"]], "HT" if changes else "ET"


def action(program, clip):
    [reference], relation = clip.anchors(program), program["relation"]
    earliest = reference["frame"] - JUST * (relation == "previous")
    latest = last_frame(reference) + JUST * (relation == "next")
    near = around([event for event in clip.log if event["action"] in MARIOS], earliest, latest)
    others = [event for event in clip.clearly_inside(near) if event is not reference]
    if relation == "when":
        together = [event for event in others if gap(event, reference) <= MARGIN]
        reject(len(together) != 1 or gap(together[0], reference) > AT_ONCE)
        return together[0]["action"], "HT"
    [chosen] = select(program, others, [reference])
    reject(gap(chosen, reference) > JUST)
    return chosen["action"], "HT"


def ancestors(event, log):
    while event["cause"] is not None:
        event = log[event["cause"]]
        yield event


def leaves_shell(event):
    return event["means"] == "stomp" and event["target"].endswith("koopa")


def nearest_ancestor(event, log, wanted):
    return next(filter(wanted, list(ancestors(event, log))[:3]), None)


def name_as_cause(event, log):
    """Its token, and the earliest event that the token tells of. Both are None if it has none."""
    what, target, place = event["action"], event["target"], event["place"]
    if what in ("kick", "throw", "hold") and (stomp := nearest_ancestor(event, log, leaves_shell)):
        return f"{what}_{stomp['target']}", stomp
    jump = next(ancestors(event, log), None)
    if what == "hit" and target != "brick" and jump and jump["place"] in FLOORS:
        return f"hit_{target}_{jump['place']}", jump
    if what == "appear" and event["kind"] == "enemy":
        return f"appear_{target}", event
    if leaves_shell(event) and place in (*FLOORS, "block", "air"):
        return f"kill_{target}_{place}", event
    if place in {
        "jump": (*FLOORS, "block", "pipe", "cannon"),
        "shoot": (*FLOORS, "block", "pipe", "air"),
    }.get(what, ()):
        return f"{what}_{place}", event
    return None, None


def causal(explains):
    def value_of(event, clip, is_selected):
        cause = nearest_ancestor(event, clip.log, explains)
        token, earliest = name_as_cause(cause, clip.log) if cause else (None, None)
        for link in ancestors(event, clip.log) if token and is_selected else ():
            if link["event"] >= earliest["event"]:
                reject(
                    link["frame"] <= clip.begin + MARGIN
                    or not link["visible"]
                    or link["trace"] < SHORTEST_TRACE
                )
                clip.evidence.add(link["event"])
        return token

    return about_one_event(value_of)


def order(program, clip):
    events = list(map(clip.reference, program["events"]))
    reject(any(gap(*pair) <= MARGIN for pair in combinations(events, 2)))
    return " ".join(str(events.index(event) + 1) for event in sorted(events, key=last_frame)), "HT"


READERS = {
    "order": order,
    **{
        column: about_one_event(lambda event, *_, column=column: event[column])
        for column in ("target", "means", "place", "actor")
    },
    "third": about_one_event(third),
    "count": count,
    "exists": exists,
    "form": state,
    "stage": state,
    "action": action,
    "change": about_one_event(lambda event, *_: f"{event['form']}_to_{form_after(event)}", changes_of_form),
    "cause": causal(lambda event: (event["action"], event["kind"]) != ("appear", "item")),
    "origin": causal(leaves_shell),
}
