"""Storyboards: a synopsis of a stretch of play, and a keyframe for each event that it tells of."""

import json
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.clues import SceneryOf
from mariogen.qa.columns import with_columns
from mariogen.qa.hold_outs import TEST, is_held_out
from mariogen.qa.keyframes import KeyframeChooser
from mariogen.qa.log import Log
from mariogen.qa.ordering import order_text
from mariogen.qa.question import SCHEMA
from mariogen.qa.settings import BuildSettings
from mariogen.qa.shots import Shot
from mariogen.qa.subsets import random_stream
from mariogen.qa.synopses import Synopses
from mariogen.qa.table import clip_names, digests
from mariogen.qa.wording import Wording
from mariogen.records import Array
from mariogen.vocabulary import FPS, SPLITS

SUBSET = "STORYBOARD"
KEYFRAMES = range(3, 12)  # that a stored storyboard may have


def program_of(shots: Sequence[Shot]) -> str:
    return json.dumps({"ask": "order", "events": [shot.pattern.tokens() for shot in shots]})


class StoryboardBuilder:
    def __init__(self, log: Log, scenery_of: SceneryOf, settings: BuildSettings) -> None:
        self.log, self.settings = log, settings
        self._rng = random_stream(settings, SUBSET)
        self._random = Random(int(self._rng.integers(1 << 62)))  # for the words alone
        self._chooser = KeyframeChooser(log, scenery_of, settings, self._rng)

    @property
    def rejected(self) -> Counter[str]:
        return self._chooser.rejected

    def build(self, wording: Wording) -> pa.Table:
        boards = self._chooser.choose(self.settings.size_of(SUBSET, self.log.hours))
        if not boards:
            return SCHEMA.empty_table()
        clips, synopses = np.array([clip for clip, _ in boards]), Synopses(wording)
        splits = self.log.splits[clips["episode"]].tolist()
        rows = [self._row(*board, split, synopses) for board, split in zip(boards, splits, strict=True)]
        table, episodes = pa.Table.from_pylist(rows, SCHEMA), self.log.episodes.take(clips["episode"])
        names = clip_names(episodes["play"], clips)
        keyframes = pc.binary_join(table["keyframes"].cast(pa.list_(pa.string())), " ")
        ids = digests("q", names, table["program"], keyframes, table["skin"])
        return with_columns(table, {"id": ids, "clip": names, "episode": episodes["episode"]})

    def _row(self, clip: Array, shots: list[Shot], split: int, synopses: Synopses) -> dict[str, Any]:
        begin, end, hold_outs = int(clip["begin"]), int(clip["end"]), self.settings.hold_outs
        patterns = [shot.pattern for shot in shots]
        # Every shuffle is as likely as any other, the true order too, so that none is a better guess.
        shuffled = [shots[index] for index in self._rng.permutation(len(shots))]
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
            "question": synopses.tell(patterns, self._random, bool(split == TEST)),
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


def _span(shot: Shot, begin: int, end: int) -> list[float]:
    return [round((frame - begin) / FPS, 3) for frame in (shot.frame, min(shot.frame + shot.trace, end))]
