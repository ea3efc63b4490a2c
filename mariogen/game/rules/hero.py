"""Mario: what the keys make him do, and what harm does to him."""

from mariogen.compiling import compiled
from mariogen.game.rules.blocks import bump_ceiling, bump_hidden_block, collect_coin
from mariogen.game.rules.events import leave_mark, log
from mariogen.game.rules.species import CELL, HALF_WIDTHS, HEIGHTS, PIXEL, TARGETS
from mariogen.game.rules.terrain import WALLS, move_across, move_upright, tile_at
from mariogen.game.rules.world import NO_EVENT, Body, Mario, Role, World, add_body, strike_pose
from mariogen.records import CROP, HEIGHT, JUMP, LEFT, RIGHT, ROWS, RUN, Look, Pose
from mariogen.schema import FPS
from mariogen.vocabulary import Action, Form, Target

WALK_SPEED, RUN_SPEED = 56, 96
ACCELERATION, FRICTION, BRAKING = 8, 8, 16
JUMP_SPEED = 200  # 4.5 tiles high; running adds half a tile
GRAVITY, LET_GO_GRAVITY = 16, 40  # letting go of the key cuts a jump short
FLASH_FRAMES = 36
GESTURE_FRAMES = 5
RELOAD_FRAMES = 8
DEATH_FRAMES = FPS
DEATH_PAUSE, DEATH_HOP = 8, 112
PIT_DEPTH = (ROWS - 1) * CELL  # below the top of the lowest row there is nothing to land on


@compiled
def move_hero(world: World, keys: int) -> None:
    mario, hero = world.mario, world.hero
    _tick(mario, keys)
    if mario.dead:
        _tumble(hero)
        return
    _fit_form(world)
    _steer(hero, keys)
    _travel(world)
    collect_coin(world)
    if _pressed(mario, RUN) and mario.form == Form.FIRE and mario.reload == 0 and not mario.carrying:
        _shoot(world)
    if hero.y > PIT_DEPTH:
        _fall_into_pit(world)


@compiled
def _tick(mario: Mario, keys: int) -> None:
    mario.last_keys = mario.keys
    mario.keys = keys
    mario.flashing = max(mario.flashing - 1, 0)
    mario.gesture_left = max(mario.gesture_left - 1, 0)
    mario.coin_wait = max(mario.coin_wait - 1, 0)
    mario.reload = max(mario.reload - 1, 0)


@compiled
def _pressed(mario: Mario, key: int) -> bool:
    return mario.keys & ~mario.last_keys & key != 0


@compiled
def _fit_form(world: World) -> None:
    """He keeps a small body until there is headroom, so that growing never wedges him in."""
    hero = world.hero
    if world.mario.form == Form.SMALL:
        hero.look = Look.SMALL_HERO
    elif hero.look == Look.SMALL_HERO:
        half, head = HALF_WIDTHS[hero.look], hero.y - HEIGHTS[Look.SUPER_HERO.value]
        if not (WALLS[tile_at(world, hero.x - half, head)] or WALLS[tile_at(world, hero.x + half - 1, head)]):
            hero.look = Look.SUPER_HERO


@compiled
def _steer(hero: Body, keys: int) -> None:
    direction = int(keys & RIGHT != 0) - int(keys & LEFT != 0)
    wanted = direction * (RUN_SPEED if keys & RUN else WALK_SPEED)
    grip = BRAKING if direction * hero.vx < 0 else ACCELERATION if direction else FRICTION
    hero.vx += max(-grip, min(wanted - hero.vx, grip))
    if direction:
        hero.facing = direction


@compiled
def _travel(world: World) -> None:
    hero, mario = world.hero, world.mario
    x, y = hero.x, hero.y
    jumps = hero.grounded and _pressed(mario, JUMP)
    if jumps:
        hero.vy = -JUMP_SPEED - abs(hero.vx) // 8
    hero.vy += LET_GO_GRAVITY if hero.vy < 0 and not mario.keys & JUMP else GRAVITY
    left_edge = world.camera * PIXEL + HALF_WIDTHS[hero.look]
    hero.vx = max(hero.vx, min(left_edge - hero.x, 0))
    if move_across(world, hero):
        hero.vx = 0
    bumps = move_upright(world, hero)
    if jumps:
        mario.leap, mario.leap_y = log(world, Action.JUMP, Target.NONE, hero, NO_EVENT), y
        leave_mark(world, Look.JUMP_DUST, x, y, mario.leap)
    if hero.grounded:
        mario.leap = NO_EVENT
    if bumps:
        bump_ceiling(world)
    else:
        bump_hidden_block(world)


@compiled
def _shoot(world: World) -> None:
    hero = world.hero
    x, y = hero.x + 2 * PIXEL * hero.facing, hero.y - CELL // 2
    fireball = add_body(world, Role.FIREBALL, Look.FIREBALL, x, y)
    fireball.pose = Pose.MOVING
    fireball.cause = log(world, Action.SHOOT, Target.FIREBALL, fireball, NO_EVENT)
    leave_mark(world, Look.SHOT_FLASH, hero.x + CELL // 2 * hero.facing, hero.y - CELL // 4, fireball.cause)
    world.mario.reload = RELOAD_FRAMES
    gesture(world.mario, Pose.SHOOTING)


@compiled
def gesture(mario: Mario, pose: int) -> None:
    mario.gesture = pose
    mario.gesture_left = GESTURE_FRAMES


@compiled
def harm(world: World, culprit: Body) -> None:
    """An enemy or a sliding shell costs him a form, or his life."""
    hero, mario = world.hero, world.mario
    if mario.flashing > 0:
        return
    cause = culprit.cause if culprit.role == Role.SHELL else culprit.origin
    fatal = mario.form == Form.SMALL
    event = log(world, Action.DIE if fatal else Action.HURT, TARGETS[culprit.look], hero, cause)
    world.events[world.event_count - 1].object = culprit.object
    if fatal:
        _die(world)
        hero.event = event
        hero.vy = -DEATH_HOP
    else:
        leave_mark(world, Look.HURT_BURST, hero.x, hero.y, event)
        mario.form -= 1
        mario.flashing = FLASH_FRAMES


@compiled
def _fall_into_pit(world: World) -> None:
    event = log(world, Action.DIE, Target.PIT, world.hero, NO_EVENT)
    leave_mark(world, Look.PIT_SPLASH, world.hero.x, (CROP + HEIGHT) * PIXEL, event)
    _die(world)


@compiled
def _die(world: World) -> None:
    world.mario.dead = True
    world.mario.flashing = 0
    strike_pose(world.hero, Pose.DYING)


@compiled
def _tumble(hero: Body) -> None:
    if hero.age > DEATH_PAUSE or hero.y > PIT_DEPTH:
        hero.y += hero.vy
        hero.vy += GRAVITY


@compiled
def hero_pose(world: World) -> int:
    hero, mario = world.hero, world.mario
    if mario.dead:
        return Pose.DYING.value
    if mario.gesture_left > 0:
        return mario.gesture
    if mario.carrying:
        return Pose.CARRYING.value
    if not hero.grounded:
        return Pose.AIRBORNE.value
    if hero.vx * hero.facing < 0:
        return Pose.SKIDDING.value
    if abs(hero.vx) > WALK_SPEED:
        return Pose.RUNNING.value
    return Pose.MOVING.value if hero.vx else Pose.STILL.value
