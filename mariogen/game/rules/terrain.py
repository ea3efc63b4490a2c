"""Tiles, and how bodies move among them."""

import numpy as np

from mariogen.compiling import compiled
from mariogen.game.rules.species import CELL, HALF_WIDTHS, HEIGHTS
from mariogen.game.rules.world import MAX_CHANGES, Body, World
from mariogen.records import ROWS, Look, Tile
from mariogen.vocabulary import Place

MAX_FALL = 192  # less than a tile a frame, so that nothing passes through one

_SURFACES = {
    Place.GROUND: [Tile.GROUND],
    Place.HILL: [Tile.HILL_TOP],
    Place.STAIRS: [Tile.STAIRS],
    Place.PIPE: [Tile.PIPE_LEFT, Tile.PIPE_RIGHT, Tile.PIPE_NARROW],
    Place.CANNON: [Tile.CANNON, Tile.CANNON_BASE],
    Place.BLOCK: [
        Tile.USED_BLOCK,
        Tile.BRICK,
        Tile.COIN_BLOCK,
        Tile.MUSHROOM_BLOCK,
        Tile.FIRE_FLOWER_BLOCK,
        Tile.BUMPING,
    ],
}
_PLACE_OF = {tile: place for place, tiles in _SURFACES.items() for tile in tiles}

# By tile.
PLACES = np.array([_PLACE_OF.get(tile, Place.AIR) for tile in Tile], np.int64)
FLOORS = np.array([tile in _PLACE_OF for tile in Tile])
WALLS = np.array([tile in _PLACE_OF and tile != Tile.HILL_TOP for tile in Tile])


@compiled
def tile_at(world: World, x: int, y: int) -> int:
    if 0 <= x < world.columns * CELL and 0 <= y < ROWS * CELL:
        return int(world.tiles[x // CELL, y // CELL])
    return Tile.EMPTY.value


@compiled
def set_tile(world: World, x: int, y: int, tile: int) -> None:
    world.tiles[x // CELL, y // CELL] = tile
    world.change_count = min(world.change_count + 1, MAX_CHANGES)
    change = world.changes[world.change_count - 1]
    change.frame = world.frame
    change.column = x // CELL
    change.row = y // CELL
    change.tile = tile


@compiled
def move_across(world: World, body: Body) -> bool:
    """Move by `vx`, and say whether a wall was in the way."""
    if body.vx == 0:
        return False
    half, height = HALF_WIDTHS[body.look], HEIGHTS[body.look]
    body.x += body.vx
    edge = body.x + half - 1 if body.vx > 0 else body.x - half
    for row in range((body.y - height) // CELL, (body.y - 1) // CELL + 1):
        if WALLS[tile_at(world, edge, row * CELL)]:
            wall = edge // CELL * CELL
            body.x = wall - half if body.vx > 0 else wall + CELL + half
            return True
    return False


@compiled
def move_upright(world: World, body: Body) -> bool:
    """Move by `vy`, landing on any floor, and say whether a ceiling was in the way."""
    left, right = body.x - HALF_WIDTHS[body.look], body.x + HALF_WIDTHS[body.look] - 1
    body.vy = min(body.vy, MAX_FALL)
    body.last_y = body.y
    body.y += body.vy
    body.grounded = False
    if body.vy >= 0:
        floor = body.y // CELL * CELL
        if body.last_y <= floor and (
            FLOORS[tile_at(world, left, floor)] or FLOORS[tile_at(world, right, floor)]
        ):
            body.y = floor
            body.vy = 0
            body.grounded = True
        return False
    head = body.y - HEIGHTS[body.look]
    if WALLS[tile_at(world, left, head)] or WALLS[tile_at(world, right, head)]:
        stop_under(body, head)
        return True
    return False


@compiled
def stop_under(body: Body, y: int) -> None:
    body.y = min((y // CELL + 1) * CELL + HEIGHTS[body.look], body.last_y)
    body.vy = 0


@compiled
def footing(world: World, body: Body) -> int:
    """What the body is on, as it is drawn; no place where it straddles two."""
    if body.sheltered:
        return home_of(body.look)
    if not body.grounded:
        return Place.AIR.value
    left: int = PLACES[tile_at(world, body.x - HALF_WIDTHS[body.look], body.y)]
    right: int = PLACES[tile_at(world, body.x + HALF_WIDTHS[body.look] - 1, body.y)]
    if left == Place.AIR:
        return right
    return left if right == left or right == Place.AIR else Place.NONE.value


@compiled
def home_of(look: int) -> int:
    """The place of a body that is still coming out of it."""
    if look == Look.PLANT:
        return Place.PIPE.value
    return Place.CANNON.value if look == Look.BULLET else Place.BLOCK.value


@compiled
def overhangs(world: World, body: Body) -> bool:
    """A body that stands on a corner with its middle past the edge looks as if it were in the air."""
    return body.grounded and not FLOORS[tile_at(world, body.x, body.y)]
