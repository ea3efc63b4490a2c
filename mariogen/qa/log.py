"""The events of many episodes, laid out for questions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.qa.deeds import NO_EVENT, trace_chains
from mariogen.qa.program import BY_MARIO, CHANGES_FORM, LOGGED_ASKS, Change, signature
from mariogen.records import DWELL, Array
from mariogen.vocabulary import FPS, KIND_OF, SPLITS, Action, Form, Kind, Stage, Target

UNMEASURED = (255, 255)  # a DWELL that limits nothing

# `values` is indexed by Ask, from TARGET to ORIGIN, and `roots` by the two causal ones: see `deeds`.
# `number` is the event's number in its episode.
LOGGED = np.dtype(
    [
        ("signature", "<i8"),
        ("frame", "<i4"),
        ("object", "<i4"),
        ("number", "<i4"),
        ("cause", "<i4"),
        ("roots", "<i4", 2),
        ("trace", "<i2"),
        ("dwell", DWELL),
        ("values", "u1", LOGGED_ASKS),
        ("deed", "u1"),
        ("action", "u1"),
        ("form_after", "u1"),
        ("visible", "?"),
    ],
    align=True,
)


@dataclass(frozen=True)
class Log:
    """Within `qa`, an episode is known by its row in `episodes`, and an event by its index in `events`."""

    episodes: pa.Table
    events: Array  # LOGGED, by episode and then by frame
    moments: Array  # each event's episode row and frame, as one number that rises
    reload: Callable[[], "Log"] | None = None  # lets a cluster's worker read it, instead of being sent it

    def __reduce__(self) -> tuple[Any, ...]:
        return (self.reload, ()) if self.reload else (Log, (self.episodes, self.events, self.moments))

    @classmethod
    def of(
        cls, episodes: pa.Table, events: Array, episode_of_event: Array, dwells: Array | None = None
    ) -> Self:
        """Join an episodes table and EVENT records, which come in the order of its rows.

        The events' `dwells` decide which questions are asked and their `min_fps`, but never an answer.
        """
        rows = np.asarray(pc.index_in(episode_of_event, episodes["episode"])).astype(np.int64)
        stages = np.array([Stage.of(token) for token in episodes["stage"].to_pylist()])
        kinds = np.array([KIND_OF.get(target, Kind.NONE) for target in Target])
        action, target, means = (events[name].astype(np.int64) for name in ("action", "target", "means"))

        logged = np.zeros(len(events), LOGGED)
        for name in ("frame", "object", "trace", "action", "visible"):
            logged[name] = events[name]
        logged["dwell"] = UNMEASURED if dwells is None else dwells
        firsts = np.searchsorted(rows, rows)
        logged["number"] = np.arange(len(rows)) - firsts
        logged["cause"] = np.where(events["cause"] < 0, NO_EVENT, firsts + events["cause"])
        logged["form_after"] = _forms_after(events)
        chains, change = trace_chains(events, logged["cause"]), _changes(events["form"], logged["form_after"])
        logged["deed"], logged["roots"] = chains.deeds, chains.roots
        by_mario = ~np.isin(action, (Action.APPEAR, Action.HURT, Action.DIE))
        facts = [target, means, events["place"], events["form"], stages[rows], action * by_mario, change]
        logged["values"] = np.column_stack([*facts, chains.answers])
        flags = CHANGES_FORM * (change > 0) | BY_MARIO * by_mario
        logged["signature"] = signature(action, kinds[target], target, means) | flags
        return cls(episodes, logged, rows << 32 | events["frame"])

    @property
    def frames(self) -> Array:
        return np.asarray(self.episodes["frames"])

    @property
    def splits(self) -> Array:
        """Each episode's split, as an index of SPLITS."""
        return np.asarray(pc.index_in(self.episodes["split"], pa.array(SPLITS)))

    @property
    def hours(self) -> float:
        return float(self.frames.sum()) / FPS / 3600

    def first_event_from(self, episode: Array, frame: Array) -> Array:
        return np.asarray(np.searchsorted(self.moments, (episode.astype(np.int64) << 32) + frame))


def matching(signatures: Array, matcher: Array) -> Array:
    return np.asarray(signatures & matcher["mask"] == matcher["bits"])


def _forms_after(events: Array) -> Array:
    form, eaten = events["form"].astype(int), np.where(events["action"] == Action.EAT, events["target"], 0)
    return np.select(
        [
            events["action"] == Action.HURT,
            eaten == Target.FIRE_FLOWER,
            (eaten == Target.MUSHROOM) & (form == Form.SMALL),
        ],
        [form - 1, Form.FIRE.value, Form.SUPER.value],
        form,
    )


def _changes(before: Array, after: Array) -> Array:
    changes = np.zeros((len(Form), len(Form)), np.uint8)
    for change in list(Change)[1:]:
        changes[tuple(change.forms)] = change
    return np.asarray(changes[before, after])
