"""Choosing questions whose answers can't be guessed.

Questions are chosen in blocks. Those of a block have one program, split, clip length, wording and
list of options, and each has another of the options as its answer. So whoever doesn't watch gets
exactly one question of each block right, whatever they know about the set.
"""

from typing import NamedTuple

import numpy as np

from mariogen.qa.decoys import ANY, UNSEATED, barred_answers, seat, seekers_of
from mariogen.qa.log import Log
from mariogen.qa.mix import MOST_OPTIONS, choose_by_mix, families_of
from mariogen.qa.plans import Plan
from mariogen.qa.program import VALUES, Ask
from mariogen.qa.ranks import ranks_in_groups, ranks_in_runs, runs_of, stable_order
from mariogen.records import Array

NO_OPTION = -1
FEWEST_ANSWERS = 3  # a subject with only two possible answers is a coin toss


class Selection(NamedTuple):
    candidates: Array
    blocks: Array  # the questions that share a number here share their wording
    options: Array  # [questions, MOST_OPTIONS] of values, padded with NO_OPTION


class Pool(NamedTuple):
    """The candidates of one subset and split."""

    plan: Plan
    log: Log
    clips: Array
    possible: Array  # bool [subjects, VALUES]
    candidates: Array
    mixes_lengths: bool = False  # in a block, except for counts, which a clip's length would give away

    @property
    def subjects(self) -> Array:
        return self.plan.catalogue.subject_of(self.candidates["program"])

    @property
    def asks(self) -> Array:
        return np.asarray(self.plan.catalogue.subject_records["ask"][self.subjects])

    @property
    def cells(self) -> Array:
        """A key that is equal for the candidates that may share a block."""
        lengths = (self.clips["end"] - self.clips["begin"])[self.candidates["clip"]]
        if self.mixes_lengths:
            lengths = lengths * (self.asks == Ask.COUNT)
        apart = self.candidates["verdict"]["needs_reference"]
        return np.asarray((self.candidates["program"].astype(np.int64) * 2 + apart) << 16 | lengths)


def choose_blocks(pool: Pool, size: int, width: int, rng: np.random.Generator) -> Selection:
    """Up to `size` questions, in blocks of `width` or of all their possible answers."""
    if pool.plan.decoys or pool.plan.asks_causes:
        return _choose_by_seating(pool, size, width, rng)
    order, cell, layer = _layers(pool, rng)
    answers = pool.possible.sum(axis=1)[pool.subjects[order]]
    widths = np.clip(answers, 1, width)

    # A cell can fill n blocks if its first n × width candidates hold no answer more than n times.
    depth, place = np.divmod(ranks_in_runs(cell), widths)
    askable = answers >= min(FEWEST_ANSWERS, pool.plan.options)
    ends = np.flatnonzero((place == widths - 1) & (layer <= depth) & askable)
    taken = ends[_by_mix(pool, order[ends], depth[ends], widths[ends], size, rng)]
    depths = np.bincount(cell[taken], minlength=len(cell))[cell]
    kept = depth < depths

    # Deal each cell's candidates to its blocks like cards. Equal answers lie together, and so part.
    candidates, cell = pool.candidates[order[kept]], cell[kept]
    by_answer = np.lexsort((candidates["verdict"]["value"], cell))
    return _with_options(candidates[by_answer], cell << 24 | ranks_in_runs(cell) % depths[kept], size, rng)


def _choose_by_seating(pool: Pool, size: int, width: int, rng: np.random.Generator) -> Selection:
    """For blocks whose options must suit each question: a decoy among them, or no further cause."""
    pool = pool._replace(
        candidates=pool.candidates[np.lexsort((rng.random(len(pool.candidates)), pool.cells))]
    )
    candidates, cell = pool.candidates, runs_of(pool.cells)
    seekers = seekers_of(pool.log.events, pool.clips[candidates["clip"]], pool.asks, candidates["verdict"])
    depth, widths = np.full(len(cell), UNSEATED), np.full(len(cell), width)
    if not pool.plan.decoys:
        answers = pool.possible.sum(axis=1)[pool.subjects]
        seekers["decoys"], widths = np.where(answers >= FEWEST_ANSWERS, ANY, 0), np.clip(answers, 1, width)
    seat(seekers, np.append(np.flatnonzero(ranks_in_runs(cell) == 0), len(cell)), widths, depth)
    blocks, seated = cell << 24 | depth, np.flatnonzero(depth != UNSEATED)
    heads = seated[np.unique(blocks[seated], return_index=True)[1]]
    taken = heads[_by_mix(pool, heads, depth[heads], widths[heads], size, rng)]
    kept = np.isin(blocks, blocks[taken])
    return _with_options(candidates[kept], blocks[kept], size, rng)


def _by_mix(
    pool: Pool, rows: Array, depths: Array, widths: Array, size: int, rng: np.random.Generator
) -> Array:
    """Choose among blocks, each given by one of its candidates."""
    blocks = pool._replace(candidates=pool.candidates[rows])
    needs_reference = blocks.candidates["verdict"]["needs_reference"]
    families = families_of(blocks.asks, pool.possible.sum(axis=1)[blocks.subjects], needs_reference)
    actions = np.array([s.of.action if s.of else 0 for s in pool.plan.catalogue.subjects])[blocks.subjects]
    return choose_by_mix(pool.plan.shares, families, actions, depths, widths, size, rng)


def _layers(pool: Pool, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Sort candidates into cells that may share a block, and each cell into layers of distinct answers.

    Returns their order and, in that order, their cells and layers.
    """
    key = pool.cells * VALUES + pool.candidates["verdict"]["value"]
    shuffled = rng.permutation(len(key))
    order = shuffled[stable_order(key[shuffled])]
    key = key[order]
    cell, answer, layer = runs_of(key // VALUES), runs_of(key), ranks_in_runs(key)
    turn = rng.integers(1 << 12, size=len(key))[answer]  # no answer is favoured in a layer that is cut
    cell_start = np.arange(len(key)) - ranks_in_runs(cell)
    by_layer = stable_order((cell_start + layer) << 12 | turn)
    return order[by_layer], cell[by_layer], layer[by_layer]


def _with_options(candidates: Array, blocks: Array, size: int, rng: np.random.Generator) -> Selection:
    """A block's options are its own answers, in random order."""
    seating = np.lexsort((rng.random(len(blocks)), blocks))
    candidates, blocks = candidates[seating], runs_of(blocks[seating])
    options = np.full((len(blocks), MOST_OPTIONS), NO_OPTION)
    options[blocks, ranks_in_runs(blocks)] = candidates["verdict"]["value"]
    return Selection(candidates[:size], blocks[:size], options[blocks[:size]])


def choose_capped(pool: Pool, size: int, rng: np.random.Generator) -> Selection:
    """The MarioQA paper's method: cap each pair of subject and answer, here at 1% of the set."""
    subjects, answers = pool.subjects, pool.candidates["verdict"]["value"]
    under_cap = ranks_in_groups(subjects * VALUES + answers, rng.random(len(answers))) < size / 100
    rows = rng.permutation(np.flatnonzero(under_cap & (pool.possible.sum(axis=1)[subjects] > 1)))[:size]
    chosen, asks = pool.candidates[rows], pool.asks[rows]
    barred = barred_answers(pool.log.events, pool.clips[chosen["clip"]], asks, chosen["verdict"])
    options = draw_options(asks, pool.possible[subjects[rows]] & ~barred, answers[rows, None], rng)
    return Selection(chosen, np.arange(len(rows)), options)


def draw_options(asks: Array, possible: Array, answers: Array, rng: np.random.Generator) -> Array:
    """Each question's options in random order: its row of `answers`, and others that are `possible`."""
    answers, values = answers.astype(np.int64), np.arange(VALUES)
    # A count's options are five numbers in a row, and the answers may lie anywhere among them.
    lowest = answers.min(axis=1) - rng.integers(np.maximum(MOST_OPTIONS - np.ptp(answers, axis=1), 1))
    lowest = np.clip(lowest, 0, VALUES - MOST_OPTIONS)[:, None]
    counts = asks[:, None] == Ask.COUNT
    allowed = np.where(counts, (lowest <= values) & (values < lowest + MOST_OPTIONS), possible)
    scores = np.where(allowed, rng.random(allowed.shape), np.inf)
    np.put_along_axis(scores, answers, -1, axis=1)
    options = np.argsort(scores, axis=1)[:, :MOST_OPTIONS]
    options[np.isinf(np.take_along_axis(scores, options, axis=1))] = NO_OPTION
    order = np.argsort(rng.random(options.shape) + (options == NO_OPTION), axis=1)
    return np.take_along_axis(options, order, axis=1)
