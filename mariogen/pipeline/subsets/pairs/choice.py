"""Choosing the questions to which a clip and its twin give different answers."""

from collections import Counter
from enum import IntEnum

import numpy as np

from mariogen.arrays import Ints
from mariogen.qa.clips import Clips
from mariogen.qa.groups import ranks_in_groups
from mariogen.qa.log import Log
from mariogen.qa.programs.catalogue import Catalogue
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.run import Run
from mariogen.qa.programs.search import Candidates, distinct, search
from mariogen.qa.programs.tree import Tier
from mariogen.qa.sampling.draft import split_sizes
from mariogen.schema import FPS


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
    theirs = Run(twin_log, twin_clips[found["clip"]], *catalogue.programs(found["program"])).results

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
