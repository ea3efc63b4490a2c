"""Building PAIRS: fork many clips, choose among the pairs, and store the twins that are used."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import groupby
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen import game, platformer
from mariogen.arrays import Bools, Ints
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.pipeline.logs import dwells_of, log_of
from mariogen.pipeline.recorded.archive import played_level
from mariogen.pipeline.simulation import Simulation
from mariogen.pipeline.subsets.base import Made, ProgramSubset
from mariogen.pipeline.subsets.pairs.twins import (
    LEAD_IN,
    LEAD_OUT,
    Fork,
    PairKind,
    choose_pairs,
    differing_questions,
    try_forks,
)
from mariogen.progress import say, working
from mariogen.qa.audit.verification import name_faults, pair_checks, program_checks
from mariogen.qa.clips import Clips, make_clips, sample_clips
from mariogen.qa.columns import with_columns
from mariogen.qa.log import Log
from mariogen.qa.programs.run import Execution
from mariogen.qa.programs.search import CANDIDATE, Candidates
from mariogen.qa.programs.tree import Program, Tier
from mariogen.qa.sampling.balance import Chosen, draw_options
from mariogen.qa.sampling.draft import NOT_CHOSEN, Draft, is_usable, random_stream
from mariogen.qa.table import digests, question_table
from mariogen.qa.text.wording import Wording
from mariogen.records import Dwells, Events
from mariogen.schema.question import SCHEMA
from mariogen.store.manifest import DEFAULT_SET, FIRST_RECORDED, FIRST_TWIN
from mariogen.store.tables import Episode, events_table, shard_tables
from mariogen.vocabulary import Stage

STRIDE = 20  # frames of play for each clip that is forked
EPISODES_PER_BATCH = 64
TWINS_PER_SHARD = 1024


class PairsSubset(ProgramSubset):
    per_hour, tiers = 1800, (Tier.NT, Tier.HT)

    def subjects(self) -> list[Program]:
        about_enemies = platformer.KILL, *platformer.KILLS_BY_MEANS, platformer.ENEMY_APPEARS
        return [
            *self.asking("target", (*about_enemies, platformer.HURT, platformer.DIE)),
            *self.asking("count", (*about_enemies, *self.domain.specific)),
        ]

    def build(self, data: Dataset, log: Log, wording: Wording, executor: Executor) -> Made:
        builder = PairBuilder(self, data, log)
        ours = re.compile(rf"twins/\w+/{data.set}-\d+\.parquet")
        table, twins = builder.build(wording)
        return Made(table, builder.rejected, twins, list(filter(ours.fullmatch, data.folder.names("twins/"))))

    def faults(self, log: Log, questions: pa.Table, wording: Wording) -> Iterator[str]:
        # A twin may not need the relation that its parent needs.
        checks = program_checks(log, questions, list(Tier), wording) | pair_checks(questions)
        return name_faults("question", questions["id"], checks)


class PairBuilder:
    def __init__(self, subset: PairsSubset, data: Dataset, log: Log) -> None:
        self.subset, self.catalogue, self.settings = subset, subset.catalogue, subset.settings
        self.data, self.log = data, log
        self.simulation = Simulation.of(data.folder)
        self.forkable = _forkable(log)
        self.parents = log.episodes.to_pylist()
        self.rejected = Counter[str]()

    def build(self, wording: Wording) -> tuple[pa.Table, dict[str, pa.Table]]:
        """The questions, and the twins' tables by file name."""
        forks, candidates = self._search()
        kinds, episodes = (
            np.array([getattr(fork, name) for fork in forks], int) for name in ("kind", "episode")
        )
        size = max(self.subset.size(self.log.hours) // 2, 1)
        rng = random_stream(self.settings, self.subset.name)
        chosen = choose_pairs(self.catalogue, candidates, kinds, self.log.splits[episodes], size, rng)
        self.rejected[NOT_CHOSEN] = len(candidates) - len(chosen)
        if not len(chosen):
            return SCHEMA.empty_table(), {}
        chosen = chosen[np.argsort(chosen["clip"])]
        forks = [forks[index] for index in chosen["clip"]]
        shards = self._record(forks)
        files = {
            f"twins/{name}/{self.data.set}-{number:05}.parquet": table
            for number, shard in enumerate(shards)
            for name, table in shard.items()
        }
        return self._questions(forks, chosen["program"], shards, wording, rng), files

    def _search(self) -> tuple[list[Fork], Candidates]:
        """Forks, and candidates whose `clip` is an index into them."""
        log = self.log
        clips = sample_clips(
            log, self.subset.lengths, STRIDE, random_stream(self.settings, f"{self.subset.name} clips")
        )
        inside = (clips["begin"] >= LEAD_IN) & (clips["end"] + LEAD_OUT <= log.frames[clips["episode"]])
        inside &= self.forkable[clips["episode"]]
        clips = clips[inside & is_usable(log, clips, self.settings.hold_outs)]
        bounds = np.searchsorted(clips["episode"], range(len(self.parents) + 1))
        random = Random(int(random_stream(self.settings, f"{self.subset.name} changes").integers(1 << 62)))
        forks: list[Fork] = []
        found = [np.empty(0, CANDIDATE)]
        with working("Forking play", len(self.parents)) as advance:
            for first in range(0, len(self.parents), EPISODES_PER_BATCH):
                rows = range(len(self.parents))[first : first + EPISODES_PER_BATCH]
                twins = [
                    twin
                    for row in rows
                    if self.forkable[row]
                    for twin in try_forks(*self._forker(row), clips[bounds[row] : bounds[row + 1]], random)
                ]
                if twins:
                    found.append(self._candidates(twins))
                    found[-1]["clip"] += len(forks)
                    forks += [fork for fork, *_ in twins]
                advance(len(rows))
        return forks, np.concatenate(found)

    def _forker(self, row: int) -> tuple[game.Forker, Events]:
        number, seed = self.parents[row]["episode"], self.parents[row]["seed"]
        events, scenes, _ = self.data.recording(number)
        played = number >= FIRST_RECORDED
        level = (
            played_level(self.data.folder, self.parents[row])
            if played
            else self.simulation.level(number, seed)
        )
        return game.Forker(level, seed, scenes.frames["keys"]), events

    def _candidates(self, twins: list[tuple[Fork, Events, Dwells]]) -> Candidates:
        forks, events, dwells = zip(*twins, strict=True)
        rows, begins, ends, kinds = np.array([fork[:4] for fork in forks]).T
        numbers = np.arange(len(twins))
        episodes = self.log.episodes.select(["stage", "split"]).take(rows).append_column("episode", [numbers])
        stages = list(map(Stage.of, episodes["stage"].to_pylist()))
        twin_log = log_of([episodes], [events_table(numbers.tolist(), stages, events)], dwells)
        clips = make_clips(self.log, rows, begins, ends)
        twin_clips = _twin_clips(twin_log, numbers, ends - begins)
        found, rejected = differing_questions(
            self.catalogue, self.log, clips, twin_log, twin_clips, kinds, self.settings.fps
        )
        self.rejected += rejected
        return np.asarray(found[is_usable(twin_log, twin_clips, self.settings.hold_outs)[found["clip"]]])

    def _record(self, forks: list[Fork]) -> list[dict[str, pa.Table]]:
        """Play the chosen forks again, and this time keep their scenes."""
        set_name, shards = self.data.set, []
        base = FIRST_TWIN * (1 if set_name == DEFAULT_SET else 2 + zlib.crc32(set_name.encode()) % 10**6)
        for first in range(0, len(forks), TWINS_PER_SHARD):
            batch, twins = forks[first : first + TWINS_PER_SHARD], list[Episode]()
            for row, siblings in groupby(batch, lambda fork: fork.episode):
                (forker, _), parent = self._forker(row), self.parents[row]
                inherited = [parent[name] for name in ("seed", "rules", "level", "player", "split")]
                for fork in siblings:
                    recording = fork.play(forker.at(fork.begin - LEAD_IN))
                    twins.append(Episode._make([base + first + len(twins), *inherited, recording]))
            parents = np.array([self.parents[fork.episode]["episode"] for fork in batch])
            tables = shard_tables(twins)
            for name in ("episodes", "events"):
                twin_rows = np.asarray(tables[name]["episode"]) - base - first
                tables[name] = tables[name].append_column("parent", [parents[twin_rows]])
            starts = [fork.begin - LEAD_IN for fork in batch]
            tables["episodes"] = tables["episodes"].append_column("parent_frame", [starts])
            shards.append(tables)
        return shards

    def _questions(
        self,
        forks: list[Fork],
        programs: Ints,
        shards: list[dict[str, pa.Table]],
        wording: Wording,
        rng: np.random.Generator,
    ) -> pa.Table:
        log = log_of(
            [self.log.episodes, *(shard["episodes"] for shard in shards)],
            [self.data.events(), *(shard["events"] for shard in shards)],
            [self.log.dwells, *map(dwells_of, shards)],
        )
        rows, begins, ends, kinds = np.array([fork[:4] for fork in forks]).T
        twin_clips = _twin_clips(log, len(self.parents) + np.arange(len(forks)), ends - begins)
        clips = np.column_stack([make_clips(log, rows, begins, ends), twin_clips])
        clips = rng.permuted(clips, axis=1).ravel()  # either may come first
        candidates, pair = np.zeros(len(clips), CANDIDATE), np.arange(len(clips)) // 2
        candidates["clip"], candidates["program"] = np.arange(len(clips)), programs[pair]
        values = Execution(log, clips, *self.catalogue.programs(programs[pair])).results["value"]
        options = draw_options(log, self.catalogue, candidates[::2], values.reshape(-1, 2), rng)
        chosen = Chosen(candidates, pair, options[pair])
        table = question_table(
            Draft(self.subset.name, log, self.catalogue, clips, chosen, self.rejected), wording
        )
        ids = table["id"].combine_chunks()
        names = digests("p", ids[0::2], ids[1::2]).take(pair)
        # A parent's clip and program may be a question of NT or HT too, so these ids include their pair.
        columns = {
            "id": digests("q", ids, names),
            "pair": names,
            "pair_kind": pc.take([kind.name.lower() for kind in PairKind], kinds[pair]),
        }
        return with_columns(table, columns)


def _forkable(log: Log) -> Bools:
    """For each episode, whether these rules can play it again."""
    ours = np.asarray(log.episodes["rules"]) == game.RULES
    why = "PAIRS plays episodes again with a change, which takes the game that made them"
    if not ours.any():
        raise InputError(f"{why}, and these are imported or from another version. Simulate or play some.")
    if not ours.all():
        say(f"{why}, so it leaves out {np.sum(~ours):,} that are imported or from another version.")
    return np.asarray(ours)


def _twin_clips(log: Log, rows: Ints, lengths: Ints) -> Clips:
    return make_clips(log, rows, np.full(len(rows), LEAD_IN), LEAD_IN + lengths)
