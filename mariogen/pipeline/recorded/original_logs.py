"""Reading the logs of the original MarioQA recorder. docs/own-play.md gives the reasons for each choice."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from mariogen.errors import InputError, describe, read_text
from mariogen.platformer import PLATFORMER
from mariogen.records import EVENT, HERO, Events
from mariogen.schema import FPS
from mariogen.vocabulary import BLOCKS, ENEMIES, ITEMS, Action, Form, Means, Outcome, Place, Stage, Target

MAX_BYTES = 50_000_000  # an hour of play is about 2 MB
MAX_FRAME = 100 * 3600 * FPS
TIME_LIMIT = 3000  # the frames that the original allows for a level

T = TypeVar("T")

_STAGES = {token: Stage.of(token) for token in Stage.tokens()}
_FORMS = {"tinyform": Form.SMALL, "superform": Form.SUPER, "fireform": Form.FIRE}
_ENDED_FORMS = {f"end{name}": form for name, form in _FORMS.items()}
_MEANS = {token: Means.of(token) for token in Means.tokens()}
_TARGETS = {
    "goomba": Target.GOOMBA,
    "goombawing": Target.PARA_GOOMBA,
    "greenkoopa": Target.GREEN_KOOPA,
    "greenkoopawing": Target.GREEN_PARA_KOOPA,
    "redkoopa": Target.RED_KOOPA,
    "redkoopawing": Target.RED_PARA_KOOPA,
    "spiky": Target.SPIKY,
    "spikywing": Target.PARA_SPIKY,
    "flower": Target.PLANT,
    "bulletbill": Target.BULLET,
    "coin": Target.COIN,
    "mushroom": Target.MUSHROOM,
    "fireflower": Target.FIRE_FLOWER,
    "empty block": Target.BRICK,
    "coin block": Target.COIN_BLOCK,
    "mushroom block": Target.MUSHROOM_BLOCK,
    "fireflower block": Target.FIRE_FLOWER_BLOCK,
    "shell": Target.SHELL,
    "fireball": Target.FIREBALL,
    "falling": Target.PIT,
    "": Target.NONE,
}
_TAKES = {
    Action.KILL: ENEMIES,
    Action.DIE: (*ENEMIES, Target.SHELL, Target.PIT, Target.NONE),
    Action.JUMP: (Target.NONE,),
    Action.HIT: BLOCKS,
    Action.BREAK: (Target.BRICK,),
    Action.APPEAR: (*ENEMIES, Target.MUSHROOM, Target.FIRE_FLOWER),
    Action.SHOOT: (Target.FIREBALL,),
    **dict.fromkeys((Action.THROW, Action.KICK, Action.HOLD), (Target.SHELL,)),
    Action.EAT: ITEMS,
}
_ACTIONS = {action.token: action for action in _TAKES}
_TARGETS_OF = {
    action: {name: target for name, target in _TARGETS.items() if target in takes}
    for action, takes in _TAKES.items()
}
_PLACES = {
    "air": Place.AIR,
    "ground": Place.GROUND,
    "hill": Place.HILL,
    **dict.fromkeys(("stone stair", "wood stair", "hard stair"), Place.STAIRS),
    **dict.fromkeys(("? block", "brick block", "used block"), Place.BLOCK),
    "pipe": Place.PIPE,
    "cannon": Place.CANNON,
    **dict.fromkeys(("cliff", ""), Place.NONE),
}
_NO_EVENTS = ("duck", "debugging")
# Within so many frames, a second row tells of the same event.
_ECHOES = {Action.HOLD: 1, Action.KICK: 0, Action.HURT: 0, Action.DIE: 0}


class LogRow(BaseModel):
    model_config = ConfigDict(frozen=True)

    frame: int = Field(ge=0, le=MAX_FRAME)
    action: str
    target: str = ""
    means: str = ""
    stage: str = Field("", alias="sceneState")
    form: str = Field("", alias="marioState")
    mario_place: str = Field("", alias="marioLocation")
    sprite_place: str = Field("", alias="spriteLocation")

    @field_validator("*", mode="before")
    @classmethod
    def _normalise(cls, value: Any) -> Any:
        word = value.strip().lower() if isinstance(value, str) else value
        return "" if word in (None, "none") else word


class Attempt(NamedTuple):
    """The stretch of a log from one `Scene` row to the next."""

    first_frame: int  # as the log counts
    frames: int
    stage: Stage
    outcome: Outcome
    events: Events
    rows: list[str]  # as JSON

    @property
    def play(self) -> str:
        return _digest(self.frames, self.rows)

    def continues(self, play: str, frames: int) -> bool:
        """Whether a copy of the log that ended so many frames into this attempt gave the episode `play`."""
        return any(_digest(frames, self.rows[:count]) == play for count in range(len(self.rows), 0, -1))


class _Fault(Exception):
    def __init__(self, row: LogRow, cause: str) -> None:
        super().__init__(f"frame {row.frame}: {cause}")


def read_attempts(path: Path) -> list[Attempt]:
    rows = _read_rows(path)
    try:
        _check_order(rows)
        starts = [index for index, row in enumerate(rows) if row.action == "scene"]
        if rows[-1].action != "endgame":  # the recorder was cut off
            rows.append(LogRow(frame=rows[-1].frame, action="endgame"))
        stretches = zip(starts, [*starts[1:], len(rows) - 1], strict=True)
        return [_attempt(rows[start:end], rows[end]) for start, end in stretches if rows[start] != rows[end]]
    except _Fault as fault:
        raise InputError(f"{path}, {fault}.") from None


def _read_rows(path: Path) -> list[LogRow]:
    try:
        content = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} isn't JSON: {error}.") from None
    if not isinstance(content, list) or not all(isinstance(each, dict) for each in content):
        raise InputError(f"{path} isn't a MarioQA log, which is a list of objects.")
    rows = list[LogRow]()
    try:
        rows.extend(map(LogRow.model_validate, content))
    except ValidationError as error:
        raise InputError(f"{path}, row {len(rows) + 1}, {describe(error)}.") from None
    if not (rows := [row for row in rows if row.action not in _NO_EVENTS]):
        raise InputError(f"{path} holds no play.")
    return rows


def _check_order(rows: list[LogRow]) -> None:
    if rows[0].action != "scene":
        raise _Fault(rows[0], "a log begins with a Scene row")
    for previous, row in pairwise(rows):
        if previous.action == "endgame":
            raise _Fault(row, "this row follows ENDGAME")
        if row.frame < previous.frame:
            raise _Fault(row, f"this row follows frame {previous.frame}, but frames never decrease")


def _attempt(rows: list[LogRow], following: LogRow) -> Attempt:
    scene, *rest = rows
    frames = max(following.frame, rows[-1].frame + 1) - scene.frame
    events = np.array(list(_events(rest)), EVENT)
    events["frame"] -= scene.frame
    if Action.DIE in events["action"]:
        outcome = Outcome.DIED
    else:
        outcome = Outcome.FINISHED if following.action == "scene" and frames < TIME_LIMIT else Outcome.STOPPED
    stage = _word(scene, "stage", scene.target or scene.stage, _STAGES)
    return Attempt(scene.frame, frames, stage, outcome, events, [row.model_dump_json() for row in rows])


def _digest(frames: int, rows: list[str]) -> str:
    return "v" + hashlib.sha256("".join([str(frames), *rows]).encode()).hexdigest()[:16]


def _events(rows: list[LogRow]) -> Iterator[tuple[int, ...]]:
    growths = {row.frame for row in rows if (row.action, row.target) == ("eat", "fireflower")}
    deaths = {row.frame for row in rows if row.action == "die"}
    latest: dict[Action, int] = {}
    for row in rows:
        if row.action == "mario":
            action, target = Action.HURT, Target.NONE
            form = _word(row, "form", row.target, _ENDED_FORMS)
            if form == Form.SMALL or row.frame in deaths or (form == Form.SUPER and row.frame in growths):
                continue
        else:
            action, form = _word(row, "action", row.action, _ACTIONS), _word(row, "form", row.form, _FORMS)
            target = _word(row, f"target of {action.token}", row.target, _TARGETS_OF[action])
        if action not in latest or row.frame - latest[action] > _ECHOES.get(action, -1):
            yield _event(row, action, target, form)
        if target == Target.COIN_BLOCK:
            yield _event(row, Action.EAT, Target.COIN, form)
        latest[action] = row.frame
        if action == Action.THROW:
            latest.pop(Action.HOLD, None)


def _event(row: LogRow, action: Action, target: Target, form: Form) -> tuple[int, ...]:
    """The fields of EVENT. Nothing tells two of a kind apart, so they share an object number."""
    means = _word(row, "means", row.means, _MEANS) if action == Action.KILL else Means.NONE
    where = row.sprite_place if action in (Action.KILL, Action.APPEAR) else row.mario_place
    place = _word(row, "place", re.sub(" in (field|cave|castle)$", "", where), _PLACES)
    if action == Action.JUMP and place == Place.AIR:
        place = Place.NONE
    thing = HERO if target == Target.PIT else target
    return row.frame, action, target, means, place, form, True, thing, -1, 0, 0, PLATFORMER.margin


def _word(row: LogRow, what: str, name: str, known: dict[str, T]) -> T:
    if name not in known:
        raise _Fault(row, f"{name!r} is no known {what}")
    return known[name]
