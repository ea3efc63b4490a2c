"""What must hold of stored storyboards, and how far they can be ordered without looking."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

import numpy as np
import pyarrow as pa

from mariogen.qa.audit import Finding
from mariogen.qa.checks import name_faults, storage_checks
from mariogen.qa.intervals import Resampler
from mariogen.qa.log import Log
from mariogen.qa.ordering import kendall_tau, order_text, parse_order
from mariogen.qa.question import Question, Questions
from mariogen.qa.rerun import clips_of
from mariogen.qa.storyboards import KEYFRAMES, SUBSET, Shot, program_of, shots_of
from mariogen.qa.synopses import Synopses
from mariogen.qa.wording import Wording

WIDEST_DEVIATION = 64  # of 100 tau, for a random order of three keyframes

Orderer = Callable[[Question], list[int]]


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


@dataclass(frozen=True)
class OrderFinding(Finding):
    """Its figures are 100 times Kendall's tau, for which chance is 0."""

    @property
    def deviation(self) -> float:
        return WIDEST_DEVIATION


def audit_storyboards(storyboards: pa.Table) -> list[Finding]:
    boards = list(Questions(storyboards))
    training, test = ([board for board in boards if board.split == split] for split in ("train", "test"))
    if not test:
        return []
    sample = Resampler(np.array([board.episode for board in test]))
    blind = {
        f"100 × τ, {name}": sample.estimate(
            np.array([kendall_tau(orderer(board), parse_order(board.value)) for board in test])
        )
        for name, orderer in _blind_orderers(training).items()
    }
    return [OrderFinding(SUBSET, "all", len(test), sample.episodes, 0.0, blind, {})]


def _blind_orderers(training: list[Question]) -> dict[str, Orderer]:
    return {
        "as given": _as_given,
        "reversed": lambda board: _as_given(board)[::-1],
        "commonest order for its length": _commonest(training, lambda board: ""),
        "commonest order for its opening": _commonest(training, lambda board: board.question[:20]),
        "by each place's mean rank": partial(_by_mean_rank, _summed_ranks(training)),
    }


def _as_given(board: Question) -> list[int]:
    return list(range(len(board.evidence)))


def _commonest(training: list[Question], cue: Callable[[Question], str]) -> Orderer:
    """The order that training storyboards of the same length and cue have most often."""
    seen = defaultdict[tuple[int, str], Counter[str]](Counter)
    for board in training:
        seen[len(board.evidence), cue(board)][board.value] += 1
    best = {key: parse_order(orders.most_common(1)[0][0]) for key, orders in seen.items()}
    return lambda board: best.get((len(board.evidence), cue(board)), _as_given(board))


def _summed_ranks(training: list[Question]) -> Counter[tuple[int, int]]:
    """By a storyboard's length and a keyframe's place in it."""
    sums = Counter[tuple[int, int]]()
    for board in training:
        for rank, place in enumerate(parse_order(board.value)):
            sums[len(board.evidence), place] += rank
    return sums


def _by_mean_rank(sums: Counter[tuple[int, int]], board: Question) -> list[int]:
    return sorted(_as_given(board), key=lambda place: sums[len(board.evidence), place])
