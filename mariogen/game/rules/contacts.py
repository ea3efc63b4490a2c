"""What happens when two bodies touch."""

from mariogen.compiling import compiled
from mariogen.game.rules.events import become_mark, log
from mariogen.game.rules.hero import harm
from mariogen.game.rules.shells import leave_shell, stop_shell, take_shell
from mariogen.game.rules.species import CELL, HEIGHTS, SPECIES, Gait
from mariogen.game.rules.world import NO_EVENT, Body, Role, World, touching
from mariogen.records import Look, Pose
from mariogen.vocabulary import Action, Form, Means

BOUNCE_SPEED = 144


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
    become_mark(item, Pose.EATEN, log(world, Action.EAT, item.look, item, item.origin))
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
        leave_shell(world, enemy)


@compiled
def _meet_shell(world: World, shell: Body) -> None:
    if shell.pose == Pose.STILL:
        take_shell(world, shell)
    elif _lands_on(world.hero, shell):
        stop_shell(shell)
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
    become_mark(enemy, pose, log(world, Action.KILL, enemy.look, enemy, cause))
    world.events[world.event_count - 1].means = means
