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
from mariogen.pipeline.checks import find_faults
from mariogen.pipeline.config import Config, write_starter
from mariogen.pipeline.logs import read_log
from mariogen.pipeline.simulation import Simulation, SimulationSettings
from mariogen.pipeline.subsets import BUNDLED, checked_wording, subset_named
from mariogen.platformer import PLATFORMER
from mariogen.qa.settings import BuildSettings
from mariogen.viewer.steps import steps_of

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
    assert list(settings.subsets) == list(BUNDLED)
    for name in BUNDLED:
        ours, theirs = (subset_named(name, PLATFORMER, each) for each in (settings, usual))
        assert (ours.size(1), ours.lengths, ours.own.mix or {}) == (
            theirs.size(1),
            theirs.lengths,
            theirs.mix,
        )
    path = copy_of(folder, tmp_path)
    build(path, MAIN, settings)
    assert mariogen.load(path).folder.manifest.files == mariogen.load(folder).folder.manifest.files


def test_the_starter_s_example_is_a_subset(tmp_path):
    write_starter(tmp_path)
    file = tmp_path / "settings.toml"
    usual, example = file.read_text().split("--subset SHELLS.")
    file.write_text(usual + re.sub(r"(?m)^# ?", "", example))
    assert checked_wording(PLATFORMER, Config(file).build_settings()).settings.new_subsets == ["SHELLS"]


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


TREES = """
[subsets.NTH]
relations = ["none", "before", "after", "next", "between"]
clip_seconds = 8
questions = [
    { ask = "target", of = { action = "kill" }, nth = [1, 2, -1] },
    { ask = "target", of = { action = "kill" } },
    { ask = "count", of = { action = "jump" } },
]

[subsets.CHAIN]
clip_seconds = 10
tiers = ["HT"]
relations = ["previous", "between", "when"]
questions = [{ ask = "place", of = { action = "jump" } }, { ask = "form" }, { ask = "action" }]
references = [
    { of = { action = "kill" }, nth = 2 },
    { of.action = "kill", relation = "after", nth = 1, reference = { of.action = "eat", nth = -1 } },
]
"""


def test_a_new_subset_may_use_the_whole_tree(folder, saved, tmp_path):
    path = copy_of(folder, tmp_path)
    build(path, ["NTH", "CHAIN"], Config(saved(TREES)).build_settings())
    data, play, items = mariogen.load(path), Play(path), rows(path, "qa/NTH", "qa/CHAIN")
    assert not list(find_faults(data))
    programs = [json.loads(item["program"]) for item in items]
    assert {each.get("nth") for each in programs} == {None, 1, 2, -1}
    assert {each.get("relation") for each in programs} >= {None, "before", "next", "between", "previous"}
    assert not any((each.get("relation"), each.get("nth")) == ("after", 1) for each in programs)
    assert {item["hops"] for item in items} == {0, 1, 2} and len({item["id"] for item in items}) == len(items)
    for item in items:
        value, _, evidence = play.read(item)
        assert (value, evidence) == (item["value"], item["evidence"])
        steps = re.findall(r"Event (\d) is", item["question"])
        assert re.findall(r"which is event (\d)", item["explanation"]) == steps
        assert item["ask"] != "action" or "before the reference" not in item["explanation"]
        counts_forwards = '"before"' in item["program"] and json.loads(item["program"]).get("nth", 0) > 0
        assert item["question"].endswith("Count from the start of the clip.") == counts_forwards
        assert bool(steps) == (item["subset"] == "CHAIN")
    chain = next(item for item in data.questions("CHAIN") if item.hops == 2)
    shown = steps_of(read_log(data), chain)
    assert list(shown.roles) == chain.evidence and list(shown.roles.values()).count("reference") >= 2
    assert sum("frame" in line for line in shown.explanation) == chain.explanation.count(" s: ")
    assert not any("Mario" in item.question for item in select(data, ["CHAIN"], None, lexicon="plain"))


DEEP = '{ of.action = "jump", relation = "next", reference = ' * 65 + '{ action = "kick" }' + " }" * 65


def with_reference(text):
    return OWN.replace('references = { action = "jump" }', f"references = {text}")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[simulate]\n# sed = 1\nsed = 1", "unknown key simulate.sed"),
        ("[simulate]\nseed = 1\n[build-qa]\nseed = -1", "build-qa.seed"),
        ("\nseed = 1", "unknown key seed"),
        ("[simulate.enemies]\nyoshi = 1", "simulate.enemies.yoshi: Unknown enemy 'yoshi'"),
        ("[simulate.events]\nkill = 11", "simulate.events.kill"),
        ("[simulate]\ndifficulty = 0,5", "isn't valid TOML.*line 2"),
        ("[build-qa]\nclip_seconds = [3, nan]", r"build-qa.clip_seconds\[2\]"),
        ("[build-qa]\nhold_outs.kills = ['coin:stomp']", "'coin:stomp' isn't ENEMY:MEANS"),
        ("[subsets.NT]\nmix.cause = 1", "subsets.NT: NT has no family cause"),
        ("[subsets.NT]\nmix.count = 0", "subsets.NT: A mix needs a share"),
        ("[subsets.XT]\nper_hour = 5", "subsets.XT: XT is no bundled subset"),
        (OWN.replace("Mine", "HT"), "subsets.HT: HT is a bundled subset"),
        (OWN.replace("Mine", '"../x"'), "subsets.../x"),
        (OWN.replace('"target"', '"colour"'), "subsets.MINE: Unknown ask 'colour'"),
        (OWN.replace('"target"', '"origin"'), "subsets.MINE: origin can't be asked of"),
        (OWN.replace('"target"', '"exists"'), "subsets.MINE: .* a subset of their own"),
        (OWN.replace('"coin"', '"goomba"'), "subsets.MINE: The target can't be 'goomba'"),
        (OWN.replace('"jump"', '"appear"'), "subsets.MINE: .* needs a kind or a target"),
        (OWN.replace('"none", "after"', '"next"'), "subsets.MINE: .* no question of count"),
        (OWN.replace('"none", "after"', '"between"'), "subsets.MINE: .* no question of count"),
        (OWN.replace('"Count"', '"count"\nnth = 2'), "subsets.MINE: count can't take this nth"),
        (OWN + 'nth = 2\nwordings = "Who died {{ when }}?"', r"wordings\[1\]: .* which match is meant"),
        (OWN + "nth = 0", "subsets.MINE: target can't take this nth"),
        (OWN + "nht = 2", r"unknown key subsets.Mine.questions\[2\].nht"),
        (with_reference('{ of = { action = "jump" } }'), "must pick one event"),
        (with_reference('{ of = { action = "jump" }, nth = 1.5 }'), "An nth is a whole number"),
        (with_reference('{ of = { action = "jump" }, relation = "next" }'), "next needs its reference"),
        (with_reference('{ of = { action = "jump" }, relation = "soon" }'), "Unknown relation 'soon'"),
        (with_reference('{ of = { action = "jump" }, nth = 1, untill = 2 }'), "takes no 'untill'"),
        (
            with_reference('[{ action = "jump" }, { action = "jump", nth = 1 }]'),
            r"references\[2\]: .* under `of`",
        ),
        pytest.param(with_reference(DEEP), "at most 64 selections", id="deep"),
        (OWN + '[[subsets.Mine.questions]]\nask = "order"', "It takes three references"),
        (with_reference('{ of = "jump", nth = 1 }'), "A pattern needs an action"),
        (OWN.replace("{{ when }}", ""), r"questions\[1\].wordings\[1\]: .* would mean both"),
        (OWN.replace("{{ when }}", "{{ wen }}"), r"questions\[1\].wordings\[1\]: 'wen' is undefined"),
        pytest.param("#" * 100_001, "larger than the limit", id="huge"),
    ],
)
def test_a_fault_is_named_with_its_key(saved, text, fault):
    with pytest.raises(InputError, match=rf"mine\.toml.*{fault}"):
        checked_wording(PLATFORMER, Config(saved(text)).build_settings())
