"""From a log to a balanced choice of questions, with what is held out kept from training."""

import math
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.qa.clips import Clips, sample_clips
from mariogen.qa.columns import ranks_in_runs
from mariogen.qa.log import Log
from mariogen.qa.programs.catalogue import Catalogue
from mariogen.qa.programs.search import Candidates, distinct, search
from mariogen.qa.sampling.balance import Chosen, Plan, Pool, choose_blocks, choose_capped
from mariogen.qa.settings import BuildSettings, HoldOuts
from mariogen.schema import FPS, SPLITS
from mariogen.structs import concatenate

SPLIT_SHARES = (0.6, 0.2, 0.2)
TEST = SPLITS.index("test")
EPISODES_PER_BATCH = 8
# An hour or two of play can't fill enough strict blocks. Up to this size, a subset may have looser ones.
SMALL_SET = 15_000
NOT_CHOSEN = "left out to balance answers, or not needed"
TOO_FEW_FRAMES = "can't be answered from so few frames"


class Draft(NamedTuple):
    """Chosen questions, not yet worded."""

    name: str
    log: Log
    catalogue: Catalogue
    clips: Clips
    chosen: Chosen
    rejected: Counter[str]


def draft_subset(log: Log, plan: Plan, executor: Executor, frames: int | None = None) -> Draft:
    """With `frames`, only questions that so many evenly spaced frames can answer are chosen."""
    name, settings = plan.name, plan.settings
    # Less play is searched more closely, since its cells are harder to fill.
    stride = math.ceil(plan.stride * np.clip(math.sqrt(log.hours / 13), 0.2, 1))
    clips = sample_clips(log, plan.lengths, stride, random_stream(settings, f"{name} clips"))
    clips = clips[is_usable(log, clips, settings.hold_outs)]
    possible, rejected = plan.catalogue.possible_answers(log), Counter[str]()
    sizes, small = split_sizes(plan.size, log.splits), split_sizes(SMALL_SET, log.splits)
    if plan.options == 2:  # a block that is cut would leave a yes without its no
        sizes += sizes % 2

    def choose(split: int, size: int) -> Chosen:
        rows = np.flatnonzero(log.splits[clips["episode"]] == split)
        found = _search_all(partial(_search, log, plan, frames), clips, rows, executor, rejected)
        pool = Pool(plan, log, clips, possible, found)
        rng = random_stream(settings, name, split)
        if settings.balance == "cap":
            chosen = choose_capped(pool, size, rng)
        else:
            chosen = _choose_strictest(pool, size, min(size, small[split]), rng)
        rejected[NOT_CHOSEN] += len(pool.candidates) - len(chosen.candidates)
        return chosen

    # One split at a time, since the candidates of many hours take more memory than all else.
    chosen = _join([choose(split, size) for split, size in enumerate(sizes)])
    return Draft(name, log, plan.catalogue, clips, chosen, rejected)


def split_sizes(size: int, splits: Ints) -> Ints:
    """Share questions out among the splits that have any episode."""
    shares = np.cumsum(SPLIT_SHARES * np.isin(range(len(SPLIT_SHARES)), splits))
    ends: Ints = np.round(shares / shares[-1] * size).astype(int)
    return np.diff(ends, prepend=0)


def random_stream(settings: BuildSettings, purpose: str, *indices: int) -> np.random.Generator:
    key = (int.from_bytes(purpose.encode()), *map(int, indices))
    return np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=key))


def _join(parts: list[Chosen]) -> Chosen:
    offsets = np.cumsum([0] + [len(part.blocks) for part in parts])
    moved = [s._replace(blocks=s.blocks + offset) for s, offset in zip(parts, offsets, strict=False)]
    return Chosen(*map(np.concatenate, zip(*moved, strict=True)))


def _search_all(
    search: Callable[[Clips], tuple[Candidates, Counter[str]]],
    clips: Clips,
    rows: Ints,
    executor: Executor,
    rejected: Counter[str],
) -> Candidates:
    """The candidates on some rows of the clips. Why others were rejected is added to `rejected`."""
    starts = np.flatnonzero(ranks_in_runs(clips["episode"][rows]) == 0)[::EPISODES_PER_BATCH]
    batches, candidates = np.split(rows, starts[1:]), []
    searches = executor.map(search, [clips[batch] for batch in batches])
    for batch, (found, reasons) in zip(batches, searches, strict=True):
        found["clip"] = batch[found["clip"]]
        candidates.append(found)
        rejected.update(reasons)
    return concatenate(candidates)


def _search(log: Log, plan: Plan, frames: int | None, clips: Clips) -> tuple[Candidates, Counter[str]]:
    found, rejected = search(log, clips, plan.catalogue, plan.tiers)
    answerable = found.compress(found["period"] * plan.settings.fps >= FPS)
    kept = distinct(answerable, clips)
    rejected[f"can't be answered at {plan.settings.fps:g} frames a second"] = len(found) - len(answerable)
    rejected["repeats another question"] = len(answerable) - len(kept)
    if frames:
        lengths = (clips["end"] - clips["begin"])[answerable["clip"]]
        shown = distinct(answerable[answerable["period"] >= lengths / frames], clips)
        rejected[TOO_FEW_FRAMES], kept = max(len(kept) - len(shown), 0), shown
    return kept, rejected


def _choose_strictest(pool: Pool, size: int, enough: int, rng: np.random.Generator) -> Chosen:
    """Blocks of five and of one clip length. Where those aren't enough, looser blocks are added."""
    chosen = choose_blocks(pool, size, pool.plan.options, rng)
    for width in range(pool.plan.options, 1, -1):
        if len(chosen.candidates) >= enough:
            break
        everyone, used = (
            each["program"] * len(pool.clips) + each["clip"] for each in (pool.candidates, chosen.candidates)
        )
        unused = ~np.isin(everyone, used)
        rest = pool._replace(candidates=pool.candidates[unused], mixes_lengths=True)
        chosen = _join([chosen, choose_blocks(rest, enough - len(chosen.candidates), width, rng)])
    return chosen


def is_held_out(log: Log, hold_outs: HoldOuts) -> Bools:
    """For each event."""
    return log.matches(hold_outs.patterns(log.domain))


def is_usable(log: Log, clips: Clips, hold_outs: HoldOuts) -> Bools:
    """Only a test clip may show a held-out event, or even its mark."""
    held_before = np.append(0, np.cumsum(is_held_out(log, hold_outs)))
    clean = held_before[clips["high"]] == held_before[clips["low"]]
    return np.asarray(clean | (log.splits[clips["episode"]] == TEST))
