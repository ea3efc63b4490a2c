"""A folder and a run that an earlier mariogen wrote open whole. Keep them, and add more for each format."""

import json
from dataclasses import asdict
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from commands import run
from folders import Play, contents, copy_of, grouped, rows

import mariogen
from mariogen import game
from mariogen.learn.answering import Answerer
from mariogen.pipeline.checks import find_faults
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.schema.question import SCHEMA
from mariogen.store.migrations import ADDED_COLUMNS
from mariogen.store.tables import play_digest

KEPT = Path(__file__).with_name("format-1")
IMPORTED = KEPT.with_name("format-1-imported")  # a log with big deaths, and an earlier copy of it


@pytest.fixture(scope="module")
def data():
    return mariogen.load(KEPT)


def test_it_passes_verify(data):
    assert (len(data.subsets), len(data.questions())) == (8, 80)
    assert list(find_faults(data)) == []


def test_its_questions_keep_their_columns_and_gain_those_that_came_later(data):
    stored, before = {row["id"]: row for row in rows(KEPT, "qa/*")}, contents(KEPT)
    for item in data.questions():
        hops = None if item.keyframes else int("reference" in json.loads(item.program))
        assert asdict(item) == stored[item.id] | {"hops": hops} and "hops" not in stored[item.id]
    assert {item.hops for item in data.questions()} == {None, 0, 1} and contents(KEPT) == before


def test_every_column_since_the_first_release_can_be_added():
    assert set(SCHEMA.names) == {*pq.read_schema(KEPT / "qa/NT.parquet").names, *ADDED_COLUMNS}


def test_every_episode_reads_back(data):
    for episode in rows(KEPT, "episodes/*", "twins/episodes/*"):
        assert play_digest(data.recording(episode["episode"]).scenes) == episode["play"]


def test_every_question_has_its_frames(data):
    assert {data.sample(item, 2).shape for item in data.questions()} == {(2, 240, 320, 3)}


def test_rules_that_play_otherwise_have_another_number():
    simulation = Simulation(SimulationSettings(), {})
    for episode in rows(KEPT, "episodes/00000"):
        same_play = play_digest(simulation.play(episode["episode"]).recording.scenes) == episode["play"]
        assert same_play or episode["rules"] < game.RULES


def test_the_kept_run_still_answers(data):
    """It is the default run's model of case 3, which is right on about 95% of such questions."""
    answerer, items = Answerer(KEPT.with_name("run-format-1")), data.questions("NT,ET,HT")
    right = sum(answerer(data.clip(item), item.question).value == item.value for item in items)
    assert right >= 0.8 * len(items)


def test_format_2_opens_whole_with_its_earlier_build():
    path = KEPT.with_name("format-2")
    assert list(find_faults(mariogen.load(path))) == []
    assert [len(mariogen.load(each).questions()) for each in (path, path / "earlier/1")] == [20, 10]


def test_answers_to_a_released_folder_score_the_same_after_it_is_built_again(data, tmp_path):
    path, file = copy_of(KEPT, tmp_path), tmp_path / "letters.json"
    file.write_text(json.dumps({item.id: "ABCDE"[item.answer_index] for item in data.questions("NT")}))
    assert run("build-qa --subset NT", path).status == 0
    assert json.loads(run(f"score {file} --subset NT --json", path).out)["accuracy"] == 100


def false_hurts(events):
    deaths = {(event["episode"], event["frame"]) for event in events if event["action"] == "die"}
    return [e for e in events if e["action"] == "hurt" and (e["episode"], e["frame"]) in deaths]


@pytest.mark.parametrize("written", [False, True])
def test_faulty_imports_are_put_right_when_read_and_on_disk_when_written(tmp_path, written):
    path, stored = copy_of(IMPORTED, tmp_path), Play(IMPORTED)
    wrong = false_hurts(rows(path, "events/*"))
    if written:
        assert run("simulate --hours 0.001", path).status == 0
    data = mariogen.load(path)
    events = rows(path, "events/recorded-*") if written else data.events().to_pylist()
    assert wrong and not false_hurts(events) and len(events) == len(rows(IMPORTED, "events/*")) - len(wrong)

    beginning, whole = [row for row in data.episodes().to_pylist() if row["episode"] in stored.episodes][3:5]
    assert stored.episodes[beginning["episode"]]["split"] != whole["split"] == beginning["split"]

    blocks = grouped(rows(IMPORTED, "qa/*"), "split", "program", "wording", "option_values")
    sound = [
        block
        for block in blocks
        if not any(
            q["episode"] == beginning["episode"] or any(e in wrong for e in stored.evidence(q)) for q in block
        )
    ]
    assert {item.id for item in data.questions()} == {item["id"] for block in sound for item in block}
    assert 0 < len(sound) < len(blocks) and list(find_faults(data)) == []
    assert not (path / "earlier").exists()
    assert written or contents(path) == contents(IMPORTED)
