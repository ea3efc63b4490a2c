"""The automatic players differ only in what they like and how well they attend. A new one is a row here."""

from typing import NamedTuple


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
