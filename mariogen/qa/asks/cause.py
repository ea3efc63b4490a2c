"""`cause`: what made the selected event happen. `origin`: what left the thing that it uses."""

import numpy as np

from mariogen.arrays import Ints
from mariogen.qa.asks.base import NO_PAIRS, Ask, EventAsk, Family, Found, Pairs
from mariogen.qa.causes import causes_of, trace_chains
from mariogen.qa.clips import Clips, events_inside
from mariogen.qa.log import NO_EVENT, Log
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.tree import Program, Selection
from mariogen.qa.text.templates import ANSWERS
from mariogen.qa.text.wording import Wording
from mariogen.schema.domain import Domain, Pattern


class Cause(EventAsk):
    name, type = "cause", "causal"
    bars = has_distractors = True

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.causes = causes_of(domain)
        self.tokens = [cause.token for cause in self.causes]

    def fits(self, pattern: Pattern) -> bool:
        return pattern in (*self.domain.causes.why, *self.domain.causes.how)

    def explaining(self, log: Log) -> Ints:
        """For every event, the one whose name is the answer."""
        return log.derived(trace_chains).causes

    def column(self, log: Log) -> Ints:
        return np.asarray(log.derived(trace_chains).names[self.explaining(log)[:-1]])

    def links(self, found: Found) -> Pairs:
        selected, chains = found.results["selected_first"], found.log.derived(trace_chains)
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

    def proofread(self, wording: Wording) -> list[tuple[str, str]]:
        for value in range(1, len(self.tokens)):
            self.say(wording, value)
        return [(ANSWERS, cause.action) for cause in self.causes]

    def happening(self, log: Log, clips: Clips) -> Pairs:
        rows, events = events_inside(log, clips)
        return rows, log.derived(trace_chains).names[events]

    def near_misses(self, found: Found) -> tuple[Pairs, Pairs]:
        return NO_PAIRS, self.happening(found.log, found.clips)

    def barred(self, log: Log, selected: Ints) -> Pairs:
        """The further causes of the same effect."""
        rows, events = _ancestors(log, selected)
        names = log.derived(trace_chains).names[events]
        further = (names != 0) & (names != log.derived(self.column)[selected[rows]])
        return rows[further], names[further]

    def family(self, answers: int, needs_reference: bool) -> Family:
        return Family(self.name)

    def nextqa_type(self, root: Selection) -> str:
        return "CW" if self.name == "cause" and root.of in self.domain.causes.why else "CH"

    def difficulty(self, program: Program) -> int:
        return 4 if program.scene else 2


class Origin(Cause):
    name = "origin"

    def fits(self, pattern: Pattern) -> bool:
        return pattern in self.domain.causes.uses

    def explaining(self, log: Log) -> Ints:
        return log.derived(trace_chains).origins


def _ancestors(log: Log, events: Ints) -> Pairs:
    """All the links behind each event, the nearest first."""
    rows, found = np.arange(len(events)), [NO_PAIRS]
    while len(rows):
        events = log.events["cause"][events]
        rows, events = rows[events != NO_EVENT], events[events != NO_EVENT]
        found.append((rows, events))
    all_rows, links = map(np.concatenate, zip(*found, strict=True))
    return all_rows, links


def asks(domain: Domain) -> list[Ask]:
    return [Cause(domain), Origin(domain)] if domain.causes.names else []
