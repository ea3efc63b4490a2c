"""Clips: stretches of one episode, each with the events that bear on it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mariogen.arrays import Ints
from mariogen.errors import InputError
from mariogen.qa.columns import ranges
from mariogen.qa.log import Log
from mariogen.structs import Int32, layout


class Clip:
    episode: Int32
    begin: Int32
    end: Int32  # exclusive
    low: Int32  # the events from `low` to `high` (exclusive) are those in the clip or near its ends
    high: Int32
    margin: Int32  # these two are the domain's, where compiled code can read them
    mark_frames: Int32


CLIP = layout(Clip)
Clips = NDArray[np.void]


def make_clips(log: Log, episode: Ints, begin: Ints, end: Ints) -> Clips:
    clips, margin, mark_frames = np.empty(len(episode), CLIP), log.domain.margin, log.domain.mark_frames
    clips["episode"], clips["begin"], clips["end"] = episode, begin, end
    clips["low"] = log.first_event_from(episode, begin - max(margin, mark_frames), unfinished=True)
    clips["high"] = log.first_event_from(episode, end + margin + 1)
    clips["margin"], clips["mark_frames"] = margin, mark_frames
    return clips


def sample_clips(log: Log, lengths: Sequence[int], stride: int, rng: np.random.Generator) -> Clips:
    """Distinct clips, about one for each `stride` frames of play, by episode and shuffled within it."""
    episode = np.repeat(np.arange(len(log.frames)), -(-log.frames // stride))
    frames = log.frames[episode]
    length = rng.choice(lengths, len(episode))
    # Clips that would stick out are pushed in, so that starts and deaths are seen as often as the rest.
    begin = np.clip(rng.integers(frames) - length // 2, 0, np.maximum(frames - length, 0))
    _, distinct = np.unique(episode << 40 | begin << 16 | length, return_index=True)
    chosen = distinct[length[distinct] <= frames[distinct]]
    chosen = chosen[np.argsort(episode[chosen] + rng.random(len(chosen)))]
    return make_clips(log, episode[chosen], begin[chosen], (begin + length)[chosen])


def clips_of(log: Log, questions: pa.Table) -> Clips:
    rows = np.asarray(pc.index_in(questions["episode"], log.episodes["episode"]).fill_null(-1))
    begin, end = np.asarray(questions["begin"]), np.asarray(questions["end"])
    outside = (rows < 0) | (begin < 0) | (begin >= end) | (end > log.frames[rows])
    if outside.any():
        raise InputError(
            f"question {questions['id'][outside.argmax()]}: its clip is not in the recorded play"
        )
    return make_clips(log, rows, begin, end)


def events_inside(log: Log, clips: Clips) -> tuple[Ints, Ints]:
    """Every pair of a clip's index and the index of an event that a viewer sees in it."""
    clip, event = ranges(clips["low"], clips["high"])
    seen = (clips["begin"][clip] <= log.events["end"][event]) & log.events["visible"][event]
    seen &= log.events["frame"][event] < clips["end"][clip]
    return clip[seen], event[seen]
