"""How many frames it takes to answer a question.

The frames that a question needs depend on its answer: a high count needs more than a low one. So frames are
given, and questions are left out, by whole blocks. Otherwise the number of frames would be a clue, and the
answers that are easy to see would be left in the majority.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Floats, Ints
from mariogen.errors import InputError
from mariogen.progress import say
from mariogen.qa.columns import codes_of
from mariogen.schema import FPS


def blocks_of(questions: pa.Table) -> Ints:
    """A number for each question, shared by those that balance each other: a block, or a pair."""
    options = pc.binary_join(questions["option_values"], " ")
    shared = (questions[name].cast(pa.string()) for name in ("subset", "split", "program", "wording"))
    block = pc.binary_join_element_wise(*shared, options, " ")
    alone = pc.equal(options, "")  # as a storyboard is
    return codes_of(pc.coalesce(questions["pair"], pc.if_else(alone, questions["id"], block)))[0]


def fps_needed(questions: pa.Table) -> Floats:
    """For each question, the highest `min_fps` in its block."""
    return _highest_in_block(questions, np.asarray(questions["min_fps"]))


def frames_needed(questions: pa.Table) -> Ints:
    """For each question, the evenly spaced frames that sample its clip as closely as its block needs."""
    lengths = np.asarray(questions["end"]) - np.asarray(questions["begin"])
    periods = np.round(FPS / fps_needed(questions)).astype(int)
    # A storyboard is shown as its keyframes, whatever number is asked for.
    return np.where(questions["keyframes"].is_valid(), 0, -(-lengths // periods))


def within_reach(questions: pa.Table, *, fps: float | None = None, frames: int | None = None) -> pa.Table:
    """The whole blocks that can be answered at this rate and from so many frames. Says how many can't."""
    kept, limits = np.ones(len(questions), bool), []
    if fps is not None:
        kept &= fps_needed(questions) <= fps
        limits.append(f"at {fps:g} frames a second")
    if frames is not None:
        if frames < 1:
            raise InputError(f"A clip needs at least 1 frame, not {frames}.")
        kept &= _highest_in_block(questions, frames_needed(questions)) <= frames
        limits.append(f"from {frames} frames a clip")
    if kept.all():
        return questions
    if not kept.any():
        raise InputError(f"No balanced questions can be answered {' and '.join(limits)}. Allow more frames.")
    reach = " or ".join(limits)
    say(f"Left out {np.sum(~kept):,} of {len(kept):,} questions, which are out of reach {reach}.")
    return questions.filter(kept)


def _highest_in_block(questions: pa.Table, values: Floats | Ints) -> Floats:
    blocks, highest = blocks_of(questions), np.zeros_like(values)
    np.maximum.at(highest, blocks, values)
    return np.asarray(highest[blocks])
