"""Random numbers that live in a record, so that a copy of the record draws the same (SplitMix64)."""

import numpy as np

from mariogen.compiling import compiled

# One seed gives the level, the world and the player a stream each.
LEVEL_STREAM, WORLD_STREAM, PLAYER_STREAM = 1, 2, 3

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


class Rng:
    seed: int
    draws: int


@compiled
def noise(seed: int, key: int) -> int:
    """A number below 2**63 that depends on nothing else, so that asking for it disturbs nothing."""
    bits = np.uint64(seed) + np.uint64(key) * _GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1)))


@compiled
def randint(rng: Rng, low: int, high: int) -> int:
    """A number from `low` to `high`, both included."""
    rng.draws += 1
    return low + ((noise(rng.seed, rng.draws) >> 31) * (high - low + 1) >> 32)


@compiled
def chance(rng: Rng, percent: int) -> bool:
    return randint(rng, 0, 99) < percent
