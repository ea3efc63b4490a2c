"""Blocks that Mario hits from below, and coins that he picks up."""

import numpy as np

from mariogen.compiling import compiled
from mariogen.game.rules.events import SETTLED, become_mark, log
from mariogen.game.rules.species import CELL, HALF_WIDTHS, HEIGHTS, TARGETS
from mariogen.game.rules.terrain import WALLS, set_tile, stop_under, tile_at
from mariogen.game.rules.world import NO_EVENT, Body, Role, World, add_body
from mariogen.records import Look, Pose, Tile
from mariogen.vocabulary import Action, Form, Place, Target

BUMP_HOP = 80
COIN_WAIT = 3  # frames between two coins, so that a viewer can count them

_BLOCKS = {
    Tile.BRICK: (Look.BRICK, 0),
    Tile.COIN_BLOCK: (Look.COIN_BLOCK, Look.COIN),
    Tile.HIDDEN_BLOCK: (Look.COIN_BLOCK, Look.COIN),
    Tile.MUSHROOM_BLOCK: (Look.MUSHROOM_BLOCK, Look.MUSHROOM),
    Tile.FIRE_FLOWER_BLOCK: (Look.FIRE_FLOWER_BLOCK, Look.FIRE_FLOWER),
}
_LOOKS = np.array([_BLOCKS.get(tile, (0, 0))[0] for tile in Tile], np.int64)
_PRIZES = np.array([_BLOCKS.get(tile, (0, 0))[1] for tile in Tile], np.int64)


@compiled
def bump_ceiling(world: World) -> None:
    """Hit one block over Mario's head: the one over his middle, if there is a choice."""
    hero = world.hero
    above = hero.y - HEIGHTS[hero.look] - 1
    x = hero.x
    if not WALLS[tile_at(world, x, above)]:
        left = x - HALF_WIDTHS[hero.look]
        x = left if WALLS[tile_at(world, left, above)] else x + HALF_WIDTHS[hero.look] - 1
    _hit(world, x, above)


@compiled
def bump_hidden_block(world: World) -> None:
    """A hidden block is there only for a head that comes from below."""
    hero = world.hero
    head, last_head = hero.y - HEIGHTS[hero.look], hero.last_y - HEIGHTS[hero.look]
    if head // CELL < last_head // CELL and tile_at(world, hero.x, head) == Tile.HIDDEN_BLOCK:
        stop_under(hero, head)
        _hit(world, hero.x, head)


@compiled
def _hit(world: World, x: int, y: int) -> None:
    tile = tile_at(world, x, y)
    if _LOOKS[tile] == 0:
        return
    block = _body_of_tile(world, _LOOKS[tile], x, y)
    _toss_riders(world, block)
    if tile == Tile.BRICK and world.mario.form != Form.SMALL:
        set_tile(world, x, y, Tile.EMPTY)
        become_mark(
            block, Pose.BROKEN, log(world, Action.BREAK, TARGETS[block.look], block, world.mario.leap)
        )
        return
    set_tile(world, x, y, Tile.BUMPING)
    become_mark(block, Pose.BUMPED, log(world, Action.HIT, TARGETS[block.look], block, world.mario.leap))
    if _PRIZES[tile] == Look.COIN:
        _eat_coin(world, x, y - CELL, block.event)
    elif _PRIZES[tile] != 0:
        _sprout(world, _PRIZES[tile], block)


@compiled
def _body_of_tile(world: World, look: int, x: int, y: int) -> Body:
    body = add_body(world, Role.MARK, look, x // CELL * CELL + CELL // 2, (y // CELL + 1) * CELL)
    body.facing = 1
    return body


@compiled
def _toss_riders(world: World, block: Body) -> None:
    for slot in range(world.population):
        body = world.bodies[slot]
        if body.grounded and body.y == block.y - CELL and abs(body.x - block.x) < CELL:
            body.vy = -BUMP_HOP


@compiled
def _sprout(world: World, look: int, block: Body) -> None:
    item = add_body(world, Role.ITEM, look, block.x, block.y)
    item.facing = 1
    item.cause = block.event
    item.sheltered = True
    item.home_x = block.x
    item.home_y = block.y - CELL
    item.place = Place.BLOCK
    item.stay = SETTLED


@compiled
def settle_block(world: World, block: Body) -> None:
    set_tile(world, block.x, block.y - 1, Tile.BRICK if block.look == Look.BRICK else Tile.USED_BLOCK)


@compiled
def collect_coin(world: World) -> None:
    hero = world.hero
    if world.mario.coin_wait > 0:
        return
    half = HALF_WIDTHS[hero.look]
    for row in range((hero.y - HEIGHTS[hero.look]) // CELL, (hero.y - 1) // CELL + 1):
        for column in range((hero.x - half) // CELL, (hero.x + half - 1) // CELL + 1):
            x, y = column * CELL, row * CELL
            if tile_at(world, x, y) == Tile.COIN:
                set_tile(world, x, y, _backdrop(world, x, y))
                _eat_coin(world, x, y, NO_EVENT)
                return


@compiled
def _backdrop(world: World, x: int, y: int) -> int:
    above = tile_at(world, x, y - CELL)
    return Tile.HILL_SIDE.value if above == Tile.HILL_TOP or above == Tile.HILL_SIDE else Tile.EMPTY.value


@compiled
def _eat_coin(world: World, x: int, y: int, cause: int) -> None:
    coin = _body_of_tile(world, Look.COIN, x, y)
    become_mark(coin, Pose.EATEN, log(world, Action.EAT, Target.COIN, coin, cause))
    world.mario.coin_wait = COIN_WAIT
