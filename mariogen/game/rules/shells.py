"""What Mario does with a shell: leave it, kick it, hold it, throw it."""

from mariogen.compiling import compiled
from mariogen.game.rules.events import leave_mark, log
from mariogen.game.rules.hero import gesture
from mariogen.game.rules.species import HALF_WIDTHS, HEIGHTS, PIXEL, SPECIES
from mariogen.game.rules.terrain import WALLS, tile_at
from mariogen.game.rules.world import Body, Role, World, add_body, strike_pose
from mariogen.records import RUN, Look, Pose
from mariogen.vocabulary import Action, Target

GRACE_FRAMES = 8
ARM_LENGTH, ARM_HEIGHT = 11 * PIXEL, 2 * PIXEL


@compiled
def leave_shell(world: World, koopa: Body) -> None:
    shell = add_body(world, Role.SHELL, SPECIES[koopa.look].shell, koopa.x, koopa.y)
    shell.origin = koopa.event
    shell.grace = GRACE_FRAMES


@compiled
def stop_shell(shell: Body) -> None:
    strike_pose(shell, Pose.STILL)
    shell.grace = GRACE_FRAMES


@compiled
def take_shell(world: World, shell: Body) -> None:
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
    if (
        WALLS[tile_at(world, front, shell.y - 1)]
        or WALLS[tile_at(world, front, shell.y - HEIGHTS[shell.look])]
    ):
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
