"""The automatic player. He rolls a few moves out on a copy of what he sees, and makes the most rewarding."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from mariogen.arrays import Ints
from mariogen.compiling import compiled
from mariogen.game.levels.level import MAX_COLUMNS, TILE_TYPE
from mariogen.game.players.rewards import Style, event_reward, position_reward
from mariogen.game.rng import PLAYER_STREAM, Rng, chance, noise, randint
from mariogen.game.rules.events import SETTLED
from mariogen.game.rules.species import CELL
from mariogen.game.rules.step import act
from mariogen.game.rules.world import Body, Mario, Role, World
from mariogen.records import JUMP, LEFT, RIGHT, ROWS, RUN
from mariogen.schema import FPS
from mariogen.structs import layout, overwrite
from mariogen.vocabulary import Form

NEVER = 1000
SHORTEST = 7  # people don't change their minds more often

HORIZON, LONGEST_MOVE = 18, 72  # frames that he looks ahead, at least and at most
AFTERMATH = 8  # and past the end of a move, to see what a shot or a shell does
SIGHT_BEHIND, SIGHT_AHEAD = 5 * CELL, 12 * CELL
TROUBLE, TRIES_IN_TROUBLE = -70, 48  # while the best reward is lower, he tries more
LOST_AFTER, GIVES_UP_AFTER = 3 * FPS, 14 * FPS  # frames without getting further
RESTLESSNESS = 10  # points against a spot for each decision that he has made there


class Move:
    """A second or so of keys, such as "run up, jump, pull back". Times are in frames from its start."""

    first: int  # a direction key, or none
    second: int
    turn: int  # when the second takes over
    jump: int
    jump_length: int
    tap: int  # when RUN is pressed anew, to shoot or throw
    length: int  # when it is all done; he then still has to land
    runs: bool


@compiled
def _keys_of(move: Move, time: int) -> int:
    keys = move.first if time < move.turn else move.second
    if move.jump <= time < move.jump + move.jump_length:
        keys |= JUMP
    if time == move.tap or (move.runs and time != move.tap - 1):
        keys |= RUN
    return keys


@compiled
def _go_on(move: Move, runs: bool) -> None:
    """The plainest move: straight ahead."""
    move.first = move.second = RIGHT
    move.turn = move.jump = move.tap = NEVER
    move.jump_length = 0
    move.length = SHORTEST
    move.runs = runs


@compiled
def _sample_move(move: Move, rng: Rng, mario: Mario, runs: bool) -> None:
    _go_on(move, runs != chance(rng, 30))
    move.first = move.second = _direction(rng, 80)
    if chance(rng, 45):
        move.turn = randint(rng, 4, 22)
        move.second = _direction(rng, 25 if move.first == RIGHT else 85)
    armed = mario.form == Form.FIRE or mario.carrying
    if armed and chance(rng, 50):
        move.tap = randint(rng, 1, 16)
        move.length = max(move.length, move.tap + 1)
    if chance(rng, 80):
        move.jump = max(randint(rng, -4, 14), 0)
        move.jump_length = min(randint(rng, 2, 16), 13)
        move.length = max(move.length, move.jump + move.jump_length + 1)


@compiled
def _direction(rng: Rng, forward_percent: int) -> int:
    if chance(rng, forward_percent):
        return RIGHT
    return LEFT if chance(rng, 45) else 0


class Player:
    style: Style
    rng: Rng
    move: Move
    candidate: Move
    move_began: int
    move_ends: int
    furthest: int
    furthest_at: int
    visits: Annotated[Ints, TILE_TYPE, (MAX_COLUMNS // 2 + 1, ROWS)]  # by pair of columns, and row
    rollout: World  # the copy that he tries moves on


PLAYER = layout(Player)
Players = NDArray[np.void]  # one PLAYER, or none
NOBODY = np.zeros(0, PLAYER)


def new_player(style: Style, seed: int) -> Players:
    players = np.zeros(1, PLAYER)
    players["style"] = tuple(style)
    players["rng"]["seed"] = seed
    return players


@compiled
def choose_keys(player: Player, world: World) -> int:
    if world.frame == 0:
        player.rng.seed = noise(player.rng.seed, PLAYER_STREAM)
    if world.mario.dead:
        return 0
    if world.hero.x > player.furthest:
        player.furthest = world.hero.x
        player.furthest_at = world.frame
    if world.frame >= player.move_ends:
        _decide(player, world)
    return _keys_of(player.move, world.frame - player.move_began)


@compiled
def gives_up(player: Player, world: World) -> bool:
    return world.frame - player.furthest_at > GIVES_UP_AFTER


@compiled
def _decide(player: Player, world: World) -> None:
    style, candidate = player.style, player.candidate
    attentive = not chance(player.rng, style.lapses)
    lost = world.frame - player.furthest_at > LOST_AFTER
    runs = style.runs or world.mario.carrying
    player.visits[_spot(world.hero)] += 1
    player.move_began = world.frame
    _go_on(candidate, runs)
    best = 0
    for tried in range(TRIES_IN_TROUBLE):
        if tried >= style.tries and best > TROUBLE and not lost:
            break
        _copy_nearby(player.rollout, world, attentive)
        reward, length = _roll_out(player, candidate, lost)
        if tried == 0 or reward > best:
            best = reward
            overwrite(player.move, candidate)
            player.move_ends = world.frame + length
        _sample_move(candidate, player.rng, world.mario, runs)
    if not attentive:
        player.move.jump_length -= randint(player.rng, 0, 3)


@compiled
def _spot(hero: Body) -> tuple[int, int]:
    return min(hero.x // CELL, MAX_COLUMNS) // 2, max(0, min(hero.y // CELL, ROWS - 1))


@compiled
def _copy_nearby(rollout: World, world: World, attentive: bool) -> None:
    """Copy the part of the world that a move can reach."""
    overwrite(rollout.hero, world.hero)
    overwrite(rollout.mario, world.mario)
    rollout.camera = world.camera
    rollout.columns = world.columns
    column = world.hero.x // CELL
    for near in range(max(column - 10, 0), min(column + 30, world.columns)):
        for row in range(ROWS):
            rollout.tiles[near, row] = world.tiles[near, row]
    rollout.population = 0
    for slot in range(world.population):
        body = world.bodies[slot]
        heeded = body.role > Role.MARK and (
            attentive or body.role == Role.ITEM or body.role == Role.HELD_SHELL
        )
        if heeded and -SIGHT_BEHIND < body.x - world.hero.x < SIGHT_AHEAD:
            overwrite(rollout.bodies[rollout.population], body)
            rollout.population += 1


@compiled
def _roll_out(player: Player, move: Move, lost: bool) -> tuple[int, int]:
    """Play the move. Return its reward, and after how many frames he stands firm and can decide again."""
    rollout, hero = player.rollout, player.rollout.hero
    start = hero.x
    reward = time = standing = 0
    length = LONGEST_MOVE
    while time < max(HORIZON, min(length + AFTERMATH, LONGEST_MOVE)):
        act(rollout, _keys_of(move, time))
        time += 1
        reward += event_reward(player.style, rollout, time, time > length)
        if rollout.mario.dead:
            return reward, min(time, length)
        if time > length and not hero.grounded:
            break  # a ledge is a matter for the next move
        standing = standing + 1 if hero.grounded else 0
        if time >= move.length and standing >= SETTLED:
            length = min(length, time)
    reward += position_reward(player.style, rollout, hero.x - start, time, lost)
    return reward - RESTLESSNESS * int(player.visits[_spot(hero)]), length
