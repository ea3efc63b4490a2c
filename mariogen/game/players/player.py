"""The automatic player. He tries a few moves on a copy of what he sees, and makes the one he likes best."""

from typing import Annotated

import numpy as np

from mariogen.compiling import compiled
from mariogen.game.levels.level import MAX_COLUMNS, TILE_TYPE
from mariogen.game.players.moves import Move, go_on, improvise, keys_of
from mariogen.game.players.rewards import worth_of_events, worth_of_position
from mariogen.game.players.styles import Style
from mariogen.game.rng import PLAYER_STREAM, Dice, chance, noise, roll
from mariogen.game.rules.events import SETTLED
from mariogen.game.rules.species import CELL
from mariogen.game.rules.step import act
from mariogen.game.rules.world import Body, Role, World
from mariogen.records import ROWS, Array
from mariogen.structs import layout, overwrite
from mariogen.vocabulary import FPS

HORIZON, LONGEST_MOVE = 18, 72  # frames that he looks ahead, at least and at most
AFTERMATH = 8  # and past the end of a move, to see what a shot or a shell does
SIGHT_BEHIND, SIGHT_AHEAD = 5 * CELL, 12 * CELL
TROUBLE, IDEAS_IN_TROUBLE = -70, 48  # while the best move is worth less, he thinks on
LOST_AFTER, GIVES_UP_AFTER = 3 * FPS, 14 * FPS  # frames without getting further
RESTLESSNESS = 10  # points against a spot for each decision that he has made there


class Player:
    style: Style
    dice: Dice
    move: Move
    idea: Move
    move_began: int
    move_ends: int
    furthest: int
    furthest_at: int
    visits: Annotated[Array, TILE_TYPE, (MAX_COLUMNS // 2 + 1, ROWS)]  # by pair of columns, and row
    dream: World


PLAYER = layout(Player)
NOBODY = np.zeros(0, PLAYER)


def new_player(style: Style, seed: int) -> Array:
    """An array of one player."""
    players = np.zeros(1, PLAYER)
    players["style"] = tuple(style)
    players["dice"]["seed"] = seed
    return players


@compiled
def choose_keys(player: Player, world: World) -> int:
    if world.frame == 0:
        player.dice.seed = noise(player.dice.seed, PLAYER_STREAM)
    if world.mario.dead:
        return 0
    if world.hero.x > player.furthest:
        player.furthest = world.hero.x
        player.furthest_at = world.frame
    if world.frame >= player.move_ends:
        _decide(player, world)
    return keys_of(player.move, world.frame - player.move_began)


@compiled
def gives_up(player: Player, world: World) -> bool:
    return world.frame - player.furthest_at > GIVES_UP_AFTER


@compiled
def _decide(player: Player, world: World) -> None:
    style, idea = player.style, player.idea
    attentive = not chance(player.dice, style.lapses)
    lost = world.frame - player.furthest_at > LOST_AFTER
    runs = style.runs or world.mario.carrying
    player.visits[_spot(world.hero)] += 1
    player.move_began = world.frame
    go_on(idea, runs)
    best = 0
    for tried in range(IDEAS_IN_TROUBLE):
        if tried >= style.ideas and best > TROUBLE and not lost:
            break
        _picture(player.dream, world, attentive)
        worth, length = _try_out(player, idea, lost)
        if tried == 0 or worth > best:
            best = worth
            overwrite(player.move, idea)
            player.move_ends = world.frame + length
        improvise(idea, player.dice, world.mario, runs)
    if not attentive:
        player.move.jump_length -= roll(player.dice, 0, 3)


@compiled
def _spot(hero: Body) -> tuple[int, int]:
    return min(hero.x // CELL, MAX_COLUMNS) // 2, max(0, min(hero.y // CELL, ROWS - 1))


@compiled
def _picture(dream: World, world: World, attentive: bool) -> None:
    """Copy the part of the world that a move can reach."""
    overwrite(dream.hero, world.hero)
    overwrite(dream.mario, world.mario)
    dream.camera = world.camera
    dream.columns = world.columns
    column = world.hero.x // CELL
    for near in range(max(column - 10, 0), min(column + 30, world.columns)):
        for row in range(ROWS):
            dream.tiles[near, row] = world.tiles[near, row]
    dream.population = 0
    for slot in range(world.population):
        body = world.bodies[slot]
        heeded = body.role > Role.MARK and (
            attentive or body.role == Role.ITEM or body.role == Role.HELD_SHELL
        )
        if heeded and -SIGHT_BEHIND < body.x - world.hero.x < SIGHT_AHEAD:
            overwrite(dream.bodies[dream.population], body)
            dream.population += 1


@compiled
def _try_out(player: Player, move: Move, lost: bool) -> tuple[int, int]:
    """Dream the move. Return its worth, and after how many frames he stands firm and can decide again."""
    dream, hero = player.dream, player.dream.hero
    start = hero.x
    worth = time = standing = 0
    length = LONGEST_MOVE
    while time < max(HORIZON, min(length + AFTERMATH, LONGEST_MOVE)):
        act(dream, keys_of(move, time))
        time += 1
        worth += worth_of_events(player.style, dream, time, time > length)
        if dream.mario.dead:
            return worth, min(time, length)
        if time > length and not hero.grounded:
            break  # a ledge is a matter for the next move
        standing = standing + 1 if hero.grounded else 0
        if time >= move.length and standing >= SETTLED:
            length = min(length, time)
    worth += worth_of_position(player.style, dream, hero.x - start, time, lost)
    return worth - RESTLESSNESS * int(player.visits[_spot(hero)]), length
