import pytest
from folders import copy_of, rewrite

import mariogen
from mariogen.pipeline.checks import find_faults


@pytest.fixture
def path(folder, tmp_path):
    return copy_of(folder, tmp_path)


def faults(path):
    return "\n".join(find_faults(mariogen.load(path)))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"value": "31"}, "its value"),
        ({"answer": "dragon"}, "its answer"),
        ({"evidence": [9999]}, "its evidence"),
        ({"answer_index": 9}, "its right option"),
        ({"split": "other"}, "its split"),
        ({"end": 10**6}, "its clip is not in the recorded play"),
        ({"program": "{"}, "unreadable program"),
    ],
)
def test_a_wrong_question_is_named(path, change, fault):
    items = rewrite(path, "qa/HT.parquet", lambda items: items[7].update(change))
    assert f"question {items[7]['id']}: {fault}" in faults(path)


@pytest.mark.parametrize("name", ["scenes/00000", "events/00000", "qa/ET", "twins/events/default-00000"])
@pytest.mark.parametrize("damage", ["flipped", "cut", "missing"])
def test_a_damaged_file_is_named(path, name, damage):
    file = path / f"{name}.parquet"
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content[:100] if damage == "cut" else content)
    if damage == "missing":
        file.unlink()
    assert f"{file} {'is missing' if damage == 'missing' else 'does'}" in faults(path)


def test_footage_in_two_splits_is_named(path):
    rewrite(path, "episodes/00000.parquet", lambda episodes: episodes[1].update(play=episodes[0]["play"]))
    assert "episode 1: its footage is in another split too" in faults(path)


def test_a_twin_outside_its_parents_split_is_named(path):
    def move(twins):
        twins[0]["split"] = "train" if twins[0]["split"] == "test" else "test"

    twins = rewrite(path, "twins/episodes/default-00000.parquet", move)
    assert f"episode {twins[0]['episode']}: it isn't in its parent's split" in faults(path)


def test_half_a_pair_is_named(path):
    items = rewrite(path, "qa/PAIRS.parquet", lambda items: items.pop(0))
    assert f"question {items[0]['id']}: it isn't one of two" in faults(path)
