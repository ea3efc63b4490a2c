"""How much of each subset each family of questions gets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Floats, Ints
from mariogen.qa.asks.base import Family
from mariogen.qa.columns import ranks_in_groups


class Blocks(NamedTuple):
    """The blocks that could be chosen. Each has a row in every array."""

    families: Ints  # indices into a list of them
    actions: Ints
    depths: Ints  # how many blocks of the same cell come before it
    widths: Ints


def choose_by_mix(
    mix: Mapping[str, float], families: Sequence[Family], blocks: Blocks, size: int, rng: np.random.Generator
) -> Ints:
    """The indices of the blocks that make `size` questions. Each cell's blocks go in order of depth."""
    shares, widths = np.array([mix.get(family.name, 0) if mix else 1 for family in families]), blocks.widths
    turns = _turns_in_family(blocks, rng)

    # A block is due when a set that kept to the mix would have grown this large.
    due = np.full(len(widths), np.inf)
    for family in np.flatnonzero(shares):
        queue = np.flatnonzero(blocks.families == family)
        queue = queue[np.argsort(turns[queue], kind="stable")]
        due[queue] = (np.cumsum(widths[queue]) - widths[queue] / 2) / shares[family]

    # Where a family runs short, only those with five options make up for it.
    open_share = sum(mix.get(family.name, 0) for family in families if not family.limited)
    limited = np.array([family.limited and open_share > 0 for family in families], bool)[blocks.families]
    reachable = min(size, widths[~limited & (due < np.inf)].sum() / (open_share or 1))
    order = np.flatnonzero(np.where(limited, due <= reachable, due < np.inf))
    order = order[np.argsort(due[order], kind="stable")]
    return np.asarray(order[np.cumsum(widths[order]) - widths[order] < size])


def _turns_in_family(blocks: Blocks, rng: np.random.Generator) -> Floats:
    """Programs take turns. So do actions, by the root of their supply, which lifts the rare ones."""
    groups = blocks.families * (blocks.actions.max(initial=0) + 1) + blocks.actions
    ranks = ranks_in_groups(groups, blocks.depths + rng.random(len(groups)))
    return np.asarray(ranks / np.sqrt(np.bincount(groups)[groups]))
