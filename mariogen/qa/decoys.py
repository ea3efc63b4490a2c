"""Blocks in which every question has a decoy: a wrong option that really happens in its clip.

Sets of answers are bits of one number, since there are at most 64.
"""

from typing import Any

import numpy as np

from mariogen.compiling import compiled, entry_point
from mariogen.qa.deeds import NO_EVENT
from mariogen.qa.program import LOGGED_ASKS, VALUES, Ask
from mariogen.records import Array

# `barred` answers are further causes of the same effect: as wrong options, they would be partly right.
SEEKER = np.dtype([("answer", "<i8"), ("decoys", "<i8"), ("barred", "<i8")])
UNSEATED = -1
ANY = -1  # the set of all answers


def seekers_of(events: Array, clips: Array, asks: Array, verdicts: Array) -> Array:
    """A SEEKER for each candidate, given its clip, ask and verdict."""
    seekers = np.zeros(len(clips), SEEKER)
    _fill_seekers(events, clips, np.ascontiguousarray(asks), np.ascontiguousarray(verdicts), seekers)
    return seekers


def barred_answers(events: Array, clips: Array, asks: Array, verdicts: Array) -> Array:
    """bool [questions, VALUES]: the further causes of each effect, none of which may be a wrong option."""
    barred = np.ascontiguousarray(seekers_of(events, clips, asks, verdicts)["barred"])
    return np.unpackbits(barred.view(np.uint8), bitorder="little").reshape(-1, VALUES).astype(bool)


@entry_point
def _fill_seekers(events: Array, clips: Array, asks: Array, verdicts: Array, seekers: Array) -> None:
    for row in range(len(clips)):
        clip, seeker, ask = clips[row], seekers[row], asks[row]
        causal = ask == Ask.CAUSE or ask == Ask.ORIGIN
        seeker.answer = 1 << np.int64(verdicts[row].value)
        for i in range(clip.low, clip.high):
            event = events[i]
            if clip.begin <= event.frame < clip.end and event.visible and ask < LOGGED_ASKS:
                seeker.decoys |= 1 << np.int64(event.deed if causal else event.values[ask])
        cause = events[verdicts[row].selected_first].cause if causal else NO_EVENT
        while cause != NO_EVENT:
            seeker.barred |= 1 << np.int64(events[cause].deed)
            cause = events[cause].cause
        seeker.barred &= ~(seeker.answer | 1)  # 0 is the value of a cause with no name
        seeker.decoys &= ~(seeker.answer | seeker.barred | 1)


@entry_point
def seat(seekers: Array, cell_starts: Array, widths: Array, depths: Array) -> None:
    """Gather blocks within each cell, and give each seeker its block's number in the cell, or UNSEATED."""
    for cell in range(len(cell_starts) - 1):
        first, last, depth = cell_starts[cell], cell_starts[cell + 1], 0
        members = np.empty(widths[first], np.int64)
        for founder in range(first, last):
            if depths[founder] == UNSEATED and seekers[founder].decoys:
                members[0] = founder
                if _gather(seekers, depths, first, last, members):
                    for member in members:
                        depths[member] = depth
                    depth += 1


@compiled
def _gather(seekers: Array, depths: Array, first: int, last: int, members: Array) -> bool:
    """Fill a block. Each newcomer is the decoy of the member before it, if that one still lacks one."""
    options, barred = seekers[members[0]].answer, seekers[members[0]].barred
    for seat in range(1, len(members)):
        before = seekers[members[seat - 1]]
        needed = ANY if before.decoys & options else before.decoys
        members[seat] = UNSEATED
        for step in range(last - first):
            row = first + (members[0] - first + step) % (last - first)
            last_seat = seat == len(members) - 1
            if depths[row] == UNSEATED and _fits(seekers[row], options, barred, needed, last_seat):
                members[seat] = row
                break
        if members[seat] == UNSEATED:
            return False
        options |= seekers[members[seat]].answer
        barred |= seekers[members[seat]].barred
    return True


@compiled
def _fits(seeker: Any, options: int, barred: int, needed: int, last_seat: bool) -> bool:
    if seeker.answer & (options | barred | ~needed) or seeker.barred & options:
        return False
    # The last to come must find its decoy there. So must one who comes unasked, which keeps the block open.
    return bool(seeker.decoys & options if last_seat or needed == ANY else seeker.decoys)
