import json
import re
from collections import Counter

import pytest
from folders import MAIN, Play, copy_of, rows

import mariogen
from mariogen.cli import generating
from mariogen.errors import InputError
from mariogen.evaluation.sampling import select
from mariogen.pipeline import stream
from mariogen.pipeline.build import build, build_missing
from mariogen.pipeline.config import Config, write_starter
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.pipeline.verify import find_faults
from mariogen.qa.plans import PLANS
from mariogen.qa.proofreading import checked_wording
from mariogen.qa.settings import QUESTIONS_PER_HOUR, BuildSettings

OWN = """
[subsets.Mine]
relations = ["none", "after"]
references = { action = "jump" }

[[subsets.Mine.questions]]
ask = "Count"
of = [{ action = "kill" }, { action = "eat", target = "coin" }]
wordings = ["Tally the {{ it.plural }} {{ when }}."]

[[subsets.Mine.questions]]
ask = "target"
of = { action = "kill" }
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "mine.toml").write_bytes(text.encode())
        return tmp_path / "mine.toml"

    return save


def test_the_starter_files_change_nothing(folder, tmp_path):
    write_starter(tmp_path)
    config, usual = Config(tmp_path / "settings.toml"), BuildSettings()
    settings = config.build_settings()
    assert config.simulation() == Simulation(SimulationSettings(), {}) and config.subsets == MAIN
    assert settings.model_dump(exclude={"subsets"}) == usual.model_dump(exclude={"subsets"})
    assert {name: settings.plan(name) for name in PLANS} == PLANS
    assert {name: settings.size_of(name, 1) for name in QUESTIONS_PER_HOUR} == QUESTIONS_PER_HOUR
    path = copy_of(folder, tmp_path)
    build(path, MAIN, settings)
    assert mariogen.load(path).folder.manifest.files == mariogen.load(folder).folder.manifest.files


def test_the_starter_s_example_is_a_subset(tmp_path):
    write_starter(tmp_path)
    file = tmp_path / "settings.toml"
    usual, example = file.read_text().split("--subset SHELLS.")
    file.write_text(usual + re.sub(r"(?m)^# ?", "", example))
    assert checked_wording(Config(file).build_settings()).settings.new_subsets == ["SHELLS"]


def test_init_keeps_a_user_s_file(tmp_path):
    (tmp_path / "kill.jinja").write_text("mine")
    assert [name for name, written in write_starter(tmp_path).items() if not written] == ["kill.jinja"]
    assert (tmp_path / "kill.jinja").read_text() == "mine"


def test_options_win_over_the_file(saved):
    text = "[simulate]\nseed = 4\ndifficulty = 1\n[build-qa]\nfps = 8\nseed = 4\nhold_outs.wordings = 0.5"
    config = Config(saved(text))
    assert config.simulation(seed=0, difficulty=None).settings == SimulationSettings(difficulty=1)
    settings = config.build_settings(None, {"kills": ["goomba:stomp"], "wordings": None}, seed=0)
    assert settings == BuildSettings(fps=8, hold_outs={"kills": ["goomba:stomp"], "wordings": 0.5})


def test_a_file_may_be_saved_on_windows(saved):
    clean = Config(saved(OWN)).build_settings()
    assert Config(saved("\ufeff" + OWN.replace("\n", "  \r\n"))).build_settings() == clean


def test_rates_outlive_their_file(saved, tmp_path):
    file = saved("[simulate]\nenemies = { goomba = 0, Spiky = 3 }\nevents.kick = 2")
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    generating.simulate(0.15, config=file, data=whole)
    generating.simulate(0.02, config=file, data=resumed)
    file.unlink()
    generating.simulate(0.15, data=resumed)
    assert mariogen.load(whole).folder.manifest.files == mariogen.load(resumed).folder.manifest.files
    assert "goomba" not in {event["target"] for event in rows(whole, "events/*")}
    with pytest.raises(InputError, match="enemies, events"):
        generating.simulate(0.2, seed=0, data=whole)
    build(whole, ["PAIRS"], BuildSettings())
    assert not list(find_faults(mariogen.load(whole)))


def test_clip_lengths_and_the_mix_are_kept_for_later_builds(folder, saved, tmp_path):
    text = "[build-qa]\nclip_seconds = [2.5, 8]\nsize = 200\n[subsets]\nNT.mix = { count = 3, place = 1 }\n"
    path = copy_of(folder, tmp_path)
    build(path, ["NT"], Config(saved(text + "ET.mix.state = 1")).build_settings(), "mine")
    build_missing(path, ["ET"], "mine")
    assert {item["end"] - item["begin"] for item in rows(path, "sets/mine/qa/*")} == {60, 192}
    asks = Counter(item["ask"] for item in rows(path, "sets/mine/qa/NT"))
    assert set(asks) == {"count", "place"} and 140 <= asks["count"] <= 160
    assert {item["type"] for item in rows(path, "sets/mine/qa/ET")} == {"state"}


def test_a_new_subset_is_like_any_other(folder, saved, tmp_path):
    path, file = copy_of(folder, tmp_path), saved(OWN)
    build(path, ["mine"], Config(file).build_settings())
    file.unlink()
    data, play, items = mariogen.load(path), Play(path), rows(path, "qa/MINE")
    assert not list(find_faults(data)) and str(tmp_path) not in (path / "manifest.json").read_text()
    assert {json.loads(item["program"]).get("relation") for item in items} == {None, "after"}
    for item in items:
        assert play.read(item).value == item["value"]
        assert item["question"].startswith("Tally") == (item["ask"] == "count")
    assert all(mariogen.score(item.answer, item) for item in data.questions("MINE"))
    plain = select(data, ["MINE"], None, lexicon="plain")
    assert not any("Mario" in item.question for item in plain)
    assert all(item.question.startswith("Tally") for item in plain if item.ask == "count")

    others = rows(folder, "qa/*")
    assert {(i["clip"], i["program"]) for i in items} & {(i["clip"], i["program"]) for i in others}
    assert len({item["id"] for item in items + others}) == len(items + others)


def test_a_stream_takes_a_settings_file(saved, monkeypatch):
    monkeypatch.setattr(stream, "EPISODES_PER_BATCH", 12)
    file = saved('simulate.enemies.goomba = 0\nbuild-qa.subset = "mine"' + OWN)
    questions, _ = next(mariogen.stream(config=file).batches())
    assert {item.subset for item in questions} == {"MINE"}
    assert "goomba" not in {value for item in questions for value in item.option_values}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[simulate]\n# sed = 1\nsed = 1", "line 3: unknown key simulate.sed"),
        ("[simulate]\nseed = 1\n[build-qa]\nseed = -1", "line 4: build-qa.seed"),
        ("\nseed = 1", "line 2: unknown key seed"),
        ("[simulate.enemies]\nyoshi = 1", "line 2: Unknown enemy 'yoshi'"),
        ("[simulate.events]\nkill = 11", "line 2: simulate.events.kill"),
        ("[simulate]\ndifficulty = 0,5", "isn't valid TOML.*line 2"),
        ("[build-qa]\nclip_seconds = [3, nan]", "line 2: build-qa.clip_seconds"),
        ("[subsets.NT]\nmix.cause = 1", "line 1: NT has no family cause"),
        ("[subsets.NT]\nmix.count = 0", "line 1: A mix needs a share"),
        ("[subsets.XT]\nper_hour = 5", "line 1: XT is no bundled subset"),
        (OWN.replace("Mine", "HT"), "line 2: HT is a bundled subset"),
        (OWN.replace("Mine", '"../x"'), "line 2: subsets"),
        (OWN.replace('"target"', '"colour"'), "line 12: Unknown ask 'colour'"),
        (OWN.replace('"target"', '"origin"'), "line 11: origin can't be asked of"),
        (OWN.replace('"target"', '"exists"'), "line 2: .* a subset of their own"),
        (OWN.replace('"coin"', '"goomba"'), "line 8: The target can't be 'goomba'"),
        (OWN.replace('"jump"', '"appear"'), "line 4: .* needs a kind or a target"),
        (OWN.replace('"none", "after"', '"next"'), "line 2: .* no question of count"),
        (OWN.replace("{{ when }}", ""), "line 9: .* would mean both"),
        (OWN.replace("{{ when }}", "{{ wen }}"), "line 9: 'wen' is undefined"),
        pytest.param("#" * 100_001, "larger than the limit", id="huge"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, text, fault):
    with pytest.raises(InputError, match=rf"mine\.toml.*{fault}"):
        checked_wording(Config(saved(text)).build_settings())
