"""Storyboards: a synopsis of a stretch of play, and a keyframe for each event that it tells of."""

import json
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mariogen.qa.clips import MARGIN, sample_clips
from mariogen.qa.columns import with_columns
from mariogen.qa.hold_outs import TEST, is_held_out, is_usable
from mariogen.qa.log import Log
from mariogen.qa.ordering import order_text
from mariogen.qa.program import Ask, Pattern
from mariogen.qa.question import SCHEMA
from mariogen.qa.settings import BuildSettings
from mariogen.qa.subsets import random_stream, split_sizes
from mariogen.qa.synopses import Synopses
from mariogen.qa.table import clip_names, digests
from mariogen.qa.wording import Wording
from mariogen.records import MARK_FRAMES, Array
from mariogen.vocabulary import FPS, SPLITS, Action, Kind, Means, Target

SUBSET = "STORYBOARD"
KEYFRAMES = range(3, 12)
DELAY = 3  # frames from an event to its keyframe, in which its mark opens
FRAMES_PER_KEYFRAME = 60  # of a stretch
STRETCHES_PER_STORYBOARD, SHORTEST_STRIDE = 2, 6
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
    rows = events[["number", "frame", "trace", "visible"]].tolist()
    return [
        Shot(number, frame, trace, patterns[index], marks[index], _chosen(marks, showing[index]))
        for index, (number, frame, trace, visible) in enumerate(rows)
        if visible and trace > DELAY
    ]


def program_of(shots: Sequence[Shot]) -> str:
    return json.dumps({"ask": "order", "events": [shot.pattern.tokens() for shot in shots]})


class StoryboardBuilder:
    def __init__(self, log: Log, settings: BuildSettings) -> None:
        self.log, self.settings = log, settings
        self.rejected = Counter[str]()
        self._rng = random_stream(settings, SUBSET)
        self._random = Random(int(self._rng.integers(1 << 62)))

    def build(self, wording: Wording) -> pa.Table:
        synopses, size = Synopses(wording), self.settings.size_of(SUBSET, self.log.hours)
        clips, boards = self._search(size)
        splits = self.log.splits[clips["episode"]]
        chosen = np.concatenate(
            [
                self._rng.permutation(np.flatnonzero(splits == split))[:wanted]
                for split, wanted in enumerate(split_sizes(size, self.log.splits))
            ]
        )
        self.rejected["left out to balance answers, or not needed"] = len(clips) - len(chosen)
        if not len(chosen):
            return SCHEMA.empty_table()
        rows = [self._row(clips[index], boards[index], splits[index], synopses) for index in chosen]
        table = pa.Table.from_pylist(rows, SCHEMA)
        episodes = self.log.episodes.take(clips["episode"][chosen])
        names = clip_names(episodes["play"], clips[chosen])
        columns = {"id": digests("q", names, table["program"]), "clip": names, "episode": episodes["episode"]}
        return with_columns(table, columns)

    def _search(self, size: int) -> tuple[Array, list[list[Shot]]]:
        """Stretches, each with a storyboard that no other has."""
        log, lengths = self.log, [count * FRAMES_PER_KEYFRAME for count in KEYFRAMES]
        stride = max(int(log.frames.sum()) // (size * STRETCHES_PER_STORYBOARD), SHORTEST_STRIDE)
        clips = sample_clips(log, lengths, min(stride, lengths[0]), self._rng)
        clips = clips[is_usable(log, clips, self.settings.hold_outs)]
        shots = {episode: shots_of(log, episode) for episode in set(clips["episode"].tolist())}
        found: dict[tuple[int, ...], tuple[int, list[Shot]]] = {}
        for index, (episode, begin, end, *_) in enumerate(clips.tolist()):
            board = self._pick(shots[episode], begin, end)
            if len(board) not in KEYFRAMES:
                self.rejected["too few keyframes can be told apart"] += 1
            elif (key := (episode, *(shot.number for shot in board))) in found:
                self.rejected["repeats another question"] += 1
            else:
                found[key] = index, board
        return clips[[index for index, _ in found.values()]], [board for _, board in found.values()]

    def _pick(self, shots: list[Shot], begin: int, end: int) -> list[Shot]:
        inside = [
            shot
            for shot in shots
            if begin <= shot.frame < end - DELAY and shot.trace * self.settings.fps >= FPS
        ]
        self._random.shuffle(inside)
        board: list[Shot] = []
        for shot in inside:
            if all(map(shot.differs_from, board)):
                board.append(shot)
        return sorted(board[: (end - begin) // FRAMES_PER_KEYFRAME], key=lambda shot: shot.number)

    def _row(self, clip: Array, shots: list[Shot], split: int, synopses: Synopses) -> dict[str, Any]:
        begin, end, hold_outs = int(clip["begin"]), int(clip["end"]), self.settings.hold_outs
        patterns, frames = [shot.pattern for shot in shots], [shot.frame for shot in shots]
        # Every shuffle is as likely as any other, the true order too, so that none is a better guess.
        shuffled = self._random.sample(shots, len(shots))
        order = order_text([shuffled.index(shot) for shot in shots])
        near = self.log.events[clip["low"] : clip["high"]]
        evidence = [shot.number for shot in shots]
        return {
            "begin": begin,
            "end": end,
            "split": SPLITS[split],
            "subset": SUBSET,
            "type": "storyboard",
            "ask": "order",
            "question": synopses.tell(patterns, frames, self._random, bool(split == TEST)),
            "keyframes": [shot.keyframe for shot in shuffled],
            "answer": order,
            "value": order,
            "program": program_of(shots),
            **{name: [] for name in ("options", "option_values", "option_types")},
            "answer_index": -1,
            "evidence": evidence,
            "spans": [_span(shot, begin, end) for shot in shots],
            "explanation": f"By the events' times, the keyframes come in the order {order}.",
            "min_fps": FPS / min(shot.trace for shot in shots),
            "needs_reference": False,
            "held_out": not set(near["number"][is_held_out(near, hold_outs)]).isdisjoint(evidence),
            "skin": hold_outs.skin if split == TEST else "default",
            "nextqa_type": "DO",
            "difficulty": 3,
            "steps": 0,
            "wording": 0,
        }


def _chosen(marks: list[Pattern], flags: Array) -> frozenset[Pattern]:
    return frozenset(marks[index] for index in np.flatnonzero(flags))


def _span(shot: Shot, begin: int, end: int) -> list[float]:
    return [round((frame - begin) / FPS, 3) for frame in (shot.frame, min(shot.frame + shot.trace, end))]
