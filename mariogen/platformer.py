"""The game as the question engine sees it: its actions, their arguments, its states and its causes."""

from collections.abc import Iterable

from mariogen.records import MARK_FRAMES
from mariogen.schema.domain import Action, CauseName, Causes, Domain, Pattern, State, Transition
from mariogen.vocabulary import MEMBERS, Form, Kind, Means, Place, Stage, Target


def _each(action: str, targets: Iterable[str], means: Iterable[str] = ("",)) -> tuple[Pattern, ...]:
    return tuple(Pattern(action, target=target, means=way) for target in targets for way in means)


ENEMIES, ITEMS, BLOCKS = (
    tuple(target.token for target in MEMBERS[kind]) for kind in (Kind.ENEMY, Kind.ITEM, Kind.BLOCK)
)
KOOPAS = tuple(enemy for enemy in ENEMIES if enemy.endswith("koopa"))
FLOORS = ("ground", "hill", "stairs")

KILL, DIE, HURT, HIT, EAT = map(Pattern, ("kill", "die", "hurt", "hit", "eat"))
JUMP, BREAK, SHOOT, THROW, KICK, HOLD = map(Pattern, ("jump", "break", "shoot", "throw", "kick", "hold"))
ENEMY_APPEARS, POWER_UP_APPEARS = Pattern("appear", "enemy"), Pattern("appear", "item")
KILLS_BY_MEANS, KILLS_BY_ENEMY = _each("kill", [""], Means.tokens()), _each("kill", ENEMIES)
COMMON = (
    *(KILL, *KILLS_BY_MEANS, DIE, HURT, HIT, EAT, ENEMY_APPEARS, POWER_UP_APPEARS),
    *(JUMP, BREAK, SHOOT, THROW, KICK, HOLD, *_each("hit", BLOCKS), *_each("eat", ITEMS)),
)
BY_CREATURE = (*KILLS_BY_ENEMY, *_each("appear", (*ENEMIES, "mushroom", "fire_flower")))

PLATFORMER = Domain(
    actions={
        "kill": Action(("target", "means", "place"), noun="enemy"),
        "die": Action(("target", "place"), voluntary=False, final=True),
        "hurt": Action(("target", "place"), voluntary=False),
        "jump": Action(("place",)),
        "hit": Action(("target",), noun="block"),  # from below, so Mario is always in the air
        "break": Action(),
        "appear": Action(("target", "place"), voluntary=False, arrival=True),
        "shoot": Action(("place",)),
        "throw": Action(("place",)),
        "kick": Action(("place",)),
        "hold": Action(("place",)),
        "eat": Action(("target", "place"), noun="item"),
    },
    arguments={"target": (*Target.tokens(),), "means": (*Means.tokens(),), "place": (*Place.tokens(),)},
    classes={"enemy": "enemy", "item": "power_up", "block": "block"},  # coins never appear
    common=COMMON,
    specific=BY_CREATURE,
    rare=(
        *_each("kill", ENEMIES, Means.tokens()),
        *_each("hurt", (*ENEMIES, "shell")),
        *_each("die", (*ENEMIES, "shell", "pit")),
    ),
    references=(*(pattern for pattern in COMMON if pattern != EAT), *BY_CREATURE),
    plot=(KILL, *KILLS_BY_MEANS, HURT),
    states={
        "form": State(
            (*Form.tokens(),),
            (
                Transition(Pattern("eat", target="mushroom"), "small", "super"),
                Transition(Pattern("eat", target="fire_flower"), "small", "fire"),
                Transition(HURT, "super", "small"),
                Transition(Pattern("eat", target="fire_flower"), "super", "fire"),
                Transition(HURT, "fire", "super"),
            ),
        ),
        "stage": State((*Stage.tokens(),)),
    },
    causes=Causes(
        names=(
            CauseName(JUMP, places=(*FLOORS, "block", "pipe", "cannon")),
            CauseName(SHOOT, places=(*FLOORS, "block", "pipe", "air")),
            *(CauseName(use, KOOPAS, target_of_origin=True) for use in (KICK, THROW, HOLD)),
            CauseName(ENEMY_APPEARS, ENEMIES),
            CauseName(
                HIT, ("coin_block", "mushroom_block", "fire_flower_block"), FLOORS, place_of_cause=True
            ),
            CauseName(Pattern("kill", means="stomp"), KOOPAS, (*FLOORS, "block", "air")),
        ),
        why=(KILL, *KILLS_BY_ENEMY, HURT, DIE),
        how=(EAT,),
        skipped=(POWER_UP_APPEARS,),  # a power-up always comes out of its block
        origins=_each("kill", KOOPAS, ["stomp"]),
        uses=(Pattern("kill", means="shell"), KICK, THROW, HOLD),
    ),
    mark_frames=MARK_FRAMES,
)
