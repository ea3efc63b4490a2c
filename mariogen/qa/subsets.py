"""From a log to a balanced choice of questions."""

import math
from collections import Counter
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from mariogen.qa.balance import Pool, Selection, choose_blocks, choose_capped
from mariogen.qa.candidates import distinct, list_candidates
from mariogen.qa.catalogue import Catalogue
from mariogen.qa.clips import sample_clips
from mariogen.qa.hold_outs import is_usable
from mariogen.qa.log import Log
from mariogen.qa.plans import Plan
from mariogen.qa.settings import BuildSettings
from mariogen.records import Array
from mariogen.vocabulary import FPS

SPLIT_SHARES = (0.6, 0.2, 0.2)
EPISODES_PER_BATCH = 8
# An hour or two of play can't fill enough strict blocks. Up to this size, a subset may have looser ones.
SMALL_SET = 15_000


@dataclass(frozen=True)
class Draft:
    """Chosen questions, not yet worded."""

    name: str
    log: Log
    catalogue: Catalogue
    clips: Array
    selection: Selection
    rejected: Counter[str]


def draft_subset(log: Log, name: str, plan: Plan, settings: BuildSettings, executor: Executor) -> Draft:
    # Less play is searched more closely, since its cells are harder to fill.
    stride = math.ceil(plan.stride * np.clip(math.sqrt(log.hours / 13), 0.2, 3))
    clips = sample_clips(log, plan.lengths, stride, random_stream(settings, f"{name} clips"))
    clips = clips[is_usable(log, clips, settings.hold_outs)]
    candidates, rejected = _search_all(log, clips, plan, settings.fps, executor)

    splits = log.splits[clips["episode"]][candidates["clip"]]
    possible = plan.catalogue.possible_answers(log)
    sizes, small = (split_sizes(size, log.splits) for size in (settings.size_of(name, log.hours), SMALL_SET))
    if plan.options == 2:  # a block that is cut would leave a yes without its no
        sizes += sizes % 2

    def choose(split: int, size: int) -> Selection:
        pool = Pool(plan, log, clips, possible, candidates[splits == split])
        rng = random_stream(settings, name, split)
        if settings.balance == "cap":
            return choose_capped(pool, size, rng)
        return _choose_strictest(pool, size, min(size, small[split]), rng)

    with ThreadPoolExecutor(2) as local:  # balance is global, so it is never spread over a cluster
        selection = join(list(local.map(choose, range(len(sizes)), sizes)))
    rejected["left out to balance answers, or not needed"] = len(candidates) - len(selection.candidates)
    return Draft(name, log, plan.catalogue, clips, selection, rejected)


def split_sizes(size: int, splits: Array) -> Array:
    """Share questions out among the splits that have any episode."""
    shares = np.cumsum(SPLIT_SHARES * np.isin(range(len(SPLIT_SHARES)), splits))
    ends: Array = np.round(shares / shares[-1] * size).astype(int)
    return np.diff(ends, prepend=0)


def random_stream(settings: BuildSettings, purpose: str, *indices: int) -> np.random.Generator:
    key = (int.from_bytes(purpose.encode()), *map(int, indices))
    return np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=key))


def join(selections: list[Selection]) -> Selection:
    offsets = np.cumsum([0] + [len(selection.blocks) for selection in selections])
    moved = [s._replace(blocks=s.blocks + offset) for s, offset in zip(selections, offsets, strict=False)]
    return Selection(*map(np.concatenate, zip(*moved, strict=True)))


def _search_all(
    log: Log, clips: Array, plan: Plan, fps: float, executor: Executor
) -> tuple[Array, Counter[str]]:
    starts = np.searchsorted(clips["episode"], range(0, len(log.frames), EPISODES_PER_BATCH))
    batches = list(executor.map(partial(_search, log, plan, fps), np.split(clips, starts[1:])))
    for start, (found, _) in zip(starts, batches, strict=True):
        found["clip"] += start
    return np.concatenate([found for found, _ in batches]), sum((why for _, why in batches), Counter[str]())


def _search(log: Log, plan: Plan, fps: float, clips: Array) -> tuple[Array, Counter[str]]:
    found, rejected = list_candidates(log, clips, plan.catalogue, plan.tiers)
    answerable = found[found["verdict"]["period"] * fps >= FPS]
    kept = distinct(answerable, clips)
    rejected[f"can't be answered at {fps:g} frames a second"] = len(found) - len(answerable)
    rejected["repeats another question"] = len(answerable) - len(kept)
    return kept, rejected


def _choose_strictest(pool: Pool, size: int, enough: int, rng: np.random.Generator) -> Selection:
    """Blocks of five and of one clip length. Where those aren't enough, looser blocks are added."""
    chosen = choose_blocks(pool, size, pool.plan.options, rng)
    for width in range(pool.plan.options, 1, -1):
        if len(chosen.candidates) >= enough:
            break
        unused = ~np.isin(_identities(pool.candidates), _identities(chosen.candidates))
        rest = pool._replace(candidates=pool.candidates[unused], mixes_lengths=True)
        chosen = join([chosen, choose_blocks(rest, enough - len(chosen.candidates), width, rng)])
    return chosen


def _identities(candidates: Array) -> Array:
    return np.asarray(candidates["clip"].astype(np.int64) << 32 | candidates["program"])
