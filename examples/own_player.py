"""A player of your own: he runs to the right, and jumps at walls, pits and enemies.

python examples/own_player.py my-data
"""

import sys

from mariogen.playing import Keys, View, record

PASSABLE = ("empty", "coin", "hill_side", "goal")
HARMLESS = ("mushroom", "fire_flower", "fireball")


def hurdler(view: View) -> Keys:
    x, y = view.mario.x, view.mario.y
    if all(view.tile(x + side, y) in PASSABLE for side in (-5, 5)):  # in the air, he keeps the key down
        return Keys.RIGHT | view.keys & Keys.JUMP
    wall = view.tile(x + 24, y - 8) not in PASSABLE
    pit = all(view.tile(x + 12, below) in PASSABLE for below in range(y, 240, 8))
    enemy = any(0 < thing.x - x < 48 and thing.name not in HARMLESS for thing in view.things)
    jumps = (wall or pit or enemy) and Keys.JUMP not in view.keys  # the key must come up between jumps
    return Keys.RIGHT | Keys.JUMP if jumps else Keys.RIGHT


if __name__ == "__main__":
    print("Recorded episodes", record(hurdler, sys.argv[1], episodes=5, difficulty=0.2))
