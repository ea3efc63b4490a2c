"""Endless fresh questions with their frames, made in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import pyarrow as pa

from mariogen import render
from mariogen.arrays import Pixels
from mariogen.errors import InputError
from mariogen.pipeline.logs import dwells_of, log_of
from mariogen.pipeline.simulation import Simulation
from mariogen.pipeline.subsets import BUNDLED, checked_wording, subset_named
from mariogen.pipeline.subsets.base import BalancedSubset
from mariogen.pipeline.workers import threads
from mariogen.platformer import PLATFORMER
from mariogen.progress import say
from mariogen.qa.sampling.draft import NOT_CHOSEN, TOO_FEW_FRAMES
from mariogen.qa.settings import BuildSettings
from mariogen.qa.table import question_table
from mariogen.qa.text.wording import Wording
from mariogen.records import Scenes
from mariogen.schema import SPLITS
from mariogen.schema.question import Question, Questions
from mariogen.store.tables import Episode, shard_tables

EPISODES_PER_BATCH = 200  # nearly two hours of play, over which answers are balanced


class Sample(NamedTuple):
    item: Question
    frames: Pixels


@dataclass(frozen=True)
class _FreshPlay(Simulation):
    side: str = "train"

    def draw(self, *key: int) -> tuple[int, int]:
        """`simulate` draws no negative seed, so a stream never holds a folder's test footage."""
        seed, turn = super().draw(SPLITS.index(self.side), *key)
        return -1 - seed, turn

    def split(self, number: int) -> str:
        return self.side


@dataclass(frozen=True)
class Stream:
    """Iterating gives samples for ever, and always the same ones."""

    play: Simulation
    settings: BuildSettings
    subsets: tuple[str, ...]
    split: str = "train"
    frames: int | None = None
    half: bool = False
    worker: int = 0
    workers: int = 1

    def __post_init__(self) -> None:
        known = _streamable(self.settings)
        for name in self.subsets or [""]:
            if name not in known:
                raise InputError(f"Can't stream the subset {name!r}. Choose from {', '.join(known)}.")
        if self.split not in SPLITS:
            raise InputError(f"Unknown split {self.split!r}. Choose from {', '.join(SPLITS)}.")
        if not 0 <= self.worker < self.workers:
            raise InputError(f"There is no worker {self.worker} among {self.workers}. They count from 0.")
        if self.frames is not None and self.frames < 1:
            raise InputError(f"A clip needs at least 1 frame, not {self.frames}.")
        render.check_skin(self.settings.hold_outs.skin)
        checked_wording(PLATFORMER, self.settings)

    def __iter__(self) -> Iterator[Sample]:
        for questions, scenes in self.batches():
            for item in questions:
                shown = scenes[item.episode], item.begin, item.end, self.frames
                yield Sample(item, render.draw_evenly(*shown, half=self.half, skin=item.skin))

    def batches(self) -> Iterator[tuple[Questions, dict[int, Scenes]]]:
        """Each batch's shuffled questions, and its scenes by episode. Workers take batches in turn."""
        splits, levels = self.play.level_splits, self.play.level_texts.items()
        ours = {name: text for name, text in levels if splits.get(text, self.split) == self.split}
        simulation = _FreshPlay(self.play.settings, ours, side=self.split)
        for batch in count(self.worker, self.workers):
            numbers = range(batch * EPISODES_PER_BATCH, (batch + 1) * EPISODES_PER_BATCH)
            episodes = [simulation.play(number) for number in numbers]
            table = pa.concat_tables(self._questions(episodes, batch)).sort_by("id")
            if not len(table) and batch == self.worker:  # a later batch is empty only by bad luck
                advice = " Allow more frames." if self.frames else ""
                raise InputError(f"These settings give no question whose answers can be balanced.{advice}")
            yield Questions(table), {episode.number: episode.recording.scenes for episode in episodes}

    def _questions(self, episodes: list[Episode], batch: int) -> Iterable[pa.Table]:
        tables = shard_tables(episodes)
        log = log_of([tables["episodes"]], [tables["events"]], [dwells_of(tables)])
        settings = self.settings.model_copy(update={"seed": self.settings.seed << 32 | batch})
        wording = Wording(PLATFORMER, settings)  # a new one, or its memory of texts would grow without end
        subsets = _streamable(settings)
        with threads(1) as executor:
            drafts = [subsets[name].draft(log, executor, self.frames) for name in self.subsets]
        if self.frames and not batch:
            left_out = sum(draft.rejected[TOO_FEW_FRAMES] for draft in drafts)
            valid = sum(len(draft.chosen.blocks) + draft.rejected[NOT_CHOSEN] for draft in drafts)
            say(
                f"Left out {left_out:,} of the first {left_out + valid:,} possible questions, "
                f"which are out of reach from {self.frames} frames a clip."
            )
        return (question_table(draft, wording) for draft in drafts)


def _streamable(settings: BuildSettings) -> dict[str, BalancedSubset]:
    """The subsets that need no data folder."""
    subsets = (subset_named(name, PLATFORMER, settings) for name in [*BUNDLED, *settings.new_subsets])
    return {subset.name: subset for subset in subsets if isinstance(subset, BalancedSubset)}
