import json
import shutil
from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from itertools import combinations, permutations

import numpy as np
import pyarrow as pa
import pytest
from folders import play, variant

import mariogen
from mariogen.errors import InputError
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import audit, find_faults
from mariogen.pipeline.logs import read_log
from mariogen.pipeline.recorded.importing import import_logs
from mariogen.pipeline.subsets import checked_wording
from mariogen.pipeline.subsets.storyboard.builder import StoryboardSubset, storyboard_faults
from mariogen.pipeline.subsets.storyboard.keyframes import backdrop_period
from mariogen.pipeline.subsets.storyboard.shots import DELAY, shots_of
from mariogen.platformer import PLATFORMER
from mariogen.qa.ordering import kendall_tau, order_text, parse_order
from mariogen.qa.settings import BuildSettings, HoldOuts
from mariogen.qa.text.templates import bundled_files
from mariogen.qa.text.wording import Wording
from mariogen.records import Look, Pose, Tile
from mariogen.render.backdrops import backdrop_layer
from mariogen.render.layers import compose
from mariogen.render.themes import theme_of
from mariogen.schema.question import SCHEMA
from mariogen.vocabulary import Stage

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


def built(data, **given):
    settings, log = BuildSettings(**given), read_log(data)
    wording = checked_wording(PLATFORMER, settings)
    return StoryboardSubset("STORYBOARD", PLATFORMER, settings).build(data, log, wording, None).table


def table_of(boards):
    return pa.Table.from_pylist([asdict(board) for board in boards], SCHEMA)


def backdrops(stage, cameras):
    return compose([backdrop_layer(cameras, theme_of(stage, "default"), False, True)], len(cameras), False)


def has_mark(sprites, event):
    """By the stored sprites, which the builder never reads."""
    on_screen = sprites[(sprites["x"] > -8) & (sprites["x"] < 328)]
    looks, poses = on_screen["look"], on_screen["pose"]
    if event["action"] in SIGNS:
        return SIGNS[event["action"]] in looks
    return Look[event["target"].upper()] in looks[poses == FATES[event["means"] or event["action"]]]


def test_the_set_has_its_size_and_passes_verify(data):
    boards = data.questions("STORYBOARD")
    assert len(boards) == round(800 * data.hours)
    assert {len(board.keyframes) for board in boards} == set(range(3, 7))
    assert len({(board.episode, *board.evidence) for board in boards}) == len(boards)
    assert list(find_faults(data)) == []


def test_the_columns_that_describe_a_program_are_null(data):
    table = data.questions("STORYBOARD").table
    for column in ("nextqa_type", "difficulty", "steps", "hops", "wording", "needs_reference"):
        assert table[column].null_count == len(table) > 0


def test_each_keyframe_shows_its_own_mark_and_no_other_events(data, events):
    for board in data.questions():
        scenes = data.scenes(board.episode)
        ends = scenes.frames["sprites"].astype(int).cumsum()
        frames = [board.keyframes[index] for index in parse_order(board.value)]
        told = [events[board.episode, number] for number in board.evidence]
        for own, frame in zip(told, frames, strict=True):
            sprites = scenes.sprites[ends[frame - 1] : ends[frame]]
            assert [event for event in told if has_mark(sprites, event)] == [own]


def test_keyframes_share_no_scenery_and_show_neither_end_of_the_play(data):
    for board in data.questions():
        scenes = data.scenes(board.episode)
        cameras = scenes.frames["camera"][sorted(board.keyframes)]
        assert np.diff(cameras, prepend=0).min() >= 320
        assert Tile.GOAL not in scenes.tiles[:, : (cameras[-1] + 320) // 16 + 1]
        assert '"die"' not in board.program


@pytest.mark.parametrize("stage", [Stage.FIELD, Stage.CAVE, Stage.CASTLE])
def test_a_backdrop_repeats_after_its_period(stage):
    period = backdrop_period(stage)
    first, half_way, again = backdrops(stage, 123 + np.array([0, period // 2, period]))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, half_way)


def test_the_backdrops_pixels_dont_tell_the_order(data):
    """The reader looks each picture up among the backdrops of a whole level, and takes the first match."""
    cameras, boards = np.arange(0, 3700, 8), list(data.questions())
    stages = {episode: data.scenes(episode).stage for episode in {board.episode for board in boards}}
    atlas = {stage: backdrops(stage, cameras)[:, ::3, ::3, 0].copy() for stage in set(stages.values())}

    @cache
    def place(episode, frame):
        picture = data.frames(episode, frame, frame + 1)[0, ::3, ::3, 0]
        return cameras[np.count_nonzero(atlas[stages[episode]] == picture, axis=(1, 2)).argmax()]

    errors, taus = [], []
    for board in boards:
        places = [place(board.episode, frame) for frame in board.keyframes]
        truth = data.scenes(board.episode).frames["camera"][board.keyframes]
        errors += list(abs(places - truth % backdrop_period(stages[board.episode])))
        taus.append(kendall_tau(np.argsort(places).tolist(), parse_order(board.value)))
    assert np.quantile(errors, 0.9) <= 8  # so the reader works
    assert abs(np.mean(taus)) <= 0.2


def test_two_actions_or_forms_come_as_often_in_one_order_as_in_the_other(tmp_path):
    boards = variant(play(tmp_path, 4), ["STORYBOARD"], size=1000)
    events = mariogen.load(tmp_path).events()
    firsts = np.searchsorted(events["episode"], [board["episode"] for board in boards])
    for column in ("action", "form"):
        words, pairs = events[column].to_pylist(), Counter()
        for first, board in zip(firsts, boards, strict=True):
            pairs.update(combinations([words[first + number] for number in board["evidence"]], 2))
        surplus = sum(max(count - pairs[later, earlier], 0) for (earlier, later), count in pairs.items())
        assert surplus / pairs.total() < 0.05  # the tau of guessing the commoner order


def test_imported_episodes_are_left_out(data, tmp_path):
    scene = {
        "sceneState": "Castle",
        "marioState": "Tinyform",
        "marioLocation": "air",
        "spriteLocation": "None",
    }
    happenings = [
        ("Scene", "Castle"),
        *[("Eat", "Coin"), ("Shoot", "Fireball"), ("Kick", "Shell")] * 5,
        ("ENDGAME", ""),
    ]
    rows = [
        scene | {"frame": 1 + 40 * index, "action": action, "target": target, "means": ""}
        for index, (action, target) in enumerate(happenings)
    ]
    (log := tmp_path / "1.json").write_text(json.dumps(rows))
    import_logs(tmp_path / "alone", [log])
    with pytest.raises(InputError, match="imported episodes, with no scenes"):
        build(tmp_path / "alone", ["STORYBOARD"], BuildSettings())
    import_logs(path := shutil.copytree(data.path, tmp_path / "mixed"), [log])
    assert built(mariogen.load(path), size=30) == built(data, size=30)


def test_an_id_covers_the_shuffle_and_the_skin_but_not_the_words(data):
    questions = {}
    for given in [{"seed": 0}, {"seed": 1}, {"hold_outs": HoldOuts(skin="dusk")}]:
        for board in built(data, size=800, **given).to_pylist():
            questions[board["clip"], board["program"], tuple(board["keyframes"]), board["skin"]] = board["id"]
    assert len({(clip, program, skin) for clip, program, _, skin in questions}) < len(questions)
    assert len({(clip, program, frames) for clip, program, frames, _ in questions}) < len(questions)
    assert len(set(questions.values())) == len(questions)
    assert built(data, size=30)["id"] == built(data, size=30, lexicon="plain")["id"]


def test_the_seed_fixes_the_set(data):
    assert built(data, size=30) == built(data, size=30)
    assert built(data, size=30)["id"] != built(data, size=30, seed=1)["id"]
    assert built(data, size=30)["split"].value_counts().field("counts").to_pylist() == [18, 6, 6]


def test_templates_and_lexicon_word_the_synopsis(data):
    sections = "".join(
        f"[{title}]\nso {{{{ happened }}}}\n" for title in ("first", "soon", "later", "joined", "last")
    )
    table = built(data, size=10, lexicon="plain", templates={"storyboard.jinja": sections})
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
def test_a_bad_template_is_named(data, extra, message):
    text = bundled_files()["storyboard.jinja"] + extra
    with pytest.raises(InputError, match=rf"storyboard.jinja, line \d+: .*{message}"):
        built(data, templates={"storyboard.jinja": text})


def test_hold_outs_stay_in_the_test_split(data):
    skin = next(name for name in mariogen.render.SKINS if name != "default")
    boards = built(data, hold_outs=HoldOuts(kills=("red_koopa:stomp",), wordings=0.3, skin=skin)).to_pylist()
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
    faults = storyboard_faults(
        log, table_of([replace(board, **change(board))]), Wording(PLATFORMER, BuildSettings())
    )
    assert any(board.id in line and fault in line for line in faults)


def test_verify_finds_two_keyframes_that_fit_one_clause(data, log):
    board = data.questions()[0]
    shots = shots_of(log, board.episode)
    alike = next(pair for pair in permutations(shots, 2) if pair[0].pattern == pair[1].pattern)
    chosen = sorted([*alike, next(shot for shot in shots if shot not in alike)], key=lambda shot: shot.number)
    columns = {"evidence": [s.number for s in chosen], "keyframes": [s.frame + DELAY for s in chosen]}
    spoilt = replace(board, begin=0, end=int(log.frames[board.episode]), **columns)
    assert "can't be told apart" in next(
        storyboard_faults(log, table_of([spoilt]), Wording(PLATFORMER, BuildSettings()))
    )


def test_the_audit_flags_keyframes_that_follow_each_other_closely(data, log):
    boards, model, rng = [], data.questions()[0], np.random.default_rng(0)
    for episode in data.episodes().to_pylist():
        shots = shots_of(log, episode["episode"])
        for start in range(0, len(shots) - 10, 2):
            chosen, shuffle = shots[start : start + 10 : 3], rng.permutation(4)
            columns = {
                "id": str(len(boards)),
                "begin": chosen[0].frame,
                "end": chosen[-1].keyframe + 1,
                "evidence": [shot.number for shot in chosen],
                "keyframes": [chosen[index].keyframe for index in shuffle],
                "value": order_text(np.argsort(shuffle)),
            }
            boards.append(replace(model, episode=episode["episode"], split=episode["split"], **columns))
    leaks = " ".join(audit(data, {"STORYBOARD": table_of(boards)}).leaks())
    assert "overlap" in leaks
    assert "backdrop" in leaks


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
