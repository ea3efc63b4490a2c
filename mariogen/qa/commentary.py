"""A timed script of play. Like a drama's dialogue, it tells only part of what happens."""

import hashlib
from functools import cache
from typing import NamedTuple

import numpy as np

from mariogen.qa.program import Pattern
from mariogen.qa.templates import EXPLANATION
from mariogen.qa.wording import SYNONYMS, Wording, sentence
from mariogen.records import HERO, Array
from mariogen.vocabulary import FPS, Action, Kind, Means, Place, Target

ONE_IN = 3  # of the visible events is mentioned
PLACED = (Action.JUMP, Action.SHOOT, Action.KILL)  # causes are told apart by where these happen


class Remark(NamedTuple):
    start: float  # in seconds from the clip's start
    end: float
    text: str
    objects: tuple[int, ...]  # those that it names, numbered as in events and annotations; 0 is Mario


class Commentator:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self._text = cache(self._say)

    def remarks(self, play: str, events: Array, begin: int, end: int) -> list[Remark]:
        """What is said during a clip. `events` are all the EVENT records of the episode called `play`."""
        told = is_mentioned(play, len(events)) & events["visible"]
        numbers = np.flatnonzero(told & (begin <= events["frame"]) & (events["frame"] < end))
        facts = events[["frame", "trace", "object", "action", "target", "means", "place"]][numbers].tolist()
        return [
            Remark(
                round((frame - begin) / FPS, 3),
                round((min(frame + trace, end) - begin) / FPS, 3),
                self._text(action, target, means, place if action in PLACED else 0, number % SYNONYMS),
                tuple(dict.fromkeys([other] if action == Action.APPEAR else [HERO, other])),
            )
            for number, (frame, trace, other, action, target, means, place) in zip(
                numbers.tolist(), facts, strict=True
            )
        ]

    def _say(self, action: int, target: int, means: int, place: int, synonym: int) -> str:
        phrases = self.wording.phrases(
            Pattern(Action(action), Kind.NONE, Target(target), Means(means)), synonym
        )
        where = self.wording.lexicon.names[Place(place).token].phrase if place else ""
        line = self.wording.templates.lines(EXPLANATION, "selected")[0]
        return sentence(line.render(phrases | {"where": where}))


def is_mentioned(play: str, events: int) -> Array:
    """For each of an episode's events. Its footage alone decides, so no question can have a say."""
    lots = np.frombuffer(hashlib.shake_128(play.encode()).digest(events), np.uint8)
    return np.asarray(lots % ONE_IN == 0)
