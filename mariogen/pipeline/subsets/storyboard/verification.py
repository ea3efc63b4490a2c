"""What must hold of stored storyboards."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np
import pyarrow as pa

from mariogen.pipeline.subsets.storyboard.shots import KEYFRAMES, Shot, program_of, shots_of
from mariogen.pipeline.subsets.storyboard.synopses import Synopses
from mariogen.qa.audit.verification import name_faults, storage_checks
from mariogen.qa.clips import clips_of
from mariogen.qa.log import Log
from mariogen.qa.ordering import order_text
from mariogen.qa.text.wording import Wording
from mariogen.schema.question import Question, Questions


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
