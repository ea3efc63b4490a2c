"""CAUSAL, YESNO and STORY, against the plain log and against the game itself."""

import json
from collections import Counter
from random import Random

import pytest
from folders import Play, copy_of, grouped, play, rewrite, rows, variant
from qa import plain
from qa.plain import ancestors

import mariogen
from mariogen import game
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import find_faults
from mariogen.platformer import PLATFORMER
from mariogen.qa.asks import asks_of
from mariogen.qa.programs.tree import Program
from mariogen.qa.settings import BuildSettings
from mariogen.records import JUMP, RUN
from mariogen.schema import FPS
from mariogen.vocabulary import Action, Target


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = play(tmp_path_factory.mktemp("causes"), 1)
    build(path, ["CAUSAL", "YESNO", "STORY"], BuildSettings())
    return path


@pytest.fixture(scope="module")
def recorded(path):
    return Play(path)


def asking(path, *asks):
    found = [item for item in rows(path, "qa/*") if item["ask"] in asks]
    assert found
    return found


def selected(item, seen, matches):
    """The events that the item's relation picks among the matches."""
    program = json.loads(item["program"])
    if "relation" not in program:
        return matches
    [reference] = [event for event in seen if plain.fits(event, program["reference"])]
    before = [event for event in matches if event["event"] < reference["event"]]
    after = [event for event in matches if event["event"] > reference["event"]]
    together = [event for event in before + after if abs(event["frame"] - reference["frame"]) <= 3]
    sides = {"before": before, "after": after, "previous": before[-1:], "next": after[:1], "when": together}
    return sides[program["relation"]]


def subject(item, recorded):
    seen, pattern = recorded.seen(item), json.loads(item["program"])["of"]
    return selected(item, seen, [event for event in seen if plain.fits(event, pattern)])


def name_as_cause(event, log):
    return plain.name_as_cause(event, log)[0]


def test_every_question_agrees_with_the_plain_reading(path, recorded):
    items = rows(path, "qa/*")
    assert {item["ask"] for item in items} == {"cause", "origin", "action", "exists", "change", "target"}
    for item in items:
        value, _, evidence = recorded.read(item)
        assert (value, evidence) == (item["value"], item["evidence"]), item


def test_a_cause_is_the_one_in_the_log_and_is_seen_in_the_clip(path, recorded):
    for item in asking(path, "cause", "origin"):
        log, [effect] = recorded.logs[item["episode"]], subject(item, recorded)
        chain = list(ancestors(effect, log))
        if item["ask"] == "origin":
            cause = next(event for event in chain if event["action"] == "kill")
        else:
            cause = next(e for e in chain if (e["action"], e["kind"]) != ("appear", "item"))
        assert item["value"] == name_as_cause(cause, log)
        shown = chain[: item["steps"]]
        assert cause in shown
        assert all(event in recorded.seen(item) and event["event"] in item["evidence"] for event in shown)


def test_one_wrong_option_really_happens_and_none_is_a_further_cause(path, recorded):
    for item in asking(path, "cause", "origin"):
        log, [effect] = recorded.logs[item["episode"]], subject(item, recorded)
        wrong = set(item["option_values"]) - {item["value"]}
        happening = wrong & {name_as_cause(event, log) for event in recorded.seen(item)}
        typed = dict(zip(item["option_values"], item["option_types"], strict=True))
        assert happening == {value for value, sort in typed.items() if sort == "in_clip"} != set()
        assert not wrong & {name_as_cause(event, log) for event in ancestors(effect, log)}


def test_yes_means_that_it_happened_and_is_half_of_each_program(path, recorded):
    items = rows(path, "qa/YESNO")
    assert all(item["answer"] == ("yes" if subject(item, recorded) else "no") for item in items)
    for group in grouped(items, "program", "split"):
        assert 2 * sum(item["value"] == "yes" for item in group) == len(group)


def test_each_option_is_right_equally_often(path):
    for group in grouped(rows(path, "qa/CAUSAL", "qa/STORY"), "question", "options", "split"):
        right = Counter(item["answer_index"] for item in group)
        assert max(right.values()) <= -(-len(group) // len(group[0]["options"]))


def test_stories_are_long_scenes_of_levels_three_and_four(path):
    items = rows(path, "qa/STORY")
    assert all(20 <= (item["end"] - item["begin"]) / FPS <= 90 for item in items)
    assert {(item["difficulty"], item["type"] == "causal") for item in items} == {(3, False), (4, True)}


def test_they_pass_verify(path):
    assert list(find_faults(mariogen.load(path))) == []


KILL, AFTER = {"of": {"action": "kill"}}, {"relation": "after", "reference": {"action": "jump"}}


@pytest.mark.parametrize(
    ("program", "nextqa_type", "difficulty"),
    [
        ({"ask": "target", **KILL}, "DO", 1),
        ({"ask": "place", **KILL}, "DL", 1),
        ({"ask": "means", **KILL}, "CH", 1),
        ({"ask": "exists", **KILL}, "DB", 1),
        ({"ask": "count", **KILL, **AFTER}, "DC", 2),
        ({"ask": "target", **KILL, **AFTER}, "TN", 2),
        ({"ask": "action", **AFTER, "relation": "previous"}, "TP", 2),
        ({"ask": "form", **AFTER, "relation": "when"}, "TC", 2),
        ({"ask": "cause", **KILL}, "CW", 2),
        ({"ask": "cause", "of": {"action": "eat"}}, "CH", 2),
        ({"ask": "change", "scene": True, **AFTER, "relation": "next"}, "TN", 3),
        ({"ask": "origin", "scene": True, "of": {"action": "kick"}}, "CH", 4),
    ],
)
def test_a_program_has_a_type_and_a_difficulty(program, nextqa_type, difficulty):
    parsed = Program.from_json(json.dumps(program))
    ask = asks_of(PLATFORMER)[parsed.ask]
    assert (ask.nextqa_type(parsed.root), ask.difficulty(parsed)) == (nextqa_type, difficulty)
    assert json.loads(parsed.to_json()) == program


def play_without(cause, level, seed, keys):
    """The events had the key not been pressed or the enemy not been there, and their first frame."""
    frame = cause["frame"]
    if cause["action"] in ("jump", "shoot"):
        key, keys = JUMP if cause["action"] == "jump" else RUN, keys.copy()
        while frame < len(keys) and keys[frame] & key:
            keys[frame] -= key
            frame += 1
        return game.replay(level, seed, keys).events, 0
    snapshot = game.Forker(level, seed, keys).at(frame - 1)
    return snapshot.play_on(len(keys), {cause["object"]: Target.NONE}).events, frame - 1


def test_without_the_cause_the_effect_does_not_happen(path, recorded):
    data, tried = mariogen.load(path), Counter()
    for item in Random(0).sample(
        [item for item in asking(path, "cause") if item["nextqa_type"] == "CW"], 600
    ):
        seed, [effect] = recorded.episodes[item["episode"]]["seed"], subject(item, recorded)
        cause = list(ancestors(effect, recorded.logs[item["episode"]]))[item["steps"] - 1]
        events, scenes, _ = data.recording(item["episode"])
        others, offset = play_without(cause, game.generate_level(seed), seed, scenes.frames["keys"])
        others["frame"] += offset
        what = ["frame", "action", "target", "means", "x", "y"]
        for again in others[others[what] == events[what][effect["event"]]]:
            # Pre-emption: without this koopa's shell in his hands, he picks up another and does the same.
            assert cause["action"] == "kill" and others[again["cause"]]["action"] == Action.THROW, item
            tried["pre-empted"] += 1
        tried[cause["action"]] += 1
    assert tried.pop("pre-empted", 0) <= 2
    assert set(tried) == {"jump", "shoot", "kill", "appear"}


def further_causes(item, recorded):
    """The values that name the causes behind the one that a question asks for, from the plain log."""
    [effect], log = subject(item, recorded), recorded.logs[item["episode"]]
    chain = list(ancestors(effect, log))
    stomp = next((event for event in chain if event["action"] == "kill"), {"target": None})
    names = {
        "jump": lambda event: f"jump_{event['place']}",
        "hold": lambda event: f"hold_{stomp['target']}",
        "kill": lambda event: f"kill_{event['target']}_{event['place']}",
    }
    return {names[event["action"]](event) for event in chain if event["action"] in names} - {item["value"]}


MIXED = {
    "questions": [
        {"ask": "cause", "of": [{"action": "kill"}, {"action": "eat"}]},
        *({"ask": ask, "of": {"action": "kill"}} for ask in ("target", "means", "count")),
    ]
}


@pytest.mark.parametrize(
    ("subset", "settings"), [("CAUSAL", {"balance": "cap"}), ("MIXED", {"subsets": {"MIXED": MIXED}})]
)
def test_a_true_cause_is_never_a_wrong_option(path, recorded, tmp_path, subset, settings):
    items = variant(copy_of(path, tmp_path), [subset], **settings)
    causal = [item for item in items if item["ask"] in ("cause", "origin")]
    assert sum(bool(further_causes(item, recorded)) for item in causal) > 50
    assert not any(further_causes(item, recorded) & set(item["option_values"]) for item in causal)
    assert subset == "CAUSAL" or {item["ask"] for item in items} == {"cause", "target", "means", "count"}


def test_verify_names_a_wrong_option_that_is_a_true_cause(path, recorded, tmp_path):
    def spoil(items):
        item = next(item for item in items if item["ask"] == "cause" and further_causes(item, recorded))
        item["option_values"][item["answer_index"] - 1] = min(further_causes(item, recorded))

    rewrite(copy := copy_of(path, tmp_path), "qa/CAUSAL.parquet", spoil)
    [fault] = find_faults(mariogen.load(copy))
    assert fault.endswith("a wrong option is a true cause too")
