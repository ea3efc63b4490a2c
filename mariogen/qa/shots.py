"""Shots: the events that can have a keyframe in a storyboard."""

from typing import NamedTuple

import numpy as np

from mariogen.qa.clips import MARGIN
from mariogen.qa.log import Log
from mariogen.qa.program import Ask, Pattern
from mariogen.records import MARK_FRAMES, Array
from mariogen.vocabulary import Action, Kind, Means, Target

DELAY = 3  # frames from an event to its keyframe, in which its mark opens
# An appearance leaves no mark, and "he jumped" would fit every frame with Mario in the air.
UNTOLD = (Action.APPEAR, Action.JUMP)


class Shot(NamedTuple):
    """An event, as a keyframe would show it."""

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
        apart = abs(self.frame - other.frame) > MARGIN
        return apart and self.mark not in other.marks and other.mark not in self.marks


def shots_of(log: Log, episode: int) -> list[Shot]:
    """The events of an episode, given by its row, that can have a keyframe."""
    first, last = log.first_event_from(np.array([episode, episode + 1]), np.zeros(2, int))
    events = log.events[first:last]
    events = events[~np.isin(events["action"], UNTOLD)]
    patterns = [
        Pattern(Action(action), Kind.NONE, Target(values[Ask.TARGET]), Means(values[Ask.MEANS]))
        for action, values in zip(events["action"].tolist(), events["values"].tolist(), strict=True)
    ]
    # One burst marks a hurt, whatever did it.
    marks = [Pattern(Action.HURT) if pattern.action == Action.HURT else pattern for pattern in patterns]
    ages = events["frame"][:, None] + DELAY - events["frame"]  # [keyframes, events]
    # A trace ends once half of the mark is off screen, but the rest may still be recognised.
    showing = (ages >= 0) & (ages < np.maximum(events["trace"], MARK_FRAMES))
    forms = events["form_after"][
        np.searchsorted(events["frame"], events["frame"] + DELAY, "right") - 1
    ].tolist()
    rows = events[["number", "frame", "trace", "visible"]].tolist()
    return [
        Shot(
            number, frame, trace, patterns[index], marks[index], _chosen(marks, showing[index]), forms[index]
        )
        for index, (number, frame, trace, visible) in enumerate(rows)
        if visible and trace > DELAY
    ]


def _chosen(marks: list[Pattern], flags: Array) -> frozenset[Pattern]:
    return frozenset(marks[index] for index in np.flatnonzero(flags))
