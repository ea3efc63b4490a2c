"""The executor and every ask, against the plain reading."""

import json
from itertools import permutations, product
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from qa import plain

from mariogen.pipeline.logs import log_of
from mariogen.platformer import PLATFORMER
from mariogen.qa.asks import asks_of
from mariogen.qa.clips import make_clips
from mariogen.qa.programs.executor import Reject
from mariogen.qa.programs.run import Execution
from mariogen.qa.programs.tree import Program, Tier

BEGIN, CLIPS = 30, 600
HAPPENINGS = [
    ("kill", "enemy", "goomba", "stomp"),
    ("kill", "enemy", "red_koopa", "stomp"),
    ("kill", "enemy", "spiky", "fireball"),
    ("kill", "enemy", "goomba", "shell"),
    ("kill", "enemy", "green_koopa", "stomp"),
    ("appear", "enemy", "goomba", None),
    ("appear", "enemy", "spiky", None),
    ("appear", "item", "mushroom", None),
    ("eat", "item", "mushroom", None),
    ("eat", "item", "fire_flower", None),
    ("hurt", "enemy", "spiky", None),
    ("hit", "block", "coin_block", None),
    ("kick", None, "shell", None),
    ("jump", None, None, None),
]
KILL, JUMP, EAT = {"action": "kill"}, {"action": "jump"}, {"action": "eat"}
STOMP, MUSHROOM = KILL | {"means": "stomp"}, EAT | {"target": "mushroom"}
SUBJECTS = [KILL, STOMP, {"action": "appear", "kind": "enemy"}, EAT]
PATTERNS = [JUMP, MUSHROOM, KILL | {"target": "spiky"}, {"action": "appear"}]
SELECTIONS = [
    {"of": JUMP, "nth": 1},
    {"of": KILL, "nth": -2},
    {"of": JUMP, "relation": "next", "reference": MUSHROOM},
    {"of": JUMP, "relation": "previous", "reference": {"of": KILL, "nth": -1}},
    {"of": KILL, "relation": "after", "reference": {"of": JUMP, "nth": 1}, "nth": 2},
    {
        "of": KILL,
        "relation": "between",
        "reference": {"of": JUMP, "nth": 1},
        "until": {"of": JUMP, "nth": -1},
        "nth": -1,
    },
]
CHAIN = {"of": JUMP, "relation": "next", "reference": SELECTIONS[4]}


def clauses(*relations):
    for relation in relations:
        if relation == "none":
            yield {}
        elif relation == "between":
            ends = [(JUMP, MUSHROOM), (SELECTIONS[0], {"of": JUMP, "nth": -1})]
            yield from ({"relation": relation, "reference": one, "until": other} for one, other in ends)
        else:
            yield from ({"relation": relation, "reference": each} for each in [*PATTERNS, *SELECTIONS, CHAIN])


def programs():
    sides, nearest = ("none", "before", "after", "between"), ("previous", "next")
    for ask in ("target", "means", "place", "third", "cause", "origin", "count", "exists"):
        for of in SUBJECTS:
            picks_one = ask not in ("count", "exists")
            yield from ({"ask": ask, "of": of} | each for each in clauses(*sides, *nearest * picks_one))
            for nth in [1, 2, -1, -2] if ask in ("target", "cause") and of == KILL else []:
                yield from ({"ask": ask, "of": of} | each | {"nth": nth} for each in clauses(*sides))
    for ask, relations in {"form": ("none", "when"), "stage": ("none", "when")}.items():
        yield from ({"ask": ask} | each for each in clauses(*relations))
    yield from ({"ask": "action"} | each for each in clauses("when", *nearest))
    yield from ({"ask": "order", "events": list(each)} for each in permutations([STOMP, *PATTERNS], 3))
    yield from ({"ask": "change"} | each for each in clauses(*nearest))


PROGRAMS = list(programs())


def log_from(steps):
    """Events with the forms that follow from them."""
    log, form = [], "super"
    for frame, (action, kind, target, means), place, visible, trace, thing in sorted(
        steps, key=lambda s: s[0]
    ):
        if action != "hurt" or form != "small":
            words = {"action": action, "kind": kind, "target": target, "means": means, "place": place}
            event = {"episode": 0, "event": len(log), "frame": frame, "form": form, "stage": "cave"}
            log.append(words | event | {"object": thing, "visible": visible, "trace": trace, "cause": None})
            form = plain.form_after(log[-1])
    return log


def execution(programs, *clips):
    """Every program on each clip in turn. A clip is a log and its end."""
    episodes = pa.table({"episode": range(len(clips))})
    events = pa.Table.from_pylist(
        [event | {"episode": n} for n, (log, _) in enumerate(clips) for event in log]
    )
    events = events.set_column(events.column_names.index("cause"), "cause", events["cause"].cast("int64"))
    log, (episode, program_of) = (
        log_of([episodes], [events]),
        np.indices((len(clips), len(programs))).reshape(2, -1),
    )
    asked = make_clips(
        log, episode, np.full(len(episode), BEGIN), np.array([end for _, end in clips])[episode]
    )
    return Execution(log, asked, [Program.from_json(json.dumps(program)) for program in programs], program_of)


def executed(programs, *clips):
    run = execution(programs, *clips)
    evidence = [[] for _ in run.clips]
    for question, event in zip(
        run.evidence.question.tolist(), run.log.events["number"][run.evidence.event].tolist(), strict=True
    ):
        evidence[question].append(event)
    results = zip(run.ask_of, run.results[["reject", "value", "tier"]].tolist(), evidence, strict=True)
    return [
        plain.Reading(run.asks[ask].token(value), Tier(tier).name, events) if reject == Reject.NONE else None
        for ask, (reject, value, tier), events in results
    ]


def random_clip(random, lasting):
    """A log and its clip's end. Gaps and traces crowd round the limits."""
    end, frame, steps = BEGIN + random.choice([72, 120, 144, 240, 240]), random.randint(12, 55), []
    sights = [(True, 14)] * 24 + [(False, 14), (True, 5), (True, 6), (True, 40)]
    for _ in range(random.randint(1, 14)):
        happening = random.choice(
            [*HAPPENINGS[:5], HAPPENINGS[1], HAPPENINGS[4], *HAPPENINGS, *HAPPENINGS[-1:] * 3]
        )
        place = random.choice(["ground", "air", "hill", None])
        thing = 10 * HAPPENINGS.index(happening) + random.randint(1, 3)
        steps.append((frame, happening, place, *random.choice(sights), thing))
        frame += random.choice([40, 25, 18, 18, 12, 12, 12, 7, 7, 6, 3, 2, 0])
    if random.random() < 0.3:
        steps.append((end + random.randint(-9, 8), random.choice(HAPPENINGS), "air", True, 14, 9))
    log = log_from(steps)
    for event in log:
        event["cause"] = random.choice([None, *range(event["event"])[-3:]])
        if lasting:
            event["end_frame"] = event["frame"] + (frames := random.choice([0, 0, 0, 1, 5, 11, 30]))
            event["trace"] += frames
    return log, end


def test_the_programs_here_have_every_ask():
    assert {program["ask"] for program in PROGRAMS} == set(asks_of(PLATFORMER))


def test_the_executor_agrees_with_the_plain_reading():
    reached, random = set(), Random(0)
    clips = [random_clip(random, lasting=number % 3 == 0) for number in range(CLIPS)]
    for ((log, end), program), reading in zip(
        product(clips, PROGRAMS), executed(PROGRAMS, *clips), strict=True
    ):
        assert reading == plain.read(program, log, BEGIN, end), (program, log, end)
        if reading:
            reached |= {(program["ask"], program.get("relation")), (program["ask"], reading.subset)}
            if any(plain.last_frame(log[event]) > log[event]["frame"] for event in reading.evidence):
                reached.add((program["ask"], "lasting"))
            reached |= {("nth", program.get("nth")), json.dumps(program.get("reference"))}

    for program in PROGRAMS:
        ask, relation = program["ask"], program.get("relation")
        tiers = {"stage": ["ET"], "action": ["HT"]}.get(ask, ["ET", "HT"]) if relation else ["NT"]
        tiers = ["HT"] if "events" in program else tiers
        wanted = {
            (ask, relation),
            (ask, "lasting"),
            ("nth", program.get("nth")),
            json.dumps(program.get("reference")),
        }
        assert wanted | {(ask, tier) for tier in tiers} <= reached


def test_a_program_keeps_its_json():
    assert all(json.loads(Program.from_json(json.dumps(each)).to_json()) == each for each in PROGRAMS)


@pytest.mark.parametrize(
    ("clause", "hops"),
    [
        ({}, 0),
        ({"nth": 2}, 0),
        ({"relation": "after", "reference": JUMP}, 1),
        ({"relation": "after", "reference": SELECTIONS[0]}, 1),
        ({"relation": "between", "reference": JUMP, "until": SELECTIONS[2]}, 2),
        ({"relation": "next", "reference": CHAIN}, 3),
    ],
)
def test_hops_is_the_longest_chain_of_references(clause, hops):
    assert Program.from_json(json.dumps({"ask": "target", "of": KILL} | clause)).root.hops == hops


def test_a_chain_of_32_references_is_followed():
    log = log_from(
        [(40 + 10 * k, HAPPENINGS[-1 if k % 2 else k // 2 % 3], "air", True, 14, k) for k in range(34)]
    )
    reference = {"of": KILL, "nth": 1}
    for k in range(1, 32):
        reference = {"of": JUMP if k % 2 else KILL, "relation": "next", "reference": reference}
    program = {"ask": "target", "of": KILL, "relation": "next", "reference": reference}
    assert Program.from_json(json.dumps(program)).root.hops == 32
    assert executed([program], (log, 390)) == [plain.read(program, log, BEGIN, 390)]
    assert executed([program], (log, 390))[0].value == log[32]["target"] == "red_koopa"


def test_only_matches_that_could_change_an_inner_pick_reject_it():
    jumps = [(frame, HAPPENINGS[-1], "ground", True, 14, 0) for frame in (60, 148)]
    log = log_from([*jumps, (90, HAPPENINGS[0], "ground", True, 14, 1)])
    first, last = (
        {"ask": "count", "of": KILL, "relation": "after", "reference": {"of": JUMP, "nth": n}}
        for n in (1, -1)
    )
    assert executed([first, last], (log, 150)) == [("1", "ET", [0, 1]), None]


@pytest.mark.parametrize(
    ("relation", "nth", "tier"), [("before", 2, "ET"), ("after", -1, "ET"), ("after", 2, "HT")]
)
def test_an_nth_needs_its_relation_only_if_that_changes_its_pick(relation, nth, tier):
    program = {"ask": "target", "of": KILL, "relation": relation, "reference": JUMP, "nth": nth}
    assert executed([program], (kills_around_a_jump(45, 60, 100, 120), 150))[0].subset == tier


@pytest.mark.parametrize(
    "program",
    [
        {"ask": "action", "relation": "next", "reference": JUMP},
        {
            "ask": "stage",
            "relation": "when",
            "reference": {"of": KILL, "relation": "next", "reference": JUMP},
        },
    ],
)
def test_min_fps_keeps_a_match_on_the_other_side_out_of_the_references_frame(program):
    run = execution([program], (kills_around_a_jump(71, 100), 150))
    assert run.results[["reject", "period"]].tolist() == [(Reject.NONE, 9)]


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
    assert executed([program], (log, 150)) == [expected]
    assert plain.read(program, log, BEGIN, 150) == expected
