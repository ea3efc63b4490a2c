"""Twins: forks of recorded play in which one thing is changed, and the questions that tell them apart."""

from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from mariogen import game
from mariogen.arrays import Ints
from mariogen.platformer import PLATFORMER
from mariogen.qa.clips import Clips
from mariogen.qa.columns import ranks_in_groups
from mariogen.qa.log import Log
from mariogen.qa.programs.catalogue import Catalogue
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.run import Execution
from mariogen.qa.programs.search import Candidates, distinct, search
from mariogen.qa.programs.tree import Tier
from mariogen.qa.sampling.draft import split_sizes
from mariogen.records import Dwells, Events, Recording
from mariogen.schema import FPS
from mariogen.vocabulary import Target


class PairKind(IntEnum):
    ENEMY = 0  # another enemy in the same place
    ORDER = 1  # the same events in another order
    COUNT = 2  # one event fewer


def differing_questions(
    catalogue: Catalogue, log: Log, clips: Clips, twin_log: Log, twin_clips: Clips, kinds: Ints, fps: float
) -> tuple[Candidates, Counter[str]]:
    """The candidates on each clip to which its twin gives another answer, for the reason that it was made."""
    found, rejected = search(log, clips, catalogue, (Tier.NT, Tier.HT))
    counts = catalogue.subject_steps["rules"]["counts"][catalogue.subject_of(found["program"])]
    fitting = counts == (kinds[found["clip"]] == PairKind.COUNT)
    found, counts = found[fitting], counts[fitting]
    theirs = Execution(twin_log, twin_clips[found["clip"]], *catalogue.programs(found["program"])).results

    clear = (theirs["reject"] == Reject.NONE) & (np.minimum(found["period"], theirs["period"]) * fps >= FPS)
    differs = np.where(counts, found["value"] == theirs["value"] + 1, found["value"] != theirs["value"])
    kept = distinct(found[clear & differs], clips)

    rejected["in doubt on the twin"] = int((~clear).sum())
    rejected["the twin has the same answer"] = int((clear & ~differs).sum())
    rejected["repeats another question"] = int((clear & differs).sum()) - len(kept)
    return kept, rejected


def choose_pairs(
    catalogue: Catalogue,
    candidates: Candidates,
    kinds: Ints,
    splits: Ints,
    size: int,
    rng: np.random.Generator,
) -> Candidates:
    """At most one candidate for each twin. Kinds take turns, and within them subjects and their answers."""
    if not len(candidates):
        return candidates
    values = candidates["value"].max() + 1
    meanings = catalogue.subject_of(candidates["program"]) * values + candidates["value"]
    plenty = np.bincount(meanings)[meanings]
    candidates = candidates[
        ranks_in_groups(candidates["clip"], rng.random(len(plenty)) * np.sqrt(plenty)) == 0
    ]

    meanings = catalogue.subject_of(candidates["program"]) * values + candidates["value"]
    split = splits[candidates["clip"]]
    group, luck = split * len(PairKind) + kinds[candidates["clip"]], rng.random(len(candidates))
    turn_in_kind = ranks_in_groups(group, ranks_in_groups(group << 16 | meanings, luck) + luck)
    return np.asarray(
        candidates[ranks_in_groups(split, turn_in_kind + luck) < split_sizes(size, splits)[split]]
    )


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
