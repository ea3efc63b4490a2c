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
    "runner":    Style(True,   6,    3,     40,   50,   0,   60,  60,  80,   40,  20,  200),
    "hunter":    Style(False, 12,   12,    110,  150,  20,  160, 120, 160,   70,  20,  300),
    "collector": Style(False, 12,   12,     50,   70,  10,  120,  90, 100,  150,  60,  400),
    "sheller":   Style(False, 12,   12,     70,   50,   0,  260, 300, 240,   70,  20,  300),
    "clumsy":    Style(False,  8,   30,     80,   90,  30,  160, 140, 120,  100,  40,  300),
}
# fmt: on

PLAYERS = tuple(STYLES)
