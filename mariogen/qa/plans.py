"""What each subset of programs asks, of which clips, and in what mix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mariogen.qa.catalogue import CAUSAL, SCENIC, TEMPORAL, TIMELESS, YES_NO, Catalogue
from mariogen.qa.mix import MOST_OPTIONS, Family
from mariogen.qa.program import CAUSAL_ASKS, Program, Relation, Subset
from mariogen.records import Array
from mariogen.vocabulary import FPS

CLIP_LENGTHS = (72, 96, 120, 144)
SCENE_LENGTHS = tuple(seconds * FPS for seconds in (20, 30, 45, 60, 90))


@dataclass(frozen=True)
class Plan:
    catalogue: Catalogue
    tiers: tuple[Subset, ...]  # how much its relations are needed
    stride: int  # frames of play for each clip that is searched, at 13 hours
    shares: dict[Family, float]  # without any, the families take turns
    lengths: tuple[int, ...] = CLIP_LENGTHS
    options: int = MOST_OPTIONS
    decoys: bool = False  # one wrong option must really happen in the clip
    relations: tuple[Relation, ...] = tuple(Relation)

    @property
    def asks_causes(self) -> bool:
        return any(subject.ask in CAUSAL_ASKS for subject in self.catalogue.subjects)

    def relations_of(self, subject: Program) -> list[Relation]:
        in_a_tier = {tier != Subset.NT for tier in self.tiers}
        return [each for each in subject.relations if each in self.relations and bool(each) in in_a_tier]

    def asks(self, programs: Array) -> Array:
        """Which of these numbers of its catalogue have a relation that it wants."""
        return np.asarray(self._wanted[programs // len(self.catalogue.references)])

    @cached_property
    def _wanted(self) -> Array:
        return np.array(
            [
                each in wanted
                for wanted in map(self.relations_of, self.catalogue.subjects)
                for each in Relation
            ]
        )


PLANS = {
    "NT": Plan(
        TIMELESS,
        (Subset.NT,),
        20,
        {
            Family.TARGET: 0.20,
            Family.PLACE: 0.20,
            Family.COUNT: 0.27,
            Family.FEW_ANSWERS: 0.13,
            Family.THIRD: 0.16,
            Family.STATE: 0.04,
        },
    ),
    "ET": Plan(
        TEMPORAL,
        (Subset.ET,),
        80,
        {
            Family.TARGET: 0.32,
            Family.PLACE: 0.18,
            Family.COUNT: 0.25,
            Family.FEW_ANSWERS: 0.19,
            Family.STATE: 0.06,
        },
    ),
    "HT": Plan(
        TEMPORAL,
        (Subset.HT,),
        16,
        {
            Family.TARGET: 0.18,
            Family.PLACE: 0.09,
            Family.COUNT: 0.27,
            Family.NEEDS_REFERENCE: 0.24,
            Family.FEW_ANSWERS: 0.12,
            Family.FEW_ANSWERS_NEEDS_REFERENCE: 0.04,
            Family.STATE: 0.06,
        },
    ),
    "CAUSAL": Plan(
        CAUSAL,
        (Subset.NT, Subset.HT),
        12,
        {Family.CAUSE: 0.62, Family.ORIGIN: 0.04, Family.ACTION: 0.34},
        decoys=True,
    ),
    "YESNO": Plan(YES_NO, (Subset.NT, Subset.HT), 160, {Family.YES_NO: 1}, options=2),
    "STORY": Plan(
        SCENIC,
        (Subset.NT, Subset.HT),
        120,
        {
            Family.CHANGE: 0.2,
            Family.TARGET: 0.18,
            Family.NEEDS_REFERENCE: 0.12,
            Family.CAUSE: 0.42,
            Family.ORIGIN: 0.08,
        },
        SCENE_LENGTHS,
        decoys=True,
    ),
}
