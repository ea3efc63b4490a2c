"""Keeping chosen events out of training."""

import numpy as np

from mariogen.arrays import Bools
from mariogen.qa.clips import Clips
from mariogen.qa.log import Log
from mariogen.qa.settings import HoldOuts
from mariogen.schema import SPLITS

TEST = SPLITS.index("test")


def is_held_out(log: Log, hold_outs: HoldOuts) -> Bools:
    """For each event."""
    return log.matches(hold_outs.patterns(log.domain))


def is_usable(log: Log, clips: Clips, hold_outs: HoldOuts) -> Bools:
    """Only a test clip may show a held-out event, or even its mark."""
    held_before = np.append(0, np.cumsum(is_held_out(log, hold_outs)))
    clean = held_before[clips["high"]] == held_before[clips["low"]]
    return np.asarray(clean | (log.splits[clips["episode"]] == TEST))
