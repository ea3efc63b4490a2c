"""Chains of causes, and their names, as the domain describes them."""

from itertools import product
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.qa.log import NO_EVENT, Log
from mariogen.schema.domain import Domain

LONGEST_CHAIN = 3  # links that are searched for a cause


class Cause(NamedTuple):
    """A cause as an answer, such as "he shot a fireball from a hill"."""

    action: str = ""
    target: str = ""
    place: str = ""

    @property
    def token(self) -> str:
        return "_".join(filter(None, self))


class Chains(NamedTuple):
    """Each has an entry for every event, and a last one for NO_EVENT."""

    parents: Ints  # its `cause` column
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


def trace_chains(log: Log) -> Chains:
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
    return Chains(
        parents, _nearest_ancestor(parents, ~log.matches(described.skipped)), origins, names, named_after
    )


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
