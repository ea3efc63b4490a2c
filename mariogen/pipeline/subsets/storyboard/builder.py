"""Building and verifying storyboards. The columns that describe a question's program are null in them."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import cache
from itertools import combinations
from random import Random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.dataset import Dataset
from mariogen.pipeline.subsets.base import Made, Subset
from mariogen.pipeline.subsets.storyboard.audit import audit_storyboards
from mariogen.pipeline.subsets.storyboard.keyframes import KeyframeChooser, scenery_reader
from mariogen.pipeline.subsets.storyboard.shots import KEYFRAMES, Shot, program_of, shots_of
from mariogen.pipeline.subsets.storyboard.synopses import SECTIONS, STORYBOARD, Synopses
from mariogen.qa.audit.findings import Finding
from mariogen.qa.audit.verification import name_faults, storage_checks
from mariogen.qa.clips import CLIP, Clips, clips_of
from mariogen.qa.log import Log
from mariogen.qa.ordering import order_text
from mariogen.qa.sampling.draft import TEST, random_stream
from mariogen.qa.table import clip_columns, digests, evidence_columns, table_of
from mariogen.qa.text.wording import Wording
from mariogen.schema import FPS
from mariogen.schema.question import SCHEMA, Question, Questions


class StoryboardSubset(Subset):
    per_hour = 800
    # [soon] is in templates that folders store, though no two keyframes are so close.
    sections = tuple((STORYBOARD, title) for title in (*SECTIONS, "soon"))

    def build(self, data: Dataset, log: Log, wording: Wording, executor: Executor) -> Made:
        rng = random_stream(self.settings, self.name)
        random = Random(int(rng.integers(1 << 62)))  # for the words alone
        chooser = KeyframeChooser(log, scenery_reader(data, log), self.settings, rng)
        if not (chosen := chooser.choose(self.size(log.hours))):
            return Made(SCHEMA.empty_table(), chooser.rejected)
        clips, boards = np.array([clip for clip, _ in chosen], CLIP), [shots for _, shots in chosen]
        # Every shuffle is as likely as any other, the true order too, so that none is a better guess.
        shuffles = [rng.permutation(len(shots)).tolist() for shots in boards]
        return Made(self._table(log, clips, boards, shuffles, wording, random), chooser.rejected)

    def faults(self, log: Log, questions: pa.Table, wording: Wording) -> Iterator[str]:
        return storyboard_faults(log, questions, wording)

    def audit(self, data: Dataset, log: Log, questions: pa.Table) -> list[Finding]:
        return audit_storyboards(log, scenery_reader(data, log), questions)

    def proofread(self, wording: Wording) -> None:
        Synopses(wording).check()

    def _table(
        self,
        log: Log,
        clips: Clips,
        boards: list[list[Shot]],
        shuffles: list[list[int]],
        wording: Wording,
        random: Random,
    ) -> pa.Table:
        synopses, in_test = Synopses(wording), (log.splits[clips["episode"]] == TEST).tolist()
        orders = [order_text(np.argsort(shuffle).tolist()) for shuffle in shuffles]
        keyframes = pa.array(
            [[shots[i].keyframe for i in each] for shots, each in zip(boards, shuffles, strict=True)]
        )
        rows, events = np.array([(row, shot.event) for row, shots in enumerate(boards) for shot in shots]).T
        alike = {"subset": self.name, "type": "storyboard", "ask": "order", "answer_index": -1}
        columns = {
            **clip_columns(log, clips, wording),
            **evidence_columns(log, clips, (rows, events), wording),
            **{name: [value] * len(boards) for name, value in alike.items()},
            **{name: [[]] * len(boards) for name in ("options", "option_values", "option_types")},
            "question": [
                synopses.tell([shot.pattern for shot in shots], random, for_test)
                for shots, for_test in zip(boards, in_test, strict=True)
            ],
            "keyframes": keyframes,
            "answer": orders,
            "value": orders,
            "program": pa.array(map(program_of, boards), pa.string()),
            "explanation": [
                f"By the events' times, the keyframes come in the order {order}." for order in orders
            ],
            "min_fps": [FPS / min(shot.trace for shot in shots) for shots in boards],
        }
        frames = pc.binary_join(keyframes.cast(pa.list_(pa.string())), " ")
        return table_of(
            columns | {"id": digests("q", columns["clip"], columns["program"], frames, columns["skin"])}
        )


def storyboard_faults(log: Log, storyboards: pa.Table, wording: Wording) -> Iterator[str]:
    clips, synopses = clips_of(log, storyboards), Synopses(wording)
    shots = cache(lambda episode: {shot.number: shot for shot in shots_of(log, episode)})
    faults = [
        _fault(board, shots(episode), synopses)
        for board, episode in zip(Questions(storyboards), clips["episode"].tolist(), strict=True)
    ]
    checks = {fault: np.array(faults) == fault for fault in dict.fromkeys(faults) if fault}
    yield from name_faults("storyboard", storyboards["id"], checks | storage_checks(log, storyboards, clips))


def _fault(board: Question, shots_by_number: dict[int, Shot], synopses: Synopses) -> str | None:
    """The first thing that is wrong with a storyboard."""
    if not set(board.evidence) <= set(shots_by_number):
        return "its evidence has an event that no keyframe can show"
    shots, keyframes = [shots_by_number[number] for number in sorted(board.evidence)], board.keyframes or []
    if sorted(keyframes) != [shot.keyframe for shot in shots]:
        return "its keyframes aren't those of its events"
    order, patterns = order_text(np.argsort(keyframes).tolist()), [shot.pattern for shot in shots]
    rules = {
        "it has too few or too many keyframes": len(shots) in KEYFRAMES,
        "an event lies outside its clip": all(board.begin <= s.frame < s.keyframe < board.end for s in shots),
        "its keyframes can't be told apart": all(a.differs_from(b) for a, b in combinations(shots, 2)),
        "its answer isn't the order of its keyframes": board.answer == board.value == order,
        "its program isn't what its events give": board.program == program_of(shots),
        "its synopsis doesn't tell its events in order": synopses.clauses(board.question, patterns),
    }
    return next((fault for fault, holds in rules.items() if not holds), None)
