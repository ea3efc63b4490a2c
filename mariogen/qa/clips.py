"""Clips: stretches of one episode, each with the events that bear on it."""

from collections.abc import Sequence

import numpy as np

from mariogen.qa.log import Log
from mariogen.records import MARK_FRAMES, Array

MARGIN = 6  # frames within which a viewer can't be sure of order
LEAD_IN = MARK_FRAMES  # an event this long before a clip may still show in it

# The events from `low` to `high` (exclusive) are those in the clip or near its ends.
CLIP = np.dtype([(name, "<i4") for name in ("episode", "begin", "end", "low", "high")])


def make_clips(log: Log, episode: Array, begin: Array, end: Array) -> Array:
    clips = np.empty(len(episode), CLIP)
    clips["episode"], clips["begin"], clips["end"] = episode, begin, end
    clips["low"] = log.first_event_from(episode, begin - LEAD_IN)
    clips["high"] = log.first_event_from(episode, end + MARGIN + 1)
    return clips


def sample_clips(log: Log, lengths: Sequence[int], stride: int, rng: np.random.Generator) -> Array:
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


def events_near(clips: Array) -> tuple[Array, Array]:
    """Every pair of a clip's index and the index of an event in or near it."""
    counts = clips["high"] - clips["low"]
    clip = np.repeat(np.arange(len(clips)), counts)
    return clip, np.arange(len(clip)) - np.repeat(np.cumsum(counts) - counts - clips["low"], counts)


def events_inside(log: Log, clips: Array) -> tuple[Array, Array]:
    """Every pair of a clip's index and the index of an event that a viewer sees in it."""
    clip, event = events_near(clips)
    frame = log.events["frame"][event]
    seen = (clips["begin"][clip] <= frame) & (frame < clips["end"][clip]) & log.events["visible"][event]
    return clip[seen], event[seen]
