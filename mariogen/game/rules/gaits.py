"""How everything but Mario moves, and how enemies enter: waking near the screen, or fired from a cannon."""

from mariogen.compiling import compiled
from mariogen.game.levels.level import Creature
from mariogen.game.rng import noise
from mariogen.game.rules.events import SETTLED, near_screen
from mariogen.game.rules.species import CELL, HEIGHTS, PIXEL, SPECIES, Gait
from mariogen.game.rules.terrain import FLOORS, WALLS, move_across, move_upright, tile_at
from mariogen.game.rules.world import CROWD, Body, Role, World, add_body, strike_pose
from mariogen.records import ROWS, TILE, WIDTH, Look, Pose, Tile
from mariogen.vocabulary import Place

GRAVITY, WINGED_GRAVITY = 14, 8
HOP_REST = 12  # frames on the ground between hops
FLIGHT_FRAMES = 32  # each way
PLANT_OUT, PLANT_CYCLE = 56, 84  # frames from starting to rise until it sinks, and until it rises again
PLANT_SHYNESS = 26 * PIXEL  # it stays in while Mario is this near
SPROUT_SPEED = 24

REACH = WIDTH + 2 * TILE  # pixels from the camera: far enough that a new enemy settles before it shows
CANNON_CYCLE = 67
CANNON_STRIDE = 29  # shares no factor with the cycle, so neighbours fire far apart in time
CANNON_SHYNESS = 40 * PIXEL


@compiled
def move_body(world: World, body: Body) -> None:
    gait = SPECIES[body.look].gait
    if body.role == Role.ITEM and body.sheltered:
        _sprout(body)
    elif gait == Gait.WALK:
        _walk(world, body)
    elif gait == Gait.FLY:
        _fly(world, body)
    elif gait == Gait.LURK:
        _lurk(world, body)
    elif gait == Gait.DART:
        _dart(body)
    elif gait == Gait.SLIDE:
        _slide(world, body)
    elif gait == Gait.BOUNCE:
        _bounce(world, body)
    else:
        _leap(world, body)


@compiled
def _advance(world: World, body: Body, speed: int, gravity: int) -> bool:
    """Go forwards and fall. At a wall, turn round and say so."""
    body.vx = speed * body.facing
    body.vy += gravity
    blocked = move_across(world, body)
    if blocked:
        body.facing = -body.facing
    move_upright(world, body)
    return blocked


@compiled
def _walk(world: World, body: Body) -> None:
    species = SPECIES[body.look]
    if body.grounded:
        body.timer += 1
        if species.wary and not FLOORS[tile_at(world, body.x + 4 * PIXEL * body.facing, body.y)]:
            body.facing = -body.facing
        if species.hop and body.timer % HOP_REST == 0:
            body.vy = -species.hop
    _advance(world, body, species.speed, WINGED_GRAVITY if species.hop else GRAVITY)
    strike_pose(body, Pose.MOVING if body.grounded else Pose.AIRBORNE)


@compiled
def _fly(world: World, body: Body) -> None:
    body.timer = 0 if body.grounded else (body.timer + 1) % (2 * FLIGHT_FRAMES)
    body.vy = SPECIES[body.look].speed * (-1 if body.timer < FLIGHT_FRAMES else 1)
    _advance(world, body, 0, 0)
    strike_pose(body, Pose.MOVING)


@compiled
def _lurk(world: World, plant: Body) -> None:
    hidden = plant.home_y + HEIGHTS[plant.look]
    if plant.y < hidden or abs(world.hero.x - plant.x) > PLANT_SHYNESS:
        plant.timer = (plant.timer + 1) % PLANT_CYCLE
        speed = SPECIES[plant.look].speed * (-1 if plant.timer < PLANT_OUT else 1)
        plant.last_y = plant.y
        plant.y = max(plant.home_y, min(plant.y + speed, hidden))


@compiled
def _dart(bullet: Body) -> None:
    bullet.x += SPECIES[bullet.look].speed * bullet.facing
    bullet.sheltered = abs(bullet.x - bullet.home_x) < CELL


@compiled
def _slide(world: World, shell: Body) -> None:
    _advance(world, shell, SPECIES[shell.look].speed if shell.pose == Pose.MOVING else 0, GRAVITY)
    _vanish_off_screen(world, shell)


@compiled
def _bounce(world: World, fireball: Body) -> None:
    if fireball.grounded:
        fireball.vy = -SPECIES[fireball.look].hop
    if _advance(world, fireball, SPECIES[fireball.look].speed, GRAVITY):
        fireball.role = Role.GONE
    _vanish_off_screen(world, fireball)


@compiled
def _vanish_off_screen(world: World, weapon: Body) -> None:
    """So that it kills nothing that the viewer has yet to see."""
    if not near_screen(world, weapon, TILE // 2):
        weapon.role = Role.GONE


@compiled
def _sprout(item: Body) -> None:
    item.y = max(item.y - SPROUT_SPEED, item.home_y)
    if item.y == item.home_y:
        item.sheltered = False
        item.grounded = True
        item.vy = -SPECIES[item.look].hop


@compiled
def _leap(world: World, body: Body) -> None:
    standing = body.grounded and body.vy == 0
    _advance(world, body, 0 if standing else SPECIES[body.look].speed, WINGED_GRAVITY)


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
