"""Choosing questions whose answers can't be guessed.

Questions are chosen in blocks. Those of a block have one program, split, clip length, wording and
list of options, and each has another of the options as its answer. So whoever doesn't watch gets
exactly one question of each block right, whatever they know about the set.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.qa.asks import asks_of
from mariogen.qa.asks.base import MOST_OPTIONS, join_pairs
from mariogen.qa.clips import Clips
from mariogen.qa.columns import ranks_in_groups, ranks_in_runs, runs_of, stable_order
from mariogen.qa.log import Log
from mariogen.qa.programs.catalogue import Catalogue
from mariogen.qa.programs.search import Candidates
from mariogen.qa.programs.tree import Tier
from mariogen.qa.sampling.distractors import NO_VALUE, UNASSIGNED, Needs, assign
from mariogen.qa.sampling.mix import Blocks, choose_by_mix
from mariogen.qa.settings import BuildSettings

FEWEST_ANSWERS = 3  # a subject with only two possible answers is a coin toss


class Plan(NamedTuple):
    """What a subset of programs asks, of which clips, and in what mix."""

    name: str
    settings: BuildSettings
    size: int
    catalogue: Catalogue
    tiers: tuple[Tier, ...]
    stride: int  # frames of play for each clip that is searched, at 13 hours
    shares: Mapping[str, float]  # by family; without any, the families take turns
    lengths: tuple[int, ...]  # of its clips, in frames
    options: int
    distractors: bool  # one wrong option must really happen in the clip


class Chosen(NamedTuple):
    candidates: Candidates
    blocks: Ints  # the questions that share a number here share their wording
    options: Ints  # [questions, MOST_OPTIONS] of values, padded with NO_VALUE


class Pool(NamedTuple):
    """The candidates of one subset and split."""

    plan: Plan
    log: Log
    clips: Clips
    possible: Sequence[Ints]  # by subject, its possible answers
    candidates: Candidates
    mixes_lengths: bool = False  # in a block, except for counts, which a clip's length would give away

    @property
    def subjects(self) -> Ints:
        return self.plan.catalogue.subject_of(self.candidates["program"])

    @property
    def answer_counts(self) -> Ints:
        """How many each candidate's subject could have."""
        return np.array(list(map(len, self.possible)))[self.subjects]

    @property
    def cells(self) -> Ints:
        """A key that is equal for the candidates that may share a block."""
        lengths = (self.clips["end"] - self.clips["begin"])[self.candidates["clip"]]
        if self.mixes_lengths:
            lengths = lengths * self.plan.catalogue.subject_steps["rules"]["counts"][self.subjects]
        programs = self.candidates["program"] * 2 + self.candidates["needs_reference"]
        return np.asarray(programs * (max(self.plan.lengths) + 1) + lengths)

    def take(self, rows: Ints) -> "Pool":
        return self._replace(candidates=self.candidates.take(rows))


def choose_blocks(pool: Pool, size: int, width: int, rng: np.random.Generator) -> Chosen:
    """Up to `size` questions, in blocks of `width` or of all their possible answers."""
    if pool.plan.distractors or any(
        asks_of(pool.log.domain)[name].has_barred for name in pool.plan.catalogue.asks
    ):
        return _choose_by_needs(pool, size, width, rng)
    order, cell, layer = _layers(pool, rng)
    answers = pool.answer_counts[order]
    widths = np.clip(answers, 1, width)
    # A cell can fill n blocks if its first n × width candidates hold no answer more than n times.
    depth, place = np.divmod(ranks_in_runs(cell), widths)
    askable = answers >= min(FEWEST_ANSWERS, pool.plan.options)
    ends = np.flatnonzero((place == widths - 1) & (layer <= depth) & askable)
    taken = ends[_by_mix(pool.take(order[ends]), depth[ends], widths[ends], size, rng)]
    depths = np.bincount(cell[taken], minlength=len(cell))[cell]
    kept = depth < depths

    # Deal each cell's candidates to its blocks like cards. Equal answers lie together, and so part.
    candidates, cell = pool.candidates.take(order[kept]), cell[kept]
    by_answer = np.lexsort((candidates["value"], cell))
    return _with_options(candidates[by_answer], cell << 24 | ranks_in_runs(cell) % depths[kept], size, rng)


def _layers(pool: Pool, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Sort candidates into cells that may share a block, and each cell into layers of distinct answers.

    Returns their order and, in that order, their cells and layers.
    """
    values = pool.candidates["value"].max(initial=0) + 1
    key = pool.cells * values + pool.candidates["value"]
    shuffled = rng.permutation(len(key))
    order = shuffled[stable_order(key[shuffled])]
    key = key[order]
    cell, answer, layer = runs_of(key // values), runs_of(key), ranks_in_runs(key)
    turn = rng.integers(1 << 12, size=len(key))[answer]  # no answer is favoured in a layer that is cut
    cell_start = np.arange(len(key)) - ranks_in_runs(cell)
    by_layer = stable_order((cell_start + layer) << 12 | turn)
    return order[by_layer], cell[by_layer], layer[by_layer]


def _choose_by_needs(pool: Pool, size: int, width: int, rng: np.random.Generator) -> Chosen:
    """For blocks whose options must suit each question: a distractor among them, or nothing barred."""
    pool = pool.take(np.lexsort((rng.random(len(pool.candidates)), pool.cells)))
    candidates, cell = pool.candidates, runs_of(pool.cells)
    widths = np.full(len(cell), width) if pool.plan.distractors else np.clip(pool.answer_counts, 1, width)
    barred = barred_values(pool.log, pool.plan.catalogue, candidates)
    needs = Needs(candidates["value"].astype(int), barred, *_happening(pool))
    depth = np.full(len(cell), UNASSIGNED)
    assign(needs, np.append(np.flatnonzero(ranks_in_runs(cell) == 0), len(cell)), widths, depth)

    blocks, assigned = cell << 24 | depth, np.flatnonzero(depth != UNASSIGNED)
    heads = assigned[np.unique(blocks[assigned], return_index=True)[1]]
    taken = heads[_by_mix(pool.take(heads), depth[heads], widths[heads], size, rng)]
    kept = np.isin(blocks, blocks[taken])
    return _with_options(candidates[kept], blocks[kept], size, rng)


def _happening(pool: Pool) -> tuple[Ints, Bools]:
    """For each candidate, its row in a table of the values that would be distractors."""
    by_ask = list(pool.plan.catalogue.by_ask(pool.log.domain, pool.subjects))
    values = max(pool.candidates["value"].max(initial=1) + 1, *(len(ask.tokens) for ask, _ in by_ask))
    if not pool.plan.distractors:  # any value will do
        return (pool.answer_counts >= FEWEST_ANSWERS).astype(int), np.repeat(
            [[False], [True]], values, axis=1
        )
    table_rows, tables = np.zeros(len(pool.candidates), int), list[Bools]()
    for ask, rows in by_ask:
        clips, clip_of = np.unique(pool.candidates["clip"][rows], return_inverse=True)
        table_rows[rows] = sum(map(len, tables)) + clip_of
        tables.append(np.zeros((len(clips), values), bool))
        tables[-1][ask.happening(pool.log, pool.clips.take(clips))] = True
        tables[-1][:, 0] = False
    return table_rows, np.concatenate(tables)


def barred_values(log: Log, catalogue: Catalogue, candidates: Candidates) -> Ints:
    """[candidates, any]: the values that may not be a wrong option of each, padded with NO_VALUE."""
    by_ask = catalogue.by_ask(log.domain, catalogue.subject_of(candidates["program"]))
    rows, values = join_pairs((rows, ask.barred(log, candidates["selected"][rows])) for ask, rows in by_ask)
    columns = ranks_in_groups(rows, values)
    barred = np.full((len(candidates), columns.max(initial=-1) + 1), NO_VALUE)
    barred[rows, columns] = values
    return barred


def _by_mix(heads: Pool, depths: Ints, widths: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Choose among blocks, each given by one of its candidates."""
    domain, subjects = heads.log.domain, heads.plan.catalogue.subjects
    asks, action_numbers = asks_of(domain), {name: number for number, name in enumerate(domain.actions, 1)}
    own = [
        asks[subject.ask].family(len(possible), needs_reference)
        for subject, possible in zip(subjects, heads.possible, strict=True)
        for needs_reference in (False, True)
    ]
    families = list(dict.fromkeys([*own, *(each for ask in asks.values() for each in ask.families())]))
    family_of = np.array(list(map(families.index, own)))[
        heads.subjects * 2 + heads.candidates["needs_reference"]
    ]
    actions = np.array([action_numbers[s.root.of.action] if s.root.of else 0 for s in subjects])[
        heads.subjects
    ]
    return choose_by_mix(heads.plan.shares, families, Blocks(family_of, actions, depths, widths), size, rng)


def _with_options(candidates: Candidates, blocks: Ints, size: int, rng: np.random.Generator) -> Chosen:
    """A block's options are its own answers, in random order."""
    order = np.lexsort((rng.random(len(blocks)), blocks))
    candidates, blocks = candidates[order], runs_of(blocks[order])
    options = np.full((len(blocks), MOST_OPTIONS), NO_VALUE)
    options[blocks, ranks_in_runs(blocks)] = candidates["value"]
    return Chosen(candidates[:size], blocks[:size], options[blocks[:size]])


def choose_capped(pool: Pool, size: int, rng: np.random.Generator) -> Chosen:
    """The MarioQA paper's method: cap each pair of subject and answer, here at 1% of the set."""
    values = pool.candidates["value"]
    pairs = pool.subjects << 32 | values
    cap = size / np.clip(
        len(np.unique(pairs)), 1, 100
    )  # fewer than 100 pairs couldn't fill the set otherwise
    under_cap = ranks_in_groups(pairs, rng.random(len(values))) < cap
    chosen = pool.candidates[rng.permutation(np.flatnonzero(under_cap & (pool.answer_counts > 1)))[:size]]
    options = draw_options(pool.log, pool.plan.catalogue, chosen, chosen["value"][:, None], rng)
    return Chosen(chosen, np.arange(len(chosen)), options)


def draw_options(
    log: Log, catalogue: Catalogue, candidates: Candidates, answers: Ints, rng: np.random.Generator
) -> Ints:
    """Each candidate's options in random order: its row of `answers`, and others that are possible."""
    subjects, barred = catalogue.subject_of(candidates["program"]), barred_values(log, catalogue, candidates)
    options = np.full((len(candidates), MOST_OPTIONS), NO_VALUE)
    for subject, possible in enumerate(catalogue.possible_answers(log)):
        rows = np.flatnonzero(subjects == subject)
        values = asks_of(log.domain)[catalogue.subjects[subject].ask].option_pool(
            possible, answers[rows], rng
        )
        scores = np.where(is_among(values, barred[rows]), np.inf, rng.random(values.shape))
        scores[is_among(values, answers[rows])] = -1
        best = np.argsort(scores, axis=1)[:, :MOST_OPTIONS]
        drawn = np.take_along_axis(np.where(np.isinf(scores), NO_VALUE, values), best, axis=1)
        options[rows, : drawn.shape[1]] = drawn
    order = np.argsort(rng.random(options.shape) + (options == NO_VALUE), axis=1)
    return np.take_along_axis(options, order, axis=1)


def is_among(values: Ints, others: Ints) -> Bools:
    """[rows, N] and [rows, M] -> [rows, N]"""
    return np.asarray((values[:, :, None] == others[:, None, :]).any(axis=2))
