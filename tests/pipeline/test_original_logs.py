"""Importing the original recorder's logs. The logs here are written by hand or from our own play."""

import base64
import json
from collections import Counter

import numpy as np
import pytest
from folders import Play, contents, play, rows
from hypothesis import given, settings
from hypothesis import strategies as st

import mariogen
from mariogen.errors import InputError
from mariogen.export import ExportSettings, export
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import audit, find_faults
from mariogen.pipeline.recorded.importing import import_logs
from mariogen.pipeline.recorded.original_logs import _TARGETS, read_attempts
from mariogen.qa.settings import BuildSettings
from mariogen.render.videos import png
from mariogen.store.manifest import FIRST_RECORDED


def row(frame, action, target="", means="", form="Tinyform", mario="ground in field", sprite="None"):
    return {
        "frame": frame,
        "sceneState": "Field",
        "marioState": form,
        "marioLocation": mario,
        "spriteLocation": sprite,
        "action": action,
        "target": target,
        "means": means,
    }


LOG = [
    row(1, "Scene", "Field"),
    *[row(5, "Appear", "GoombaWing", sprite="hill in field")] * 2,
    row(8, "Jump", mario="air"),
    row(9, "Duck"),
    row(10, "Kill", "Flower", "Fireball", sprite="pipe"),
    *[row(12, "Hold", "Shell")] * 2,
    row(13, "Hold", "Shell"),
    row(14, "Hold", "Shell"),
    row(14, "Throw", "Shell", mario="wood stair"),
    row(15, "Hold", "Shell", mario="? block"),
    row(17, "Hit", "Coin Block", mario="air"),
    row(20, "Mario", "EndSuperform", form="Superform"),
    row(20, "Eat", "Fireflower", form="Superform"),
    row(25, "Mario", "EndFireform", form="Fireform"),
    row(31, "Scene", "Cave"),
    row(33, "Mario", "EndSuperform", form="Superform"),
    row(33, "Die", "Falling", form="Superform", mario="cliff"),
    row(41, "Scene", "Castle"),
    row(46, "ENDGAME"),
]


def saved(tmp_path, log=LOG, name="7.json"):
    (tmp_path / name).write_text(json.dumps(log))
    return tmp_path / name


@pytest.fixture
def frames(tmp_path):
    """Each frame is as bright as its number."""
    (tmp_path / "frames/7").mkdir(parents=True)
    for frame in range(1, 46):
        picture = png(np.full((240, 320, 3), frame, np.uint8))
        (tmp_path / f"frames/7/7_{frame}.dat").write_bytes(base64.encodebytes(picture))
    return tmp_path / "frames"


def test_rows_become_episodes_and_events(tmp_path):
    assert import_logs(tmp_path / "data", [saved(tmp_path)]) == (3, 0, 0)
    episodes, events = rows(tmp_path / "data", "episodes/*"), rows(tmp_path / "data", "events/*")
    assert [(each["frames"], each["stage"], each["outcome"], each["rules"]) for each in episodes] == [
        (30, "field", "finished", 0),
        (10, "cave", "died", 0),
        (5, "castle", "stopped", 0),
    ]
    columns = ("frame", "action", "target", "means", "place", "form")
    assert [tuple(event[name] for name in columns) for event in events] == [
        *[(4, "appear", "para_goomba", None, "hill", "small")] * 2,
        (7, "jump", None, None, None, "small"),
        (9, "kill", "plant", "fireball", "pipe", "small"),
        (11, "hold", "shell", None, "ground", "small"),
        (13, "throw", "shell", None, "stairs", "small"),
        (14, "hold", "shell", None, "block", "small"),
        (16, "hit", "coin_block", None, "air", "small"),
        (16, "eat", "coin", None, "air", "small"),
        (19, "eat", "fire_flower", None, "ground", "super"),
        (24, "hurt", None, None, "ground", "fire"),
        (2, "die", "pit", None, None, "super"),
    ]
    assert {(event["cause"], event["x"], event["y"]) for event in events} == {(None, None, None)}


def test_a_log_saved_again_or_carried_on_adds_only_what_is_new(tmp_path):
    import_logs(tmp_path / "data", [saved(tmp_path)])
    before, again = contents(tmp_path / "data"), tmp_path / "mon été.json"
    text = json.dumps(LOG, indent=2, sort_keys=True).lower().replace("state", "State")
    again.write_bytes(text.replace("location", "Location").replace("\n", " \r\n").encode("utf-8-sig"))
    assert import_logs(tmp_path / "data", [again, again]).added == 0
    assert contents(tmp_path / "data") == before
    longer = saved(tmp_path, [*LOG[:-1], row(46, "Scene", "Cave"), row(50, "Jump")])
    assert import_logs(tmp_path / "data", [longer]) == (1, 3, 0)


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ({}, "list of objects"),
        ([], "no play"),
        (LOG[1:], "begins with a Scene"),
        ([*LOG, row(50, "Jump")], "frame 50: this row follows ENDGAME"),
        ([*LOG[:5], row(2, "Jump")], "never decrease"),
        ([LOG[0], {"action": "Jump"}], "row 2, frame"),
        ([LOG[0], row(10**12, "Jump")], "row 2, frame"),
        ([LOG[0], row(3, "Fly")], "frame 3: 'fly' is no known action"),
        ([LOG[0], row(3, "Kill", "Coin", "Stomp")], "'coin' is no known target of kill"),
        ([LOG[0], row(3, "Jump", mario="lava")], "'lava' is no known place"),
    ],
)
def test_a_bad_log_is_named_and_nothing_is_written(tmp_path, log, cause):
    with pytest.raises(InputError, match=rf"bad\.json.*{cause}"):
        import_logs(tmp_path / "data", [saved(tmp_path), saved(tmp_path, log, "bad.json")])
    assert not (tmp_path / "data").exists()


def test_frames_can_come_later_and_outlive_an_overwrite(tmp_path, frames):
    path, second = tmp_path / "data", FIRST_RECORDED + 1
    import_logs(path, [saved(tmp_path)])
    with pytest.raises(InputError, match="imported without frames"):
        mariogen.load(path).frames(second, 0, 1)
    assert import_logs(path, [saved(tmp_path)], frames) == (0, 3, 3)
    assert import_logs(path, [saved(tmp_path)], frames / "7") == (0, 3, 0)
    data = mariogen.load(play(path, overwrite=True))
    assert data.frames(second, 1, 10, 4)[:, 0, 0, 0].tolist() == [32, 36, 40]
    assert data.frames(second, 0, 2, half=True).shape == (2, 120, 160, 3)
    assert list(find_faults(data)) == []
    for lacking in (data.scenes, data.recording):
        with pytest.raises(InputError, match="no scenes"):
            lacking(second)


@pytest.mark.parametrize("content", [None, b"not base64!", base64.b64encode(png(np.zeros((2, 2, 3), "u1")))])
def test_a_bad_frame_is_named_and_nothing_is_written(tmp_path, frames, content):
    (frames / "7/7_44.dat").unlink()
    if content:
        (frames / "7/7_44.dat").write_bytes(content)
    with pytest.raises(InputError, match=r"7_44\.dat"):
        import_logs(tmp_path / "data", [saved(tmp_path)], frames)
    assert not (tmp_path / "data").exists()


def as_original(recorded):
    """Our own play, as the original recorder would have logged it."""
    names, start = {target.token: name for name, target in _TARGETS.items()} | {None: ""}, 1
    for number in range(30):
        yield row(start, "Scene", recorded.episodes[number]["stage"])
        for event in recorded.logs[number]:
            form = event["form"].replace("small", "tiny") + "form"
            place = (event["place"] or "").replace("stairs", "hard stair").replace("block", "used block")
            what = (
                ("Mario", f"End{form}")
                if event["action"] == "hurt"
                else (event["action"], names[event["target"]])
            )
            yield row(start + event["frame"], *what, event["means"], form, place, place)
        start += recorded.episodes[number]["frames"]


@pytest.mark.parametrize("cut", [1, 2, 9])
@pytest.mark.parametrize("order", [("short", "long"), ("long", "short")])
def test_a_log_and_its_shorter_copy_put_no_play_in_two_splits(folder, tmp_path, order, cut):
    log = list(as_original(Play(folder)))
    starts = [index for index, each in enumerate(log) if each["action"] == "Scene"]
    logs = {"short": log[: starts[3] + cut], "long": log[: starts[6]]}
    for name in order:
        import_logs(tmp_path / "data", [saved(tmp_path, logs[name], f"{name}.json")])
    episodes = rows(tmp_path / "data", "episodes/*")
    if order[0] == "short":
        beginning = episodes.pop(3)
        assert (beginning["level"], episodes[3]["level"]) == order
        assert beginning["split"] == episodes[3]["split"]
    assert len(episodes) == 6 and len({episode["split"] for episode in episodes[3:]}) > 1


def test_questions_come_from_imports_alone(folder, tmp_path, capsys):
    path = tmp_path / "data"
    import_logs(path, [saved(tmp_path, list(as_original(Play(folder))))])
    assert Counter(each["split"] for each in rows(path, "episodes/*")) == {
        "train": 18,
        "validation": 6,
        "test": 6,
    }
    build(path, ["NT", "HT", "CAUSAL"], BuildSettings(size=100))
    assert "name no causes" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"PAIRS.*imported"):
        build(path, ["PAIRS"], BuildSettings())
    data = mariogen.load(path)
    assert list(find_faults(data)) == []
    assert audit(data, {"NT": data.questions("NT").table}).findings["NT"]
    exported = export(data, tmp_path / "out", ExportSettings(format="marioqa", subsets=("NT",)))
    assert len(exported.items) == 100
    assert any("without frames" in note for note in exported.notes)


JUNK = st.recursive(st.none() | st.integers() | st.floats() | st.text(max_size=3), st.lists, max_leaves=2)
WORDS = st.sampled_from(sorted({value for each in LOG for value in each.values()}, key=str))
EDITS = st.lists(
    st.tuples(st.integers(0, len(LOG) - 1), st.sampled_from(list(LOG[0])), WORDS | JUNK), max_size=3
)


@settings(max_examples=300)
@given(EDITS, st.sets(st.integers(0, len(LOG) - 1)), st.none() | st.integers(0, 3000))
def test_any_damaged_log_is_read_or_refused(tmp_path_factory, edits, dropped, cut):
    log = [dict(each) for each in LOG]
    for index, key, value in edits:
        log[index][key] = value
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps([each for index, each in enumerate(log) if index not in dropped])[:cut])
    try:
        attempts = read_attempts(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        for attempt in attempts:
            assert attempt.frames > 0
            assert all(0 <= frame < attempt.frames for frame in attempt.events["frame"])
