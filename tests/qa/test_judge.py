import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qa import plain

from mariogen.pipeline.logs import log_of
from mariogen.qa.judge import Doubt
from mariogen.qa.program import Ask, Subset, token_of
from mariogen.qa.rerun import rerun

BEGIN = 30
HAPPENINGS = [
    ("kill", "enemy", "goomba", "stomp"),
    ("kill", "enemy", "red_koopa", "stomp"),
    ("kill", "enemy", "spiky", "fireball"),
    ("kill", "enemy", "goomba", "shell"),
    ("appear", "enemy", "goomba", None),
    ("appear", "enemy", "spiky", None),
    ("appear", "item", "mushroom", None),
    ("eat", "item", "mushroom", None),
    ("eat", "item", "fire_flower", None),
    ("hurt", "enemy", "spiky", None),
    ("jump", None, None, None),
]
KILL, JUMP, EAT = {"action": "kill"}, {"action": "jump"}, {"action": "eat"}
SUBJECTS = [KILL, KILL | {"means": "stomp"}, {"action": "appear", "kind": "enemy"}, EAT]
REFERENCES = [JUMP, EAT | {"target": "mushroom"}, KILL | {"target": "spiky"}, {"action": "appear"}]


def programs():
    for ask in ("target", "means", "place", "third", "count", "form", "stage"):
        state = ask in ("form", "stage")
        relations = (
            ["when"] if state else ["before", "after", "previous", "next"][: 2 if ask == "count" else 4]
        )
        for subject in [{"ask": ask}] if state else [{"ask": ask, "of": of} for of in SUBJECTS]:
            yield subject
            for relation in relations:
                yield from (subject | {"relation": relation, "reference": other} for other in REFERENCES)


PROGRAMS = list(programs())


def log_from(steps):
    """Events with the forms that follow from them."""
    log, form = [], "super"
    for frame, (action, kind, target, means), place, visible, trace, thing in sorted(
        steps, key=lambda s: s[0]
    ):
        if action == "hurt" and form == "small":
            continue
        words = {"action": action, "kind": kind, "target": target, "means": means, "place": place}
        log.append(
            words
            | {
                "episode": 0,
                "event": len(log),
                "frame": frame,
                "form": form,
                "stage": "cave",
                "object": thing,
            }
            | {"visible": visible, "trace": trace, "cause": -1, "x": 0, "y": 0}
        )
        if plain.changes_form(log[-1]):
            lower = {"fire": "super", "super": "small"}.get(form)
            form = {"mushroom": "super", "fire_flower": "fire"}.get(target, lower)
    return log


def judged(programs, log, end):
    episodes = pa.table({"episode": [0], "frames": [300], "stage": ["cave"], "split": ["test"]})
    words = ("action", "kind", "target", "means", "place")
    events = pa.Table.from_pylist(log)
    events = events.cast(
        pa.schema([f.with_type(pa.string()) if f.name in words else f for f in events.schema])
    )
    clip = {"episode": 0, "begin": BEGIN, "end": end}
    questions = pa.Table.from_pylist([clip | {"program": json.dumps(program)} for program in programs])
    run = rerun(log_of([episodes], [events]), questions)
    return [
        plain.Reading(token_of(Ask(ask), value), Subset(subset).name, evidence)
        if doubt == Doubt.NONE
        else None
        for ask, (doubt, value, subset), evidence in zip(
            run.programs["ask"].tolist(),
            run.verdicts[["doubt", "value", "subset"]].tolist(),
            run.numbers().to_pylist(),
            strict=True,
        )
    ]


def random_clip(random):
    """A log and its clip's end. Gaps and traces crowd round the limits."""
    end, frame, steps = BEGIN + random.choice([72, 96, 120, 144]), random.randint(12, 55), []
    sights = [(True, 14)] * 12 + [(False, 14), (True, 5), (True, 6), (True, 40)]
    for _ in range(random.randint(1, 9)):
        happening = random.choice([*HAPPENINGS[:4], *HAPPENINGS, HAPPENINGS[-1]])
        place = random.choice(["ground", "air", "hill", None])
        thing = 10 * HAPPENINGS.index(happening) + random.randint(1, 3)
        steps.append((frame, happening, place, *random.choice(sights), thing))
        frame += random.choice([25, 18, 18, 12, 12, 7, 7, 6, 3, 2, 0])
    if random.random() < 0.3:
        steps.append((end + random.randint(-9, 8), random.choice(HAPPENINGS), "air", True, 14, 9))
    return log_from(steps), end


def test_the_judge_agrees_with_the_plain_reading():
    reached = set()

    @settings(max_examples=500)
    @given(st.randoms(use_true_random=True).map(random_clip))
    def agree(clip):
        log, end = clip
        for program, verdict in zip(PROGRAMS, judged(PROGRAMS, log, end), strict=True):
            assert verdict == plain.read(program, log, BEGIN, end, "cave"), program
            reached.add((program["ask"], program.get("relation"), verdict and verdict.subset))

    agree()
    for program in PROGRAMS:
        ask, relation = program["ask"], program.get("relation")
        subsets = ["NT"] if not relation else ["ET"] if ask == "stage" else ["ET", "HT"]
        assert {(ask, relation, subset) for subset in [None, *subsets]} <= reached


def kills_around_a_jump(*frames):
    kills = [
        (frame, happening, "ground", True, 14, 1)
        for frame, happening in zip(frames, HAPPENINGS, strict=False)
    ]
    return log_from([*kills, (80, HAPPENINGS[-1], "ground", True, 14, 0)])


@pytest.mark.parametrize(
    ("ask", "relation", "frames", "expected"),
    [
        ("target", "before", [50, 100], ("goomba", "HT", [0, 1, 2])),
        ("target", "after", [50, 100], ("red_koopa", "HT", [0, 1, 2])),
        ("target", "after", [87], ("goomba", "ET", [0, 1])),
        ("target", "after", [86], None),
        ("target", "previous", [40, 60, 100], ("red_koopa", "HT", [0, 1, 2, 3])),
        ("target", "next", [40, 100, 107], ("red_koopa", "HT", [0, 1, 2, 3])),
        ("target", "next", [40, 100, 106], None),
        ("means", "before", [50, 100], None),
        ("count", "after", [50], ("0", "HT", [0, 1])),
        ("count", "after", [100, 103], ("2", "ET", [0, 1, 2])),
        ("count", "after", [100, 102], None),
        ("count", "before", [37], ("1", "ET", [0, 1])),
        ("count", "before", [36], None),
        ("count", "before", [17], None),
        ("count", "before", [16], ("0", "ET", [1])),
        ("count", "after", [142], ("1", "ET", [0, 1])),
        ("count", "after", [143], None),
        ("count", "after", [156], None),
        ("count", "after", [157], ("0", "ET", [0])),
    ],
)
def test_worked_examples_on_both_sides_of_each_limit(ask, relation, frames, expected):
    program = {"ask": ask, "of": KILL, "relation": relation, "reference": JUMP}
    log = kills_around_a_jump(*frames)
    assert judged([program], log, 150) == [expected]
    assert plain.read(program, log, BEGIN, 150, "cave") == expected
