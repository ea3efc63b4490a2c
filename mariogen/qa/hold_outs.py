"""Keeping chosen kills out of training."""

import numpy as np

from mariogen.qa.log import Log
from mariogen.qa.program import Ask
from mariogen.qa.settings import HoldOuts
from mariogen.records import Array
from mariogen.vocabulary import SPLITS, Means, Target

TEST = SPLITS.index("test")


def is_held_out(events: Array, hold_outs: HoldOuts) -> Array:
    held = np.zeros((len(Target), len(Means)), bool)
    for enemy, means in (kill.split(":") for kill in hold_outs.kills):
        held[Target.of(enemy), Means.of(means)] = True
    return np.asarray(held[events["values"][:, Ask.TARGET], events["values"][:, Ask.MEANS]])


def is_usable(log: Log, clips: Array, hold_outs: HoldOuts) -> Array:
    """Only a test clip may show a held-out kill, or even its mark."""
    held_before = np.concatenate([[0], np.cumsum(is_held_out(log.events, hold_outs))])
    clean = held_before[clips["high"]] == held_before[clips["low"]]
    return np.asarray(clean | (log.splits[clips["episode"]] == TEST))
