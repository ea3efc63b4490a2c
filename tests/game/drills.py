"""Tiny levels, scripted keys, and plain views of what came of them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mariogen.arrays import Ints
from mariogen.game import PLAYERS, Level, generate_level, parse_level, play, replay
from mariogen.records import Look, Recording, Sprites
from mariogen.vocabulary import Action, Form, Means, Place, Target

COLUMNS = 60
FLOOR = 216  # the screen's y of the ground in a tiny level


class Event(NamedTuple):
    frame: int
    action: str
    target: str
    means: str
    place: str
    form: str
    visible: bool
    object: int
    cause: int
    x: int
    y: int
    trace: int


def tiny(*rows: str, ground: str = "") -> Level:
    """These rows, over two of ground. A space is sky, and the ground goes on to the right."""
    lines = ["-"] * (14 - len(rows)) + [row or "-" for row in rows] + [ground.ljust(COLUMNS, "X")] * 2
    return parse_level("\n".join(lines).replace(" ", "-"), "tiny")


def drill(level: Level, *script: tuple[int, int], form: Form = Form.SMALL) -> Recording:
    """Each part of the script is the keys to hold, and for how many frames."""
    return replay(level, 0, [keys for keys, frames in script for _ in range(frames)], form)


def events(recording: Recording, action: str | None = None) -> list[Event]:
    worded = [
        Event(
            frame,
            Action(act).token,
            Target(to).token,
            Means(by).token,
            Place(on).token,
            Form(form).token,
            *rest,
        )
        for frame, act, to, by, on, form, *rest in recording.events.tolist()
    ]
    return [event for event in worded if action in (None, event.action)]


def story(recording: Recording) -> list[str]:
    """Such as ["jump", "kill goomba stomp"]."""
    return [f"{e.action} {e.target} {e.means}".replace(" none", "") for e in events(recording)]


def frame_numbers(recording: Recording) -> Ints:
    """The frame of each sprite."""
    counts = recording.scenes.frames["sprites"]
    return np.repeat(np.arange(len(counts)), counts)


def track(recording: Recording, number: int) -> Sprites:
    """An object's sprites, frame after frame."""
    return recording.scenes.sprites[recording.scenes.sprites["object"] == number]


def sprites_like(recording: Recording, look: Look) -> Sprites:
    return recording.scenes.sprites[recording.scenes.sprites["look"] == look]


def as_bytes(recording: Recording) -> list[bytes]:
    arrays = recording.events, *recording.scenes[1:]
    return [bytes([recording.outcome, recording.scenes.stage]), *(array.tobytes() for array in arrays)]


@cache
def episode(seed: int) -> Recording:
    return play(generate_level(seed), PLAYERS[seed % len(PLAYERS)], seed)
