import shutil
from collections import Counter

import pyarrow.parquet as pq
import pytest
from commands import run
from folders import MAIN, Play, contents, copy_of, grouped, play, rows, variant

import mariogen
from mariogen.errors import InputError
from mariogen.pipeline.build import build, build_missing
from mariogen.pipeline.checks import find_faults
from mariogen.pipeline.config import write_starter
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.templates import bundled_files
from mariogen.render import SKINS
from mariogen.store.files import locked

SKIN = list(SKINS)[-1]


@pytest.fixture
def path(folder, tmp_path):
    return copy_of(folder, tmp_path)


@pytest.mark.parametrize("subset", ["NT", "HT"])
def test_a_subset_built_alone_and_after_twins_exist_is_the_same(path, subset):
    assert variant(path, [subset.lower()]) == rows(path, f"qa/{subset}")


def test_a_set_stays_beside_the_default_one(folder, path):
    items = variant(path, ["HT", "PAIRS"], seed=1, size=100)
    before, after = contents(folder), contents(path)
    assert [name for name in before if before[name] != after[name]] == ["manifest.json"]
    data = mariogen.load(path, "variant")
    assert [item.id for item in data.questions()] == [item["id"] for item in items]
    assert not {item["id"] for item in items} <= {item.id for item in mariogen.load(path).questions()}
    assert list(find_faults(data)) == list(find_faults(mariogen.load(path))) == []


def test_size_is_met_and_split_60_20_20(path):
    splits = Counter(item["split"] for item in variant(path, ["NT"], size=205))
    assert splits == {"train": 123, "validation": 41, "test": 41}


def test_where_play_is_plenty_a_block_has_one_clip_length_and_every_option_once(path):
    items = [item | {"length": item["end"] - item["begin"]} for item in variant(path, ["NT"], size=100)]
    for split in grouped(items, "split"):
        blocks = grouped(split, "question", "options", "length")
        uneven = [b for b in blocks if sorted(item["answer"] for item in b) != sorted(b[0]["options"])]
        assert len(uneven) <= 1  # the last may be cut short, to meet the size


def test_a_twin_is_played_with_its_parents_keys(folder):
    data = mariogen.load(folder)
    for twin in rows(folder, "twins/episodes/*"):
        keys, inherited = (data.scenes(twin[name]).frames["keys"] for name in ("episode", "parent"))
        assert keys.tolist() == inherited[twin["parent_frame"] :][: twin["frames"]].tolist()


def test_the_smallest_size_gives_one_whole_pair(path):
    assert [len(pair) for pair in grouped(variant(path, ["PAIRS"], size=1), "pair")] == [2]


def test_fps_keeps_only_what_that_rate_can_answer(path):
    assert max(item["min_fps"] for item in rows(path, "qa/HT")) > 2
    items = variant(path, ["NT", "HT", "PAIRS"], fps=2, size=200)
    assert max(item["min_fps"] for item in items) == 2


def test_the_cap_limits_each_subjects_answers_and_they_stay_true(path):
    items, played = variant(path, ["NT"], balance="cap", size=1000), Play(path)
    for split in grouped(items, "split"):
        assert max(map(len, grouped(split, "program", "value"))) <= len(split) // 100
    for item in items:
        assert played.read(item).value == item["value"] == item["option_values"][item["answer_index"]]


def test_a_lexicon_changes_only_the_words(path):
    ours, plain = rows(path, "qa/HT"), variant(path, ["HT"], lexicon="plain")
    assert [(item["id"], item["value"]) for item in ours] == [(item["id"], item["value"]) for item in plain]
    assert {item["answer"] for item in plain if item["value"] == "red_para_koopa"} == {"red winged turtle"}


def test_held_out_kills_and_skin_show_only_in_test(path):
    def is_held(event):
        return (event["target"], event["means"]) == ("goomba", "stomp")

    items = variant(path, ["NT", "HT", "PAIRS"], hold_outs={"kills": ["Goomba:stomp"], "skin": SKIN})
    played = Play(path)
    assert {item["split"] for item in items if any(map(is_held, played.seen(item)))} == {"test"}
    assert any(item["held_out"] for item in items)
    for item in items:
        assert item["held_out"] == any(map(is_held, played.evidence(item)))
        assert item["skin"] == (SKIN if item["split"] == "test" else "default")


def test_held_out_wordings_are_only_in_test(path):
    def shared(items):
        texts = [
            {item["question"] for item in items if (item["split"] == "test") == t} for t in (True, False)
        ]
        assert all(texts)
        return texts[0] & texts[1]

    assert shared(rows(path, "qa/NT"))
    assert not shared(variant(path, ["NT", "HT"], hold_outs={"wordings": 0.25}))


def test_subsets_of_one_set_must_hold_out_the_same(path):
    with pytest.raises(InputError, match="other hold-outs"):
        build(path, ["HT"], BuildSettings(hold_outs={"kills": ["goomba:stomp"]}))


def test_a_missing_subset_gets_the_settings_of_the_others(path, capsys):
    variant(path, ["HT"], size=50, lexicon="plain")
    build_missing(path, MAIN[::2], "variant")
    assert "Building NT first" in capsys.readouterr().err
    texts = pq.read_table(path / "sets/variant/qa/NT.parquet")["question"].to_pylist()
    assert len(texts) == 50 and "Mario" not in "".join(texts)


def test_a_second_writer_is_refused(path):
    with locked(path), pytest.raises(InputError, match="Another mariogen"):
        variant(path)


def test_a_set_keeps_its_settings_after_more_play_and_after_new_play(tmp_path):
    path, words = play(tmp_path / "data", 0.1), tmp_path / "words"
    words.mkdir()
    (words / "jump.jinja").write_text(bundled_files()["jump.jinja"].replace("jumped", "boinged"))
    given = f"--hold-out-kills goomba:stomp --hold-out-skin frost --lexicon plain --templates {words}"
    assert run(f"build-qa --set ood --subset NT {given}", path).status == 0
    shutil.rmtree(words)
    for new_play in ({}, {"overwrite": True, "seed": 1}):
        play(path, 0.15, **new_play)
        status, _, err = run("build-qa --set ood --subset NT --subset HT", path)
        assert status == 0 and "lexicon, hold_outs, templates" in err
        items, played = rows(path, "sets/ood/qa/NT", "sets/ood/qa/HT"), Play(path)
        kills = ((item, (e["target"], e["means"])) for item in items for e in played.seen(item))
        assert {item["split"] for item, kill in kills if kill == ("goomba", "stomp")} == {"test"}
        assert {item["skin"] for item in items if item["split"] == "test"} == {"frost"}
        text = " ".join(item["question"] for item in items)
        assert "boinged" in text and "Mario" not in text


def test_what_is_given_replaces_one_stored_setting_and_reset_replaces_all(path, tmp_path):
    def stored(arguments):
        assert run(f"build-qa --set mine --subset NT {arguments}", path).status == 0
        saved = mariogen.load(path).folder.manifest.sets["mine"]["NT"]
        return saved["size"], saved["lexicon"], saved["hold_outs"]["kills"], saved["hold_outs"]["skin"]

    (tmp_path / "plain.toml").write_text('[build-qa]\nlexicon = "plain"')
    stored("--size 50 --hold-out-kills goomba:stomp")
    assert stored("--hold-out-skin frost") == (50, "mario", ["goomba:stomp"], "frost")
    assert stored(f"--config {tmp_path}/plain.toml") == (50, "plain", ["goomba:stomp"], "frost")
    assert stored("--reset --size 60") == (60, "mario", [], "default")


def test_replaced_questions_are_kept_once_and_may_be_deleted(folder, path):
    build(path, ["NT"], BuildSettings())
    assert not (path / "earlier").exists()
    for _ in range(2):
        build(path, ["NT"], BuildSettings(size=100))
    assert [each.name for each in (path / "earlier").iterdir()] == ["1"]
    assert mariogen.load(path / "earlier/1").questions().table == mariogen.load(folder).questions().table
    shutil.rmtree(path / "earlier")
    assert list(find_faults(mariogen.load(path))) == []


def test_an_edited_question_file_is_kept_and_a_damaged_copy_stops_nothing(path):
    pq.write_table(pq.read_table(path / "qa/NT.parquet")[:7], path / "qa/NT.parquet")
    build(path, ["NT"], BuildSettings())
    assert len(mariogen.load(path / "earlier/1").questions("NT")) == 7
    (path / "earlier/1/manifest.json").write_text("")
    build(path, ["NT"], BuildSettings(size=10))
    assert sorted(each.name for each in (path / "earlier").iterdir()) == ["1", "2"]


def test_the_settings_file_from_init_undoes_no_hold_out(path, tmp_path):
    write_starter(tmp_path / "study")
    command = f"build-qa --set ood --subset NT --size 50 --config {tmp_path}/study/settings.toml"
    run(f"{command} --hold-out-kills goomba:stomp --lexicon plain", path)
    assert "Changing the set's lexicon." in run(command, path).err
    assert mariogen.load(path).folder.manifest.sets["ood"]["NT"]["hold_outs"]["kills"] == ["goomba:stomp"]
