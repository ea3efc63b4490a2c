"""What happens when two bodies touch, and what Mario does with a shell: leave, kick, hold or throw it."""

from mariogen.compiling import compiled
from mariogen.game.rules.events import become_mark, leave_mark, log
from mariogen.game.rules.hero import gesture, harm
from mariogen.game.rules.species import CELL, HALF_WIDTHS, HEIGHTS, PIXEL, SPECIES, TARGETS, Gait
from mariogen.game.rules.terrain import WALLS, tile_at
from mariogen.game.rules.world import NO_EVENT, Body, Role, World, add_body, strike_pose, touching
from mariogen.records import RUN, Look, Pose
from mariogen.vocabulary import Action, Form, Means, Target

BOUNCE_SPEED = 144

GRACE_FRAMES = 8
ARM_LENGTH, ARM_HEIGHT = 11 * PIXEL, 2 * PIXEL


@compiled
def meet_hero(world: World) -> None:
    for slot in range(world.population):
        body = world.bodies[slot]
        if world.mario.dead or body.grace > 0 or not (_tangible(body) and touching(world.hero, body)):
            continue
        if body.role == Role.ITEM:
            _eat(world, body)
        elif body.role == Role.ENEMY:
            _meet_enemy(world, body)
        elif body.role == Role.SHELL:
            _meet_shell(world, body)


@compiled
def meet_each_other(world: World) -> None:
    for slot in range(world.population):
        body = world.bodies[slot]
        if body.role < Role.ENEMY:
            continue
        for earlier in range(slot):
            other = world.bodies[earlier]
            if touching(body, other) and _tangible(body) and _tangible(other):
                _run_into(world, body, other)
                _run_into(world, other, body)


@compiled
def _tangible(body: Body) -> bool:
    """Nothing touches a body until more than half of it is out of its home."""
    if body.role <= Role.MARK:
        return False
    if not body.sheltered:
        return True
    return bool(abs(body.x - body.home_x) > CELL // 2 or body.y - body.home_y < HEIGHTS[body.look] // 3)


@compiled
def _eat(world: World, item: Body) -> None:
    become_mark(item, Pose.EATEN, log(world, Action.EAT, TARGETS[item.look], item, item.origin))
    if item.look == Look.FIRE_FLOWER:
        world.mario.form = Form.FIRE
    elif world.mario.form == Form.SMALL:
        world.mario.form = Form.SUPER


@compiled
def _lands_on(hero: Body, body: Body) -> bool:
    closing = hero.y - hero.last_y > body.y - body.last_y
    return closing and bool(hero.last_y <= body.last_y - HEIGHTS[body.look] // 2)


@compiled
def _rebound(world: World) -> None:
    world.hero.vy = -BOUNCE_SPEED
    world.hero.grounded = False
    world.mario.leap = NO_EVENT


@compiled
def _meet_enemy(world: World, enemy: Body) -> None:
    if SPECIES[enemy.look].spiked or not _lands_on(world.hero, enemy):
        harm(world, enemy)
        return
    # He could have dropped on an enemy that is lower than where he jumped from, so that jump is no cause.
    needed_leap = world.mario.leap if world.hero.last_y < world.mario.leap_y else NO_EVENT
    _kill(world, enemy, Means.STOMP, Pose.STOMPED, needed_leap)
    _rebound(world)
    if SPECIES[enemy.look].shell:
        _leave_shell(world, enemy)


@compiled
def _meet_shell(world: World, shell: Body) -> None:
    if shell.pose == Pose.STILL:
        _take_shell(world, shell)
    elif _lands_on(world.hero, shell):
        _stop_shell(shell)
        _rebound(world)
    else:
        harm(world, shell)


@compiled
def _run_into(world: World, body: Body, other: Body) -> None:
    """What `body` does on touching `other`."""
    sliding = body.role == Role.SHELL and body.pose == Pose.MOVING
    if other.role == Role.ENEMY and body.role == Role.FIREBALL:
        _kill(world, other, Means.FIREBALL, Pose.BURNT, body.cause)
        body.role = Role.GONE
    elif other.role == Role.ENEMY and (sliding or body.role == Role.HELD_SHELL):
        _kill(world, other, Means.SHELL, Pose.KNOCKED, body.cause)
        if not sliding:
            body.role = Role.GONE
            world.mario.carrying = False
    elif body.role == Role.ENEMY and SPECIES[body.look].gait == Gait.WALK and _in_the_way(other):
        # Two on the very same spot part by their numbers.
        body.facing = 1 if (body.x, body.object) > (other.x, other.object) else -1


@compiled
def _in_the_way(body: Body) -> bool:
    if body.role == Role.SHELL:
        return body.pose == Pose.STILL
    return body.role == Role.ENEMY and body.look != Look.BULLET


@compiled
def _kill(world: World, enemy: Body, means: int, pose: int, cause: int) -> None:
    become_mark(enemy, pose, log(world, Action.KILL, TARGETS[enemy.look], enemy, cause))
    world.events[world.event_count - 1].means = means


@compiled
def _leave_shell(world: World, koopa: Body) -> None:
    shell = add_body(world, Role.SHELL, SPECIES[koopa.look].shell, koopa.x, koopa.y)
    shell.origin = koopa.event
    shell.grace = GRACE_FRAMES


@compiled
def _stop_shell(shell: Body) -> None:
    strike_pose(shell, Pose.STILL)
    shell.grace = GRACE_FRAMES


@compiled
def _take_shell(world: World, shell: Body) -> None:
    """He picks a still shell up while he runs with empty hands, and kicks it otherwise."""
    mario = world.mario
    if mario.keys & RUN and not mario.carrying:
        _handle(world, shell, Action.HOLD, Look.HOLD_RING, shell.origin)
        shell.role = Role.HELD_SHELL
        mario.carrying = True
    else:
        _handle(world, shell, Action.KICK, Look.KICK_STAR, shell.origin)
        _launch(shell, 1 if shell.x >= world.hero.x else -1)
        gesture(mario, Pose.KICKING)


@compiled
def carry_shell(world: World, shell: Body) -> None:
    hero, mario = world.hero, world.mario
    if not mario.dead:
        shell.x = hero.x + ARM_LENGTH * hero.facing
        shell.y = hero.y - ARM_HEIGHT
        shell.vy = 0
        if mario.keys & RUN:
            return
    _let_go(world, shell)
    if not mario.dead:
        _handle(world, shell, Action.THROW, Look.THROW_SWOOSH, shell.cause)
        _launch(shell, hero.facing)
        gesture(mario, Pose.SHOOTING)


@compiled
def _let_go(world: World, shell: Body) -> None:
    shell.role = Role.SHELL
    world.mario.carrying = False
    # In his hands it may reach into a wall.
    front = shell.x + HALF_WIDTHS[shell.look] * world.hero.facing
    top = shell.y - HEIGHTS[shell.look]
    if WALLS[tile_at(world, front, shell.y - 1)] or WALLS[tile_at(world, front, top)]:
        shell.x = world.hero.x - 2 * PIXEL * world.hero.facing


@compiled
def _handle(world: World, shell: Body, action: int, mark: int, cause: int) -> None:
    shell.cause = log(world, action, Target.SHELL, shell, cause)
    leave_mark(world, mark, shell.x, shell.y, shell.cause)


@compiled
def _launch(shell: Body, direction: int) -> None:
    strike_pose(shell, Pose.MOVING)
    shell.facing = direction
    shell.grace = GRACE_FRAMES
