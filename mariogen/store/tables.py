"""Recordings as Parquet tables, and back."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Ints
from mariogen.records import CHANGE, EVENT, FRAME, ROWS, SPRITE, Events, Recording, Scenes
from mariogen.vocabulary import KIND_OF, Action, Form, Kind, Means, Place, Stage, Target, Word

EVENT_WORDS: dict[str, type[Word]] = {
    "action": Action,
    "target": Target,
    "means": Means,
    "place": Place,
    "form": Form,
}
IMPORTED_RULES = 0  # the `rules` of an episode that another game played
SCENE_PARTS = {"tiles": np.dtype(np.uint8), "frames": FRAME, "sprites": SPRITE, "changes": CHANGE}


class Episode(NamedTuple):
    number: int
    seed: int
    rules: int
    level: str
    player: str
    split: str
    recording: Recording

    @property
    def frames(self) -> int:
        return len(self.recording.scenes.frames)


def shard_tables(episodes: Sequence[Episode]) -> dict[str, pa.Table]:
    numbers, recordings = [each.number for each in episodes], [each.recording for each in episodes]
    events = events_table(
        numbers, [each.scenes.stage for each in recordings], [each.events for each in recordings]
    )
    return {"scenes": _scenes(episodes), "events": events, "episodes": _episodes(episodes)}


def play_digest(scenes: Scenes) -> str:
    """A name for footage, which no other footage has."""
    digest = hashlib.sha256(scenes.stage.token.encode())
    for part in SCENE_PARTS:
        digest.update(getattr(scenes, part).tobytes())
    return "v" + digest.hexdigest()[:16]


def events_by_episode(episodes: pa.Table, events: pa.Table) -> list[Events]:
    """The EVENT records of each episode of one shard."""
    return np.split(read_events(events), np.searchsorted(events["episode"], episodes["episode"])[1:])


def is_imported(episodes: pa.Table) -> bool:
    """Of one shard, which never mixes imported play with other play."""
    return bool(episodes["rules"][0].as_py() == IMPORTED_RULES)


def read_scenes(table: pa.Table, stage: Stage, row: int = 0) -> Scenes:
    tiles, *rest = (np.frombuffer(table[part][row].as_buffer(), dtype) for part, dtype in SCENE_PARTS.items())
    return Scenes(stage, tiles.reshape(ROWS, -1), *rest)


def read_events(table: pa.Table) -> Events:
    events = np.zeros(len(table), EVENT)
    for name, words in EVENT_WORDS.items():
        events[name] = numbers_of(table[name], words)
    for name in ("frame", "object", "visible", "trace"):
        events[name] = table[name]
    for name in ("cause", "x", "y"):
        events[name] = table[name].fill_null(-1)
    return events


def numbers_of(tokens: pa.ChunkedArray, words: type[Word]) -> Ints:
    return np.asarray(pc.add(pc.index_in(tokens, pa.array(words.tokens())), 1).fill_null(0))


def _tokens_of(numbers: Ints, words: type[Word]) -> pa.Array:
    return pa.array([None, *words.tokens()]).take(numbers)


def _episodes(episodes: Sequence[Episode]) -> pa.Table:
    return pa.Table.from_pylist(
        [
            {
                "episode": episode.number,
                "frames": episode.frames,
                "seed": episode.seed,
                "rules": episode.rules,
                "stage": episode.recording.scenes.stage.token,
                "level": episode.level,
                "player": episode.player,
                "outcome": episode.recording.outcome.token,
                "split": episode.split,
                "play": play_digest(episode.recording.scenes),
            }
            for episode in episodes
        ]
    )


def events_table(numbers: Sequence[int], stages: Sequence[Stage], by_episode: Sequence[Events]) -> pa.Table:
    events, counts = np.concatenate(by_episode, dtype=EVENT), list(map(len, by_episode))
    kinds = np.array([KIND_OF.get(target, Kind.NONE) for target in Target])
    return pa.table(
        {
            "episode": np.repeat(numbers, counts),
            "event": np.concatenate([np.arange(count, dtype=np.int32) for count in counts]),
            "frame": events["frame"],
            **{name: _tokens_of(events[name], words) for name, words in EVENT_WORDS.items()},
            "kind": _tokens_of(kinds[events["target"]], Kind),
            "stage": _tokens_of(np.repeat(stages, counts), Stage),
            "object": events["object"],
            "cause": pa.array(events["cause"], mask=events["cause"] < 0),
            **{name: events[name] for name in ("x", "y", "visible", "trace")},
        }
    )


def _scenes(episodes: Sequence[Episode]) -> pa.Table:
    parts = {
        part: [getattr(episode.recording.scenes, part).tobytes() for episode in episodes]
        for part in SCENE_PARTS
    }
    return pa.table({"episode": [episode.number for episode in episodes], **parts})
