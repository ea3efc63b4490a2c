"""What every ask has. The executor selects events, and an ask turns them into an answer."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mariogen.arrays import Bools, Floats, Ints
from mariogen.qa.clips import Clips, events_inside
from mariogen.qa.columns import ranges
from mariogen.qa.log import Log, Matchers, matcher_of, matching
from mariogen.qa.programs.executor import Reject, Results, Rules
from mariogen.qa.programs.tree import NEAREST, SIDES, Program, Relation, Selection, Tier
from mariogen.qa.text.templates import SHARED
from mariogen.schema.domain import Domain, Pattern

if TYPE_CHECKING:
    from mariogen.qa.text.wording import Wording

MOST_OPTIONS = 5
SHORTEST_DWELL = 3  # frames for which an answer must show

NEXTQA_TYPES = {Relation.NONE: "DO", Relation.BEFORE: "TP", Relation.PREVIOUS: "TP", Relation.WHEN: "TC"}

RowPairs = tuple[Ints, Ints]  # rows, and with each a value or an event
NO_PAIRS: RowPairs = (np.zeros(0, int), np.zeros(0, int))


def join_pairs(parts: Iterable[tuple[Ints, RowPairs]]) -> RowPairs:
    """Each part has some rows of a whole, and pairs whose own rows count among those."""
    rows, values = zip(NO_PAIRS, *((rows[places], values) for rows, (places, values) in parts), strict=True)
    return np.concatenate(rows), np.concatenate(values)


class Family(NamedTuple):
    """Questions that share a part of a subset's mix."""

    name: str
    limited: bool = False  # they have few answers and are easier to guess, so never make up for others


class Found(NamedTuple):
    """What the roots of some programs of one ask have selected. Each has a row in the three arrays."""

    log: Log
    clips: Clips
    matchers: Matchers
    results: Results

    def reject(self, failed: Bools, reason: Reject) -> None:
        self.results["reject"][failed & (self.results["reject"] == Reject.NONE)] = reason

    def limit_period(self, frames: Ints | int) -> None:
        """To be answered, each clip must be sampled at least once in so many frames."""
        self.results["period"] = np.minimum(self.results["period"], frames)

    def matches(self) -> RowPairs:
        """Every match of each row's pattern."""
        rows, events = ranges(np.maximum(self.results["first"], 0), self.results["last"] + 1)
        found = matching(self.log.events["signature"][events], self.matchers.take(rows))
        return rows[found], events[found]

    def take(self, rows: Ints) -> "Found":
        return Found(self.log, self.clips.take(rows), self.matchers.take(rows), self.results.take(rows))


class Ask:
    """An answer is a *value*: a number, which is the index of its token in `tokens`. The first is ""."""

    name: str
    tokens: Sequence[str]
    type = "event"  # for the column of that name
    relations: tuple[Relation, ...] = (Relation.NONE, *SIDES, *NEAREST)
    rules = Rules()
    flag: str | None = None  # for an ask without `of`: the flag in the signatures of the events to select
    file = SHARED  # of templates, for the sections that an action's own file lacks
    sections: Sequence[str] = ()  # of answers.jinja, that `say` uses
    family_name = ""  # in a subset's mix, if not its own name
    limited = False  # see Family
    options = MOST_OPTIONS
    has_barred = False  # whether `barred` ever gives any
    has_distractors = False  # a subset of such asks alone offers a wrong option that happens in the clip

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @classmethod
    def all_in(cls, domain: Domain) -> "Sequence[Ask]":
        """Those of its kind that a domain has. A class without a name is only a base for others."""
        return [cls(domain)] if hasattr(cls, "name") else []

    # What it means.

    def fits(self, pattern: Pattern) -> bool:
        """Whether it can be asked of these events. An ask that fits none takes no `of`."""
        return not self.flag and Relation.LISTED not in self.relations

    def subjects(self, patterns: Iterable[Pattern]) -> list[Program]:
        return [Program(self.name, Selection(pattern)) for pattern in patterns if self.fits(pattern)]

    def answer(self, found: Found) -> None:
        """Fill in each result's `value`. Reject those that a viewer couldn't be sure of."""
        raise NotImplementedError

    def links(self, found: Found) -> RowPairs:
        """The causes that each answer rests on, from the effect backwards."""
        return NO_PAIRS

    # Its answers.

    def token(self, value: int) -> str:
        return self.tokens[value]

    def value(self, token: str) -> int:
        return self.tokens.index(token)

    def say(self, wording: "Wording", value: int) -> str:
        return self.token(value)

    # Its options.

    def possible(self, log: Log, subject: Program) -> Ints:
        """The values that this log could give as a subject's answer."""
        return np.flatnonzero(self.tokens)

    def option_pool(self, possible: Ints, answers: Ints, rng: np.random.Generator) -> Ints:
        """For each row of answers, the values to draw its options from."""
        return np.tile(possible, (len(answers), 1))

    def happening(self, log: Log, clips: Clips) -> RowPairs:
        """The values that some event of each clip has."""
        return NO_PAIRS

    def near_misses(self, found: Found) -> tuple[RowPairs, RowPairs]:
        """The values that the other side of the reference would give, and those that the clip shows."""
        return NO_PAIRS, self.happening(found.log, found.clips)

    def barred(self, log: Log, selected: Ints) -> RowPairs:
        """The values that are partly right of each selected event, and so never a wrong option."""
        return NO_PAIRS

    # How reports sort it.

    def family(self, answers: int, needs_reference: bool) -> Family:
        """`answers` is the number of its subject's possible answers."""
        return Family(self.family_name or self.name, self.limited)

    def families(self) -> list[Family]:
        return [self.family(answers, needs) for answers in (MOST_OPTIONS, 1) for needs in (False, True)]

    def nextqa_type(self, root: Selection) -> str:
        return NEXTQA_TYPES.get(root.relation, "TN")

    def difficulty(self, program: Program) -> int:
        """DramaQA's levels: one fact, several facts, change over time in a scene, cause in a scene."""
        return 3 if program.scene else 2 if program.root.relation or program.root.nth else 1

    def careless(self, found: Found) -> tuple[Floats | Bools, Floats | Bools] | None:
        """For the audit: the scores of readers of the log who ignore the reference, and who ignore order."""
        return None


class EventAsk(Ask):
    """Its answer is something about the one selected event. The value 0 stands for none."""

    rules = Rules(picks_one=True)

    def values(self, found: Found, rows: Ints | slice, events: Ints) -> Ints:
        """The value of each event, on the clip of its row."""
        raise NotImplementedError

    def check(self, found: Found) -> None:
        """Reject where the event shows, but its value doesn't."""

    def answer(self, found: Found) -> None:
        found.results["value"] = self.values(found, slice(None), found.results["selected_first"])
        found.reject(found.results["value"] == 0, Reject.NO_CLEAR_VALUE)
        self.check(found)
        if not self.rules.always_hard and found.results["matches"].max(initial=0) > 1:
            self._compare_matches(found)

    def require_dwell(self, found: Found, column: str) -> None:
        """An event can show for longer than its place or its target does."""
        if column in found.log.dwells:
            dwell = found.log.dwells[column][found.results["selected_first"]]
            found.reject(dwell < SHORTEST_DWELL, Reject.FLEETING_ANSWER)
            found.limit_period(dwell)

    def near_misses(self, found: Found) -> tuple[RowPairs, RowPairs]:
        (rows, events), results = found.matches(), found.results
        beyond = (events < results["low"][rows]) | (events >= results["high"][rows])
        beyond &= events != results["anchors"][rows, 0]
        other_side = rows[beyond], self.values(found, rows[beyond], events[beyond])
        return other_side, self.happening(found.log, found.clips)

    def careless(self, found: Found) -> tuple[Bools, Floats]:
        """One takes the match at the end that the relation points to, and the other the commonest answer."""
        (rows, events), results = found.matches(), found.results
        at_the_end = np.where(results["low"] == found.clips["low"], results["first"], results["last"])
        votes = np.zeros((len(results), len(self.tokens)))
        np.add.at(votes, (rows, self.values(found, rows, events)), 1)
        commonest = votes[:, 1:] == votes[:, 1:].max(axis=1, keepdims=True)
        share_of_ties = commonest[np.arange(len(results)), results["value"] - 1] / commonest.sum(axis=1)
        return self.values(found, slice(None), at_the_end) == results["value"], share_of_ties

    def _compare_matches(self, found: Found) -> None:
        """Where there are other matches, one must have another answer, or nobody need tell them apart."""
        results = found.results

        def differs(rows: Ints | slice, events: Ints) -> Bools:
            values = self.values(found, rows, events)
            return np.asarray((values != 0) & (values != results["value"][rows]))

        first, last = differs(slice(None), results["first"]), differs(slice(None), results["last"])
        results["needs_reference"] = first & last & (results["tier"] == Tier.HT)
        reference = results["anchors"][:, 0]
        alike = (results["matches"] > 1) & ~(first & (results["first"] != reference))
        alike &= ~(last & (results["last"] != reference))
        # The ends settle most rows, which spares listing their matches.
        unsure = np.flatnonzero(alike & (results["matches"] > 2))
        rows, events = found.take(unsure).matches()
        rows = unsure[rows]
        alike[rows[differs(rows, events) & (events != reference[rows])]] = False
        found.reject(alike, Reject.SAME_ANSWERS)


class ColumnAsk(EventAsk):
    """An event has the same value in every clip. By default, the lexicon names it."""

    def column(self, log: Log) -> Ints:
        """The value of every event of the log."""
        raise NotImplementedError

    def values(self, found: Found, rows: Ints | slice, events: Ints) -> Ints:
        return np.asarray(found.log.derived(self.column)[events])

    def say(self, wording: "Wording", value: int) -> str:
        return wording.lexicon.names[self.token(value)].name

    def possible(self, log: Log, subject: Program) -> Ints:
        mask, bits = matcher_of(self.domain, subject.root.of or self.flag)
        given = log.derived(self._given)[log.signatures[0] & mask == bits]
        return 1 + np.flatnonzero(given[:, 1:].any(axis=0))

    def _given(self, log: Log) -> Bools:
        """[signatures, values]: whether any visible event has both."""
        (signatures, signature_of), seen = log.signatures, log.events["visible"]
        given = np.zeros((len(signatures), len(self.tokens)), bool)
        given[signature_of[seen], log.derived(self.column)[seen]] = True
        return given

    def happening(self, log: Log, clips: Clips) -> RowPairs:
        rows, events = events_inside(log, clips)
        return rows, log.derived(self.column)[events]
