"""One frame of the game."""

from mariogen.compiling import compiled
from mariogen.game.rng import WORLD_STREAM, noise
from mariogen.game.rules.blocks import settle_block
from mariogen.game.rules.contacts import carry_shell, meet_each_other, meet_hero
from mariogen.game.rules.events import near_screen, note_place, notice
from mariogen.game.rules.gaits import fire_cannons, move_body, wake_creatures
from mariogen.game.rules.hero import DEATH_FRAMES, hero_pose, move_hero
from mariogen.game.rules.species import CELL, PIXEL
from mariogen.game.rules.world import NO_EVENT, Role, World, strike_pose
from mariogen.records import MARK_FRAMES, TILE, WIDTH, Look, Pose
from mariogen.structs import overwrite
from mariogen.vocabulary import Form, Outcome

RULES = 1  # raise it with any change to what a seed plays: rules, players or generator

LEAD = 128  # how far Mario gets from the screen's left edge before it scrolls, in pixels
FORGET_MARGIN = 5 * TILE
# Few begin as fire, since play drifts to it.
STARTING_FORMS = (Form.SMALL, Form.SMALL, Form.SUPER, Form.SUPER, Form.SUPER, Form.FIRE)


@compiled
def open_frame(world: World) -> None:
    """The camera moves first, so that each event of the frame knows where on screen it is."""
    if world.frame == 0:
        _enter(world)
    _scroll(world)
    _note_places(world)
    wake_creatures(world)
    fire_cannons(world)


@compiled
def act(world: World, keys: int) -> None:
    """All that moves and collides. Players run this part alone to look ahead."""
    _clear_log(world)
    _age_bodies(world)
    move_hero(world, keys)
    _move_bodies(world)
    meet_hero(world)
    meet_each_other(world)


@compiled
def close_frame(world: World) -> None:
    strike_pose(world.hero, hero_pose(world))
    _forget_bodies(world)
    _notice_bodies(world)
    world.frame += 1


@compiled
def outcome(world: World) -> int:
    if world.mario.dead:
        return Outcome.DIED.value
    return Outcome.FINISHED.value if world.hero.x >= world.goal * CELL else Outcome.STOPPED.value


@compiled
def is_over(world: World) -> bool:
    if world.mario.dead:
        return world.hero.age >= DEATH_FRAMES
    return world.frame > 0 and outcome(world) == Outcome.FINISHED


@compiled
def _enter(world: World) -> None:
    world.seed = noise(world.seed, WORLD_STREAM)
    if world.mario.form == Form.NONE:
        world.mario.form = STARTING_FORMS[noise(world.seed, 0) % len(STARTING_FORMS)]
    hero = world.hero
    hero.look = Look.SMALL_HERO
    hero.facing = 1
    hero.event = world.mario.leap = NO_EVENT
    hero.grounded = True


@compiled
def _scroll(world: World) -> None:
    """The screen never scrolls back."""
    world.camera = max(world.camera, min(world.hero.x // PIXEL - LEAD, world.columns * TILE - WIDTH))


@compiled
def _note_places(world: World) -> None:
    note_place(world, world.hero)
    for slot in range(world.population):
        body = world.bodies[slot]
        if body.role == Role.ENEMY or body.role == Role.ITEM:
            note_place(world, body)


@compiled
def _clear_log(world: World) -> None:
    world.first_event += world.event_count
    world.event_count = 0
    world.change_count = 0


@compiled
def _age_bodies(world: World) -> None:
    world.hero.age += 1
    for slot in range(world.population):
        body = world.bodies[slot]
        body.age += 1
        body.grace = max(body.grace - 1, 0)
        if body.role == Role.MARK and body.age == MARK_FRAMES:
            body.role = Role.GONE
            if body.pose == Pose.BUMPED:
                settle_block(world, body)


@compiled
def _move_bodies(world: World) -> None:
    for slot in range(world.population):
        body = world.bodies[slot]
        if body.role == Role.HELD_SHELL:
            carry_shell(world, body)
        elif body.role > Role.MARK:
            move_body(world, body)


@compiled
def _forget_bodies(world: World) -> None:
    kept = 0
    for slot in range(world.population):
        body = world.bodies[slot]
        if body.role == Role.MARK or (body.role != Role.GONE and near_screen(world, body, FORGET_MARGIN)):
            if kept < slot:
                overwrite(world.bodies[kept], body)
            kept += 1
    world.population = kept


@compiled
def _notice_bodies(world: World) -> None:
    for slot in range(world.population):
        body = world.bodies[slot]
        if body.role == Role.ENEMY or body.role == Role.ITEM:
            notice(world, body)
