"""What each automatic player is rewarded for, and the reward of a rollout.

Players differ only in their rewards and in how well they attend. A new one is a row of STYLES.
"""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from mariogen.compiling import compiled
from mariogen.game.rates import Rates
from mariogen.game.rules.hero import RUN_SPEED, WALK_SPEED
from mariogen.game.rules.species import CELL, PIXEL, SPECIES, TARGETS
from mariogen.game.rules.world import Role, World
from mariogen.records import Pose
from mariogen.vocabulary import Action, Means, Target

DELAY, JUMP, SHOT, HURT, DEATH = 3, 14, 10, 600, 2400  # costs; the first is for each frame lost
FADING = 128  # an event this many frames ahead would count for nothing
LURE_RANGE = 128  # pixels
CLIMB = 12  # for each row, once he is lost
LEAVES_SHELL = np.isin(list(Target), TARGETS[SPECIES["shell"] != 0])  # by target


class Style(NamedTuple):
    """From `stomp` on, the fields are rewards in points. Standing still for a frame costs three."""

    runs: bool  # as a habit
    tries: int  # candidate moves that he tries when all is well
    lapses: int  # the percentage of decisions in which he overlooks the enemies
    stomp: int
    burn: int
    shoot: int  # a shot for its own sake
    kick: int
    hold: int
    knock: int  # a kill by shell
    block: int
    coin: int
    power_up: int
    extra: Annotated[tuple[int, ...], int, len(Action)] = (0,) * len(Action)  # for each event, by action


# fmt: off
STYLES = {
    #                  runs   tries lapses stomp burn shoot kick hold knock block coin power_up
    "runner":    Style(True,   8,    4,     30,   60,   0,  160, 240, 200,   80,  30,  240),
    "hunter":    Style(False, 12,   20,     60,  150,  20,  300, 400, 300,  120,  30,  300),
    "collector": Style(False, 12,   16,     30,   80,  10,  260, 340, 240,  190,  70,  400),
    "sheller":   Style(False, 13,   14,     30,   60,   0,  400, 560, 400,  120,  30,  300),
    "clumsy":    Style(False, 10,   32,     50,  100,  30,  280, 380, 260,  150,  50,  300),
}
# fmt: on

PLAYERS = tuple(STYLES)

# The points that each doubling of its rate adds to an event.
_POINTS = {
    Action.KILL: 80,
    Action.DIE: 600,
    Action.HURT: 180,
    Action.JUMP: 24,
    Action.HIT: 90,
    Action.BREAK: 120,
    Action.SHOOT: 40,
    Action.THROW: 120,
    Action.KICK: 250,
    Action.HOLD: 300,
    Action.EAT: 70,
}
_RAREST = 1 / 16  # so that no event costs more than death


def style_of(player: str, rates: Rates) -> Style:
    return _style_of(player, **rates)


@lru_cache
def _style_of(player: str, **rates: float) -> Style:
    """An event's reward rises with its rate, and to come to more harm he attends less."""
    style = STYLES[player]
    doublings = {action: math.log2(max(rates.get(action.token, 1), _RAREST)) for action in Action}
    return style._replace(
        lapses=min(round(style.lapses * rates.get("hurt", 1) * rates.get("die", 1)), 80),
        extra=tuple(round(_POINTS.get(action, 0) * doublings[action]) for action in Action),
    )


@compiled
def event_reward(style: Style, rollout: World, time: int, avoidable: bool) -> int:
    """Sooner is better. Harm that comes after the move is over counts less, since he can still dodge it."""
    total = 0
    for index in range(rollout.event_count):
        event = rollout.events[index]
        reward = _reward(style, event.action, event.target, event.means) + style.extra[event.action]
        if not rollout.hero.grounded and (event.action == Action.KICK or event.action == Action.HOLD):
            reward //= 3  # from the ground he can aim
        total += reward // 4 if avoidable and reward < 0 else reward
    return total * (FADING - time) // FADING


@compiled
def _reward(style: Style, action: int, target: int, means: int) -> int:
    if action == Action.JUMP:
        return -JUMP
    if action == Action.KILL:
        return _kill_reward(style, target, means)
    if action == Action.SHOOT:
        return style.shoot - SHOT
    if action == Action.HIT:
        return style.block * 2 // 3 if target == Target.BRICK else style.block
    if action == Action.BREAK:
        return style.block // 2
    if action == Action.EAT:
        return style.coin if target == Target.COIN else style.power_up
    if action == Action.KICK:
        return style.kick
    if action == Action.HOLD:
        return style.hold
    if action == Action.HURT:
        return -HURT
    return -DEATH if action == Action.DIE else 0


@compiled
def _kill_reward(style: Style, target: int, means: int) -> int:
    rarity = 3 if target == Target.PLANT else 2 if target == Target.BULLET else 1
    if means == Means.SHELL:
        return rarity * style.knock
    if LEAVES_SHELL[target]:  # a koopa is wanted for its shell, which fire would waste
        return style.stomp + style.kick // 4 if means == Means.STOMP else style.burn // 4
    return rarity * (style.stomp if means == Means.STOMP else style.burn)


@compiled
def position_reward(style: Style, rollout: World, gained: int, time: int, lost: bool) -> int:
    """For keeping his pace, and for ending near something to pick up. Once he is lost, for climbing."""
    pace = RUN_SPEED if style.runs else WALK_SPEED
    delay = DELAY * max(pace * time - gained, 0) // pace
    if lost:
        return -delay // 4 - CLIMB * rollout.hero.y // CELL
    shell_in_hand = style.knock // 4 if rollout.mario.carrying else 0
    return _lure(style, rollout) + shell_in_hand - delay


@compiled
def _lure(style: Style, rollout: World) -> int:
    """Always less than the reward for the thing itself, or he would hover by it."""
    strongest = 0
    for slot in range(rollout.population):
        body = rollout.bodies[slot]
        if body.role == Role.ITEM or (body.role == Role.SHELL and body.pose == Pose.STILL):
            reward, x = (style.power_up, body.x) if body.role == Role.ITEM else (style.kick, body.x - CELL)
            distance = (abs(x - rollout.hero.x) + abs(body.y - rollout.hero.y) // 2) // PIXEL
            strongest = max(strongest, reward * 3 // 4 * (LURE_RANGE - distance) // LURE_RANGE)
    return strongest
