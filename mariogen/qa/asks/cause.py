"""`cause`: what made the selected event happen. `origin`: what left the thing that it uses."""

from itertools import product
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.qa.asks.base import NO_PAIRS, ColumnAsk, Found, RowPairs
from mariogen.qa.clips import Clips, events_inside
from mariogen.qa.log import NO_EVENT, Log
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.tree import Program, Selection
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Domain, Pattern

LONGEST_CHAIN = 3  # links that are searched for a cause


class Cause(NamedTuple):
    """A cause as an answer, such as "he shot a fireball from a hill"."""

    action: str = ""
    target: str = ""
    place: str = ""

    @property
    def token(self) -> str:
        return "_".join(filter(None, self))


class Ancestry(NamedTuple):
    """Each has an entry for every event, and a last one for NO_EVENT."""

    causes: Ints  # the nearest earlier link that explains it
    origins: Ints  # the nearest earlier link that left a thing behind
    names: Ints  # what it is called as a cause: an index of `causes_of`
    named_after: Ints  # the earliest event that a viewer must see to call it so


def causes_of(domain: Domain) -> list[Cause]:
    """Every cause that has a name, after the one that stands for none."""
    named = (
        Cause(name.event.action, target, place)
        for name in domain.causes.names
        for target, place in product(name.targets or [""], name.places or [""])
    )
    return [Cause(), *named]


def trace_causes(log: Log) -> Ancestry:
    described, parents = log.domain.causes, np.append(log.events["cause"], NO_EVENT)
    origins = _nearest_ancestor(parents, log.matches(described.origins))
    names, named_after = np.zeros(len(parents), int), np.append(np.arange(len(log.events)), NO_EVENT)
    first = 1
    for name in described.names:
        events = np.flatnonzero(log.matches([name.event]))
        with_target = origins[events] if name.target_of_origin else events
        with_place = parents[events] if name.place_of_cause else events
        target = _index_among(log, "target", name.targets, with_target)
        place = _index_among(log, "place", name.places, with_place)
        numbers = first + target * (len(name.places) or 1) + place
        names[events] = np.where((target >= 0) & (place >= 0), numbers, 0)
        named_after[events] = np.minimum(with_target, with_place)
        first += (len(name.targets) or 1) * (len(name.places) or 1)
    return Ancestry(_nearest_ancestor(parents, ~log.matches(described.skipped)), origins, names, named_after)


def _index_among(log: Log, column: str, tokens: tuple[str, ...], events: Ints) -> Ints:
    """The place of each event's token among these, or -1. With no tokens, the column isn't named."""
    if not tokens:
        return np.zeros(len(events), int)
    places = np.array([-1, *(tokens.index(t) if t in tokens else -1 for t in log.domain.columns[column])])
    return np.where(events == NO_EVENT, -1, places[log.words[column][events]])


def _nearest_ancestor(parents: Ints, wanted: Bools) -> Ints:
    found, wanted = parents, np.append(wanted, False)
    for _ in range(LONGEST_CHAIN - 1):
        found = np.where(wanted[found], found, parents[found])
    return np.where(wanted[found], found, NO_EVENT)


class CauseAsk(ColumnAsk):
    name, type = "cause", "causal"
    has_barred = has_distractors = True

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.causes = causes_of(domain)
        self.tokens = [cause.token for cause in self.causes]
        self.sections = [cause.action for cause in self.causes]

    def fits(self, pattern: Pattern) -> bool:
        return pattern in (*self.domain.causes.why, *self.domain.causes.how)

    def explaining(self, log: Log) -> Ints:
        """For every event, the one whose name is the answer."""
        return log.derived(trace_causes).causes

    def column(self, log: Log) -> Ints:
        return np.asarray(log.derived(trace_causes).names[self.explaining(log)[:-1]])

    def links(self, found: Found) -> RowPairs:
        selected, chains = found.results["selected_first"], found.log.derived(trace_causes)
        rows, events = _ancestors(found.log, selected)
        needed = events >= chains.named_after[self.explaining(found.log)[selected]][rows]
        return rows[needed], events[needed]

    def check(self, found: Found) -> None:
        """Every link back to the cause must be seen in the clip."""
        rows, links = self.links(found)
        link, margin = found.log.events.take(links), self.domain.margin
        unseen = (link["frame"] <= found.clips["begin"][rows] + margin) | ~link["visible"]
        unseen |= link["trace"] < min(margin, self.domain.mark_frames)
        found.reject(np.bincount(rows, unseen, len(found.results)) > 0, Reject.CAUSE_NOT_SEEN)
        np.minimum.at(found.results["period"], rows, link["trace"])
        if self.name == "cause":  # what caused a hurt is named after its culprit
            self.require_dwell(found, "target")

    def say(self, wording: Wording, value: int) -> str:
        (action, target, place), names = self.causes[value], wording.lexicon.names
        return wording.answer_line(action, self.token(value), it=names.get(target), where=names.get(place))

    def happening(self, log: Log, clips: Clips) -> RowPairs:
        rows, events = events_inside(log, clips)
        return rows, log.derived(trace_causes).names[events]

    def near_misses(self, found: Found) -> tuple[RowPairs, RowPairs]:
        return NO_PAIRS, self.happening(found.log, found.clips)

    def barred(self, log: Log, selected: Ints) -> RowPairs:
        """The further causes of the same effect."""
        rows, events = _ancestors(log, selected)
        names = log.derived(trace_causes).names[events]
        further = (names != 0) & (names != log.derived(self.column)[selected[rows]])
        return rows[further], names[further]

    def nextqa_type(self, root: Selection) -> str:
        return "CW" if self.name == "cause" and root.of in self.domain.causes.why else "CH"

    def difficulty(self, program: Program) -> int:
        return 4 if program.scene else 2


class OriginAsk(CauseAsk):
    name = "origin"

    def fits(self, pattern: Pattern) -> bool:
        return pattern in self.domain.causes.uses

    def explaining(self, log: Log) -> Ints:
        return log.derived(trace_causes).origins


def _ancestors(log: Log, events: Ints) -> RowPairs:
    """All the links behind each event, the nearest first."""
    rows, found = np.arange(len(events)), [NO_PAIRS]
    while len(rows):
        events = log.events["cause"][events]
        rows, events = rows[events != NO_EVENT], events[events != NO_EVENT]
        found.append((rows, events))
    all_rows, links = map(np.concatenate, zip(*found, strict=True))
    return all_rows, links
