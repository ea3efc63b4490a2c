"""Shots: the events that can have a keyframe in a storyboard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools
from mariogen.platformer import HURT, PLATFORMER
from mariogen.qa.log import Log
from mariogen.qa.programs.tree import Program, Relation, Selection
from mariogen.schema.domain import Pattern

KEYFRAMES = range(3, 12)  # that a stored storyboard may have
DELAY = 3  # frames from an event to its keyframe, in which its mark opens
# An appearance leaves no mark, and "he jumped" would fit every frame with Mario in the air.
UNTOLD = ("appear", "jump")


class Shot(NamedTuple):
    """An event, as a keyframe would show it."""

    event: int  # its index in the log
    number: int
    frame: int
    trace: int
    pattern: Pattern
    mark: Pattern  # what its mark alone says
    marks: frozenset[Pattern]  # all that may show in its keyframe
    form: int  # Mario's, in its keyframe

    @property
    def keyframe(self) -> int:
        return self.frame + DELAY

    def differs_from(self, other: "Shot") -> bool:
        """Whether neither keyframe fits the other's clause, and their order is beyond doubt."""
        apart = abs(self.frame - other.frame) > PLATFORMER.margin
        return apart and self.mark not in other.marks and other.mark not in self.marks


def program_of(shots: Sequence[Shot]) -> str:
    """It lists the patterns in their true order. They may match other events too, so it is never run."""
    return Program(
        "order", Selection(None, Relation.LISTED, tuple(Selection(shot.pattern) for shot in shots))
    ).to_json()


def patterns_in(program: str) -> list[Pattern]:
    return [anchor.of for anchor in Program.from_json(program).root.anchors if anchor.of]


def shots_of(log: Log, episode: int) -> list[Shot]:
    """The events of an episode, given by its row, that can have a keyframe."""
    first, last = log.first_event_from(np.array([episode, episode + 1]), np.zeros(2, int))
    untold = [list(PLATFORMER.actions).index(action) + 1 for action in UNTOLD]
    told = first + np.flatnonzero(~np.isin(log.words["action"][first:last], untold))
    events, patterns = log.events[told], list(map(log.pattern, told.tolist()))
    # One burst marks a hurt, whatever did it.
    marks = [HURT if pattern.action == HURT.action else pattern for pattern in patterns]
    ages = events["frame"][:, None] + DELAY - events["frame"]  # [keyframes, events]
    # A trace ends once half of the mark is off screen, but the rest may still be recognised.
    showing = (ages >= 0) & (ages < np.maximum(events["trace"], PLATFORMER.mark_frames))
    forms = log.after["form"][told[np.searchsorted(events["frame"], events["frame"] + DELAY, "right") - 1]]
    rows = zip(
        told.tolist(), events[["number", "frame", "trace", "visible"]].tolist(), forms.tolist(), strict=True
    )
    return [
        Shot(event, number, frame, trace, patterns[index], marks[index], _chosen(marks, showing[index]), form)
        for index, (event, (number, frame, trace, visible), form) in enumerate(rows)
        if visible and trace > DELAY
    ]


def _chosen(marks: list[Pattern], flags: Bools) -> frozenset[Pattern]:
    return frozenset(marks[index] for index in np.flatnonzero(flags))
