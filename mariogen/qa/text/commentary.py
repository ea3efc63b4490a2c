"""A timed script of play. Like a drama's dialogue, it tells only part of what happens."""

import hashlib
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools
from mariogen.qa.log import Log
from mariogen.qa.text.templates import EXPLANATION
from mariogen.qa.text.wording import SYNONYMS, Wording, sentence
from mariogen.schema import FPS
from mariogen.schema.domain import Pattern

ONE_IN = 3  # of the visible events is mentioned
HERO = 0  # the object that acts


class Remark(NamedTuple):
    start: float  # in seconds from the clip's start
    end: float
    text: str
    objects: tuple[int, ...]  # those that it names, numbered as in events and annotations; see HERO


class Commentator:
    def __init__(self, wording: Wording) -> None:
        self.wording, self._text = wording, cache(self._say)
        # Causes are told apart by where these happen.
        names = wording.domain.causes.names
        self._placed = {name.event.action for name in names if name.places and not name.place_of_cause}

    def remarks(self, log: Log, episode: int, begin: int, end: int) -> list[Remark]:
        """What is said during a clip of the episode in that row of the log."""
        first, last = log.first_event_from(np.full(2, episode), np.array([begin, end]))
        told = first + np.flatnonzero(log.derived(is_mentioned)[first:last])
        facts = log.events[["frame", "trace", "object", "number", "arrival"]][told].tolist()
        return [
            Remark(
                round((frame - begin) / FPS, 3),
                round((min(frame + trace, end) - begin) / FPS, 3),
                self._text(log.pattern(event), log.token("place", event), number % SYNONYMS),
                tuple(dict.fromkeys([other] if arrival else [HERO, other])),
            )
            for event, (frame, trace, other, number, arrival) in zip(told.tolist(), facts, strict=True)
        ]

    def _say(self, pattern: Pattern, place: str, synonym: int) -> str:
        variables = self.wording.happening(
            pattern, place if pattern.action in self._placed else "", 0, synonym
        )
        return sentence(self.wording.templates.lines(EXPLANATION, "selected")[0].render(variables))


def is_mentioned(log: Log) -> Bools:
    """For each event. Its episode's footage alone decides, so no question can have a say."""
    counts = np.bincount(log.episode_of, minlength=len(log.episodes))
    plays = zip(log.episodes["play"].to_pylist(), counts.tolist(), strict=True)
    lots = np.frombuffer(
        b"".join(hashlib.shake_128(play.encode()).digest(count) for play, count in plays), np.uint8
    )
    return np.asarray((lots % ONE_IN == 0) & log.events["visible"])


def as_told(log: Log) -> Log:
    """The log of someone who only hears the commentary: the other events match nothing, and aren't seen."""
    events = log.events.copy()
    events["visible"] = is_mentioned(log)
    events["signature"] *= events["visible"]
    return replace(log, events=events, reload=None)
