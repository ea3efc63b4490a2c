"""Twins: forks of recorded play in which one thing is changed."""

from collections.abc import Iterator
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from mariogen import game
from mariogen.pipeline.subsets.pairs.choice import PairKind
from mariogen.platformer import PLATFORMER
from mariogen.qa.clips import Clips
from mariogen.records import Dwells, Events, Recording
from mariogen.vocabulary import Target

LEAD_IN, LEAD_OUT = PLATFORMER.mark_frames, PLATFORMER.margin + 1  # frames that bear on a clip
# The share of clips on which each kind is tried. Some kinds less often leave the rest of a clip as it was.
TRIED = {PairKind.ENEMY: 0.7, PairKind.ORDER: 1.0, PairKind.COUNT: 0.25}

Story = list[tuple[int, tuple[int, int, int]]]


class Fork(NamedTuple):
    """How to make a twin. It is played from LEAD_IN frames before its clip to LEAD_OUT after."""

    episode: int  # the parent's row in the log
    begin: int
    end: int
    kind: PairKind
    changes: dict[int, Target]

    def play(self, snapshot: game.Snapshot) -> Recording:
        return snapshot.play_on(LEAD_IN + self.end - self.begin + LEAD_OUT, self.changes)


def try_forks(
    forker: game.Forker, events: Events, clips: Clips, random: Random
) -> Iterator[tuple[Fork, Events, Dwells]]:
    """Fork the clips of one episode, and yield those that change nothing else, with events and dwells."""
    for episode, begin, end in sorted(clips[["episode", "begin", "end"]].tolist()):
        story = _story(events, begin, end)
        snapshot = forker.at(begin - LEAD_IN)
        involved = {thing for thing, _ in story}
        enemies = [enemy for enemy in snapshot.enemies() if enemy.object in involved]
        for kind, share in TRIED.items():
            if random.random() < share and (changes := _changes(kind, enemies, story, random)):
                fork = Fork(episode, begin, end, kind, changes)
                twin = fork.play(snapshot)
                whole = len(twin.scenes.frames) == LEAD_IN + end - begin + LEAD_OUT
                if whole and _is_minimal(fork, story, _story(twin.events, LEAD_IN, LEAD_IN + end - begin)):
                    yield fork, twin.events.copy(), game.dwell_times(twin.events, twin.scenes)


def _changes(kind: PairKind, enemies: list[game.Enemy], story: Story, random: Random) -> dict[int, Target]:
    if kind == PairKind.COUNT:
        return {random.choice(enemies).object: Target.NONE} if enemies else {}
    swappable = [enemy for enemy in enemies if enemy.target in game.SWAPPABLE]
    if kind == PairKind.ENEMY and swappable:
        one = random.choice(swappable)
        return {one.object: random.choice([target for target in game.SWAPPABLE if target != one.target])}
    # Only enemies that meet the same fate can change places and leave the same events.
    fates = [[(action, means) for thing, (action, _, means) in story if thing == e.object] for e in swappable]
    exchanges = [
        {one.object: other.target, other.object: one.target}
        for (one, fate), (other, other_fate) in combinations(zip(swappable, fates, strict=True), 2)
        if fate == other_fate and one.target != other.target
    ]
    return random.choice(exchanges) if exchanges else {}


def _story(events: Events, begin: int, end: int) -> Story:
    """What a viewer sees happen, in order: each event's object, and its action, target and means."""
    first, last = np.searchsorted(events["frame"], (begin, end))
    rows = events[first:last][["visible", "object", "action", "target", "means"]].tolist()
    return [(thing, (action, target, means)) for visible, thing, action, target, means in rows if visible]


def _is_minimal(fork: Fork, ours: Story, theirs: Story) -> bool:
    """All else must happen as before, and in the same order."""
    rests = [[what for thing, what in story if thing not in fork.changes] for story in (ours, theirs)]
    all_ours, all_theirs = ([what for _, what in story] for story in (ours, theirs))
    if fork.kind == PairKind.ORDER and sorted(all_ours) != sorted(all_theirs):
        return False
    return rests[0] == rests[1] and all_ours != all_theirs
