"""How enemies enter the game: waking as the screen comes near, or fired from a cannon."""

from mariogen.compiling import compiled
from mariogen.game.levels.level import Creature
from mariogen.game.rng import noise
from mariogen.game.rules.events import SETTLED
from mariogen.game.rules.gaits import PLANT_CYCLE
from mariogen.game.rules.species import CELL, HEIGHTS, PIXEL
from mariogen.game.rules.terrain import WALLS, tile_at
from mariogen.game.rules.world import CROWD, Body, Role, World, add_body
from mariogen.records import ROWS, TILE, WIDTH, Look, Pose, Tile
from mariogen.vocabulary import Place

REACH = WIDTH + 2 * TILE  # pixels from the camera: far enough that a new enemy settles before it shows
CANNON_CYCLE = 67
CANNON_STRIDE = 29  # shares no factor with the cycle, so neighbours fire far apart in time
CANNON_SHYNESS = 40 * PIXEL


@compiled
def wake_creatures(world: World) -> None:
    while world.awake < world.creature_count and world.creatures[world.awake].x < world.camera + REACH:
        creature = world.creatures[world.awake]
        world.awake += 1
        if creature.look and creature.x > world.camera - TILE and world.population < CROWD:
            _wake(world, creature, world.awake)


@compiled
def _wake(world: World, creature: Creature, number: int) -> None:
    enemy = add_body(world, Role.ENEMY, creature.look, creature.x * PIXEL, creature.y * PIXEL)
    enemy.object = number
    enemy.facing = -1
    enemy.pose = Pose.MOVING
    enemy.timer = noise(world.seed, number) % PLANT_CYCLE
    if creature.look == Look.PLANT:
        _shelter(enemy, enemy.y, Place.PIPE)
        enemy.y += HEIGHTS[enemy.look]


@compiled
def fire_cannons(world: World) -> None:
    """Each frame it is the turn of at most one column."""
    first = world.camera // TILE
    column = first + (world.seed % CANNON_CYCLE + world.frame * CANNON_STRIDE - first) % CANNON_CYCLE
    x = column * CELL + CELL // 2
    if column >= first + REACH // TILE + 2 or abs(x - world.hero.x) < CANNON_SHYNESS:
        return
    facing = 1 if world.hero.x > x else -1
    for y in range(0, ROWS * CELL, CELL):
        loaded = tile_at(world, x, y) == Tile.CANNON and world.population < CROWD
        if loaded and not WALLS[tile_at(world, x + facing * CELL, y)]:
            bullet = add_body(world, Role.ENEMY, Look.BULLET, x, y + CELL - PIXEL)
            bullet.facing = facing
            bullet.pose = Pose.MOVING
            _shelter(bullet, y, Place.CANNON)


@compiled
def _shelter(enemy: Body, top: int, place: int) -> None:
    enemy.sheltered = True
    enemy.home_x = enemy.x
    enemy.home_y = top
    enemy.place = place
    enemy.stay = SETTLED
