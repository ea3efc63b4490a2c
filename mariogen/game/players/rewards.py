"""What a dreamt move is worth to a player, in points."""

from mariogen.compiling import compiled
from mariogen.game.players.styles import Style
from mariogen.game.rules.hero import RUN_SPEED, WALK_SPEED
from mariogen.game.rules.species import CELL, PIXEL, SPECIES
from mariogen.game.rules.world import Role, World
from mariogen.records import Pose
from mariogen.vocabulary import Action, Means, Target

DELAY, JUMP, SHOT, HURT, DEATH = 3, 14, 10, 600, 2400  # costs; the first is for each frame lost
FADING = 128  # an event this many frames ahead would count for nothing
LURE_RANGE = 128  # pixels
CLIMB = 12  # for each row, once he is lost


@compiled
def worth_of_events(style: Style, dream: World, time: int, avoidable: bool) -> int:
    """Sooner is better. Harm that comes after the move is over counts less, since he can still dodge it."""
    total = 0
    for index in range(dream.event_count):
        event = dream.events[index]
        worth = _worth(style, event.action, event.target, event.means) + style.extra[event.action]
        if not dream.hero.grounded and (event.action == Action.KICK or event.action == Action.HOLD):
            worth //= 3  # from the ground he can aim
        total += worth // 4 if avoidable and worth < 0 else worth
    return total * (FADING - time) // FADING


@compiled
def _worth(style: Style, action: int, target: int, means: int) -> int:
    if action == Action.JUMP:
        return -JUMP
    if action == Action.KILL:
        return _worth_of_kill(style, target, means)
    if action == Action.SHOOT:
        return style.shoot - SHOT
    if action == Action.HIT:
        return style.block * 2 // 3 if target == Target.BRICK else style.block
    if action == Action.BREAK:
        return style.block // 2
    if action == Action.EAT:
        return style.coin if target == Target.COIN else style.power_up
    if action == Action.KICK:
        return style.kick
    if action == Action.HOLD:
        return style.hold
    if action == Action.HURT:
        return -HURT
    return -DEATH if action == Action.DIE else 0


@compiled
def _worth_of_kill(style: Style, target: int, means: int) -> int:
    rarity = 3 if target == Target.PLANT else 2 if target == Target.BULLET else 1
    if means == Means.SHELL:
        return rarity * style.knock
    if SPECIES[target].shell:  # a koopa is wanted for its shell, which fire would waste
        return style.stomp + style.kick // 4 if means == Means.STOMP else style.burn // 4
    return rarity * (style.stomp if means == Means.STOMP else style.burn)


@compiled
def worth_of_position(style: Style, dream: World, gained: int, time: int, lost: bool) -> int:
    """He likes to keep his pace, and to end near something to pick up. Once lost, he looks for a way up."""
    pace = RUN_SPEED if style.runs else WALK_SPEED
    delay = DELAY * max(pace * time - gained, 0) // pace
    if lost:
        return -delay // 4 - CLIMB * dream.hero.y // CELL
    shell_in_hand = style.knock // 4 if dream.mario.carrying else 0
    return _lure(style, dream) + shell_in_hand - delay


@compiled
def _lure(style: Style, dream: World) -> int:
    """Always less than the thing itself is worth, or he would hover by it."""
    strongest = 0
    for slot in range(dream.population):
        body = dream.bodies[slot]
        if body.role == Role.ITEM or (body.role == Role.SHELL and body.pose == Pose.STILL):
            worth, x = (style.power_up, body.x) if body.role == Role.ITEM else (style.kick, body.x - CELL)
            distance = (abs(x - dream.hero.x) + abs(body.y - dream.hero.y) // 2) // PIXEL
            strongest = max(strongest, worth * 3 // 4 * (LURE_RANGE - distance) // LURE_RANGE)
    return strongest
