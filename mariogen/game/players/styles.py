"""The automatic players differ only in what they like and how well they attend. A new one is a row here."""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple

from mariogen.game.rates import Rates
from mariogen.vocabulary import Action


class Style(NamedTuple):
    """Likings are in points. Standing still for a frame costs three."""

    runs: bool  # as a habit
    ideas: int  # moves that he weighs when all is well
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
    #                  runs   ideas lapses stomp burn shoot kick hold knock block coin power_up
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
_RAREST = 1 / 16  # he never dislikes anything more than death


def style_of(player: str, rates: Rates) -> Style:
    return _style_of(player, **rates)


@lru_cache
def _style_of(player: str, **rates: float) -> Style:
    """He likes an event more as its rate rises, and to come to more harm he attends less."""
    style = STYLES[player]
    doublings = {action: math.log2(max(rates.get(action.token, 1), _RAREST)) for action in Action}
    return style._replace(
        lapses=min(round(style.lapses * rates.get("hurt", 1) * rates.get("die", 1)), 80),
        extra=tuple(round(_POINTS.get(action, 0) * doublings[action]) for action in Action),
    )
