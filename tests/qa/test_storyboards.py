import shutil
from dataclasses import asdict, replace
from itertools import permutations

import pyarrow as pa
import pytest

import mariogen
from mariogen.errors import InputError
from mariogen.pipeline.audit import audit
from mariogen.pipeline.build import build
from mariogen.pipeline.logs import read_log
from mariogen.pipeline.verify import find_faults
from mariogen.qa.ordering import order_text, parse_order
from mariogen.qa.proofreading import checked_wording
from mariogen.qa.question import SCHEMA
from mariogen.qa.settings import BuildSettings, HoldOuts
from mariogen.qa.storyboard_checks import storyboard_faults
from mariogen.qa.storyboards import DELAY, StoryboardBuilder, shots_of
from mariogen.qa.templates import bundled_files
from mariogen.qa.wording import Wording
from mariogen.records import Look, Pose

SIGNS = {
    "shoot": Look.SHOT_FLASH,
    "kick": Look.KICK_STAR,
    "throw": Look.THROW_SWOOSH,
    "hold": Look.HOLD_RING,
    "hurt": Look.HURT_BURST,
}
FATES = {
    "stomp": Pose.STOMPED,
    "fireball": Pose.BURNT,
    "shell": Pose.KNOCKED,
    "eat": Pose.EATEN,
    "hit": Pose.BUMPED,
    "break": Pose.BROKEN,
}


@pytest.fixture(scope="module")
def data(folder, tmp_path_factory):
    path = shutil.copytree(folder, tmp_path_factory.mktemp("storyboards") / "data")
    build(path, ["storyboard"], BuildSettings(), "boards")
    return mariogen.load(path, "boards")


@pytest.fixture(scope="module")
def log(data):
    return read_log(data)


@pytest.fixture(scope="module")
def events(data):
    return {(event["episode"], event["event"]): event for event in data.events().to_pylist()}


def built(log, **given):
    settings = BuildSettings(**given)
    return StoryboardBuilder(log, settings).build(checked_wording(settings))


def table_of(boards):
    return pa.Table.from_pylist([asdict(board) for board in boards], SCHEMA)


def has_mark(sprites, event):
    """By the stored sprites, which the builder never reads."""
    on_screen = sprites[(sprites["x"] > -8) & (sprites["x"] < 328)]
    looks, poses = on_screen["look"], on_screen["pose"]
    if event["action"] == "die":
        return Pose.DYING in poses or Look.PIT_SPLASH in looks
    if event["action"] in SIGNS:
        return SIGNS[event["action"]] in looks
    return Look[event["target"].upper()] in looks[poses == FATES[event["means"] or event["action"]]]


def test_the_set_has_its_size_and_passes_verify(data):
    boards = data.questions("STORYBOARD")
    assert len(boards) == round(800 * data.hours)
    assert {len(board.keyframes) for board in boards} == set(range(3, 12))
    assert len({(board.episode, *board.evidence) for board in boards}) == len(boards)
    assert list(find_faults(data)) == []


def test_each_keyframe_shows_its_own_mark_and_no_other_events(data, events):
    for board in data.questions():
        scenes = data.scenes(board.episode)
        ends = scenes.frames["sprites"].astype(int).cumsum()
        frames = [board.keyframes[index] for index in parse_order(board.value)]
        told = [events[board.episode, number] for number in board.evidence]
        for own, frame in zip(told, frames, strict=True):
            sprites = scenes.sprites[ends[frame - 1] : ends[frame]]
            assert [event for event in told if has_mark(sprites, event)] == [own]


def test_the_seed_fixes_the_set(log):
    assert built(log, size=30) == built(log, size=30)
    assert built(log, size=30)["id"] != built(log, size=30, seed=1)["id"]
    assert built(log, size=30)["split"].value_counts().field("counts").to_pylist() == [18, 6, 6]


def test_templates_and_lexicon_word_the_synopsis(log):
    sections = "".join(
        f"[{title}]\nso {{{{ happened }}}}\n" for title in ("first", "soon", "later", "joined", "last")
    )
    table = built(log, size=10, lexicon="plain", templates={"storyboard.jinja": sections})
    for board in table.to_pylist():
        assert board["question"].lower().count("so ") == len(board["keyframes"])
        assert "Mario" not in board["question"]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("[sooner]\n{{ happened }}", "no question uses"),
        ("[first]\nSomething happened", "must say `happened`"),
    ],
)
def test_a_bad_template_is_named(log, extra, message):
    text = bundled_files()["storyboard.jinja"] + extra
    with pytest.raises(InputError, match=rf"storyboard.jinja, line \d+: .*{message}"):
        built(log, templates={"storyboard.jinja": text})


def test_hold_outs_stay_in_the_test_split(log):
    skin = next(name for name in mariogen.render.SKINS if name != "default")
    boards = built(log, hold_outs=HoldOuts(kills=("red_koopa:stomp",), wordings=0.3, skin=skin)).to_pylist()
    openings = {True: set(), False: set()}
    for board in boards:
        in_test = board["split"] == "test"
        assert board["held_out"] == ("red koopa by stomping" in board["question"])
        assert in_test or not board["held_out"]
        assert board["skin"] == (skin if in_test else "default")
        openings[in_test].add(board["question"].split()[0])
    assert any(board["held_out"] for board in boards)
    assert openings[True].isdisjoint(openings[False])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda b: {"value": order_text(parse_order(b.value)[::-1])}, "its answer isn't the order"),
        (lambda b: {"keyframes": b.keyframes[::-1]}, "its answer isn't the order"),
        (lambda b: {"keyframes": [frame + 20 for frame in b.keyframes]}, "aren't those of its events"),
        (lambda b: {"evidence": [*b.evidence, 10**6]}, "no keyframe can show"),
        (lambda b: {"evidence": b.evidence[:2], "keyframes": sorted(b.keyframes)[:2]}, "too few or too many"),
        (lambda b: {"end": max(b.keyframes)}, "outside its clip"),
        (lambda b: {"question": ". ".join(b.question.split(". ")[::-1])}, "doesn't tell its events in order"),
        (lambda b: {"program": "{}"}, "its program isn't"),
        (lambda b: {"split": "test"}, "its split isn't its episode's"),
    ],
)
def test_verify_names_a_spoilt_storyboard(data, log, change, fault):
    board = next(board for board in data.questions(split="train") if len(board.keyframes) > 5)
    faults = storyboard_faults(log, table_of([replace(board, **change(board))]), Wording(BuildSettings()))
    assert any(board.id in line and fault in line for line in faults)


def test_verify_finds_two_keyframes_that_fit_one_clause(data, log):
    board = data.questions()[0]
    shots = shots_of(log, board.episode)
    alike = next(pair for pair in permutations(shots, 2) if pair[0].pattern == pair[1].pattern)
    chosen = sorted([*alike, next(shot for shot in shots if shot not in alike)], key=lambda shot: shot.number)
    columns = {"evidence": [s.number for s in chosen], "keyframes": [s.frame + DELAY for s in chosen]}
    spoilt = replace(board, begin=0, end=int(log.frames[board.episode]), **columns)
    assert "can't be told apart" in next(storyboard_faults(log, table_of([spoilt]), Wording(BuildSettings())))


def test_the_audit_passes_shuffled_keyframes(data):
    result = audit(data, {"STORYBOARD": data.questions().table})
    assert {"100 × τ, as given", "100 × τ, reversed"} < set(result.findings["STORYBOARD"][0].blind)
    assert result.leaks() == []


@pytest.mark.parametrize(
    ("shuffle", "orderer"),
    [
        (lambda order: order, "as given"),
        (lambda order: order[::-1], "reversed"),
        (lambda order: order[2:] + order[:2], "commonest order for its length"),
    ],
)
def test_the_audit_flags_a_fixed_shuffle(data, shuffle, orderer):
    boards = [replace(b, value=order_text(shuffle(list(range(len(b.keyframes)))))) for b in data.questions()]
    leaks = audit(data, {"STORYBOARD": table_of(boards)}).leaks()
    assert any(f"{orderer} scores 100.0" in leak for leak in leaks)
