"""Blocks whose options must suit each of their questions.

A *distractor* is a wrong option that really happens in the question's clip. A *barred* value is one that
would be partly right, such as a further cause of the same effect, and may not be a wrong option at all.
"""

from typing import NamedTuple

import numpy as np

from mariogen.arrays import Bools, Ints
from mariogen.compiling import compiled, entry_point

UNASSIGNED = -1
NO_VALUE = -1


class Needs(NamedTuple):
    """What each candidate needs of its block."""

    answers: Ints
    barred: Ints  # [candidates, any], padded with NO_VALUE
    clips: Ints  # each one's row in `happening`
    happening: Bools  # [clips, values]: those that would be distractors


@entry_point
def assign(needs: Needs, cell_starts: Ints, widths: Ints, depths: Ints) -> None:
    """Gather blocks within each cell. A candidate's depth becomes its block's number in the cell."""
    welcome = np.empty(needs.happening.shape[1], np.bool_)
    for cell in range(len(cell_starts) - 1):
        first, last, depth = cell_starts[cell], cell_starts[cell + 1], 0
        members = np.empty(widths[first], np.int64)
        for founder in range(first, last):
            if depths[founder] == UNASSIGNED and _has_any_distractor(needs, founder):
                members[0] = founder
                if _gather(needs, depths, first, last, members, welcome):
                    for member in members:
                        depths[member] = depth
                    depth += 1


@compiled
def _gather(needs: Needs, depths: Ints, first: int, last: int, members: Ints, welcome: Bools) -> bool:
    """Fill a block. Each newcomer is the distractor of the member before it, if that one still lacks one."""
    answers = needs.answers
    for place in range(1, len(members)):
        asked_for = not _has_distractor_among(needs, members[place - 1], members[:place])
        _mark_welcome(needs, members[:place], asked_for, welcome)
        # The last to come must find its own distractor there. So must one who comes unasked.
        needs_one_now = place == len(members) - 1 or not asked_for
        members[place], row = UNASSIGNED, members[0]
        for _ in range(last - first):
            row = row + 1 if row + 1 < last else first
            free = welcome[answers[row]] and depths[row] == UNASSIGNED
            if free and _fits(needs, row, members[:place], needs_one_now):
                members[place] = row
                break
        if members[place] == UNASSIGNED:
            return False
    return True


@compiled
def _mark_welcome(needs: Needs, members: Ints, asked_for: bool, welcome: Bools) -> None:
    """The answers that the next member may have."""
    for value in range(len(welcome)):
        welcome[value] = not asked_for or needs.happening[needs.clips[members[-1]], value]
    for member in members:
        welcome[needs.answers[member]] = False
        for k in range(needs.barred.shape[1]):
            if needs.barred[member, k] != NO_VALUE:
                welcome[needs.barred[member, k]] = False


@compiled
def _fits(needs: Needs, row: int, members: Ints, needs_one_now: bool) -> bool:
    for member in members:
        if _bars(needs, row, needs.answers[member]):
            return False
    return _has_distractor_among(needs, row, members) if needs_one_now else _has_any_distractor(needs, row)


@compiled
def _has_distractor_among(needs: Needs, row: int, members: Ints) -> bool:
    for member in members:
        if _is_distractor(needs, row, needs.answers[member]):
            return True
    return False


@compiled
def _has_any_distractor(needs: Needs, row: int) -> bool:
    for value in range(needs.happening.shape[1]):
        if _is_distractor(needs, row, value):
            return True
    return False


@compiled
def _is_distractor(needs: Needs, row: int, value: int) -> bool:
    happens = needs.happening[needs.clips[row], value]
    return bool(happens and value != needs.answers[row] and not _bars(needs, row, value))


@compiled
def _bars(needs: Needs, row: int, value: int) -> bool:
    for k in range(needs.barred.shape[1]):
        if needs.barred[row, k] == value:
            return True
    return False
