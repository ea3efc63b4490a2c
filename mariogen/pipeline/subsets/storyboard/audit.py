"""How far storyboards can be ordered without their synopses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pyarrow as pa

from mariogen.arrays import Ints
from mariogen.pipeline.subsets.storyboard.keyframes import CLUES, SceneryOf, Tally, Views, views_of
from mariogen.pipeline.subsets.storyboard.shots import shots_of
from mariogen.qa.audit.findings import Finding
from mariogen.qa.audit.intervals import Estimate, Resampler
from mariogen.qa.clips import clips_of
from mariogen.qa.log import Log
from mariogen.qa.ordering import kendall_tau, parse_order
from mariogen.records import WIDTH
from mariogen.schema.question import Question, Questions

WIDEST_DEVIATION = 64  # of 100 tau, for a random order of three keyframes
# The backdrop can't be balanced exactly, since the screen only scrolls one way.
MOST_FROM_PICTURES = 20  # of 100 tau
HEADING, FROM_PICTURES = "100 × τ, ", "from the pictures' "

Orderer = Callable[[Question], list[int]]


@dataclass(frozen=True)
class OrderFinding(Finding):
    """Its figures are 100 times Kendall's tau, for which chance is 0."""

    @property
    def deviation(self) -> float:
        return WIDEST_DEVIATION

    @property
    def leaks(self) -> list[str]:
        return [
            name
            for name in super().leaks
            if FROM_PICTURES not in name or self.blind[name].mean > MOST_FROM_PICTURES
        ]


def audit_storyboards(log: Log, scenery_of: SceneryOf, storyboards: pa.Table) -> list[Finding]:
    boards, views = list(Questions(storyboards)), _views(log, scenery_of, storyboards)
    training, test = ([board for board in boards if board.split == split] for split in ("train", "test"))
    if not test:
        return []
    taus = _taus(_blind_orderers(training), test)
    if seen := [board for board in test if board.id in views]:
        taus |= _taus(_picture_orderers(training, views), seen)
    return [
        OrderFinding(test[0].subset, "all", len(test), len({board.episode for board in test}), 0.0, taus, {})
    ]


def _taus(orderers: dict[str, Orderer], boards: Sequence[Question]) -> dict[str, Estimate]:
    sample = Resampler(np.array([board.episode for board in boards]))
    return {
        HEADING + name: sample.estimate(
            np.array([kendall_tau(orderer(board), parse_order(board.value)) for board in boards])
        )
        for name, orderer in orderers.items()
    }


def _views(log: Log, scenery_of: SceneryOf, storyboards: pa.Table) -> dict[str, Views]:
    """By id, what a storyboard's keyframes show, as they are shuffled. One without scenery is left out."""

    @cache
    def by_event(episode: int) -> dict[int, Views]:
        if (scenery := scenery_of(episode)) is None:
            return {}
        shots = shots_of(log, episode)
        return dict(zip((shot.number for shot in shots), views_of(shots, scenery), strict=True))

    views = {}
    for board, episode in zip(
        Questions(storyboards), clips_of(log, storyboards)["episode"].tolist(), strict=True
    ):
        if set(board.evidence) <= by_event(episode).keys():
            in_order = np.array([by_event(episode)[number] for number in board.evidence])
            views[board.id] = in_order[np.argsort(parse_order(board.value))]
    return views


def _picture_orderers(training: list[Question], views: dict[str, Views]) -> dict[str, Orderer]:
    """They are told by the log and the scenes what a perfect reader would make of the pixels."""
    leads: dict[str, Callable[[Views], Ints]] = {"overlap": _overlap_leads}
    for name, clues in CLUES.items():
        tally = Tally([clues])
        for board in training:
            if board.id in views:
                tally.add(views[board.id][parse_order(board.value)])
        leads[name] = tally.leads
    return {FROM_PICTURES + name: partial(_by_leads, lead, views) for name, lead in leads.items()}


def _overlap_leads(views: Views) -> Ints:
    """Of two screens that overlap, the left one came first."""
    scrolled = views["camera"] - views["camera"][:, None]
    return np.asarray(np.sign(scrolled) * (abs(scrolled) < WIDTH))


def _by_leads(leads: Callable[[Views], Ints], views: dict[str, Views], board: Question) -> list[int]:
    return list(np.argsort(-leads(views[board.id]).sum(1), kind="stable").tolist())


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
