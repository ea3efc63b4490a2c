"""Each format, read back as its users would read it."""

import csv
import json
import runpy
import shlex
import shutil
import subprocess
import sys
from base64 import b64decode
from dataclasses import asdict, replace
from importlib.resources import files
from io import BytesIO

import fsspec
import imageio.v3 as iio
import numpy as np
import pyarrow.parquet as pq
import pytest
import yaml
from folders import rewrite
from PIL import Image
from typer.testing import CliRunner

import mariogen
from mariogen.cli import app
from mariogen.evaluation.sampling import select
from mariogen.export import ExportSettings, export, footage
from mariogen.export.formats import hf, webdataset
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings, HoldOuts
from mariogen.store.manifest import questions_file


@pytest.fixture(scope="module")
def data(folder, tmp_path_factory):
    """A few questions of each sort, with the test split in another skin."""
    path = shutil.copytree(folder, tmp_path_factory.mktemp("exports") / "data")
    settings = BuildSettings(size=50, hold_outs=HoldOuts(skin="dusk"))
    build(path, ["NT", "HT", "PAIRS", "YESNO", "STORY", "STORYBOARD"], settings, "small")
    return mariogen.load(path, "small")


def exported(data, out, format, subsets=("NT", "PAIRS"), limit=4, **settings):
    """The exported questions by id, and the notes."""
    result = export(data, out, ExportSettings(format=format, subsets=subsets, limit=limit, **settings))
    return {item.id: item for item in result.items}, " ".join(result.notes)


def assert_shows(video, data, item):
    """Every frame is close to the drawn one, and closer to it than to a neighbour."""
    decoded = iio.imread(video, plugin="pyav")
    drawn = data.frames(item.episode, item.begin, item.end, skin=item.skin)
    assert decoded.shape == drawn.shape
    decoded, drawn = (frames[:, ::3, ::3].astype(np.int16) for frames in (decoded, drawn))
    errors = np.abs(decoded - drawn).mean(axis=(1, 2, 3))
    assert errors.max() < 6
    assert errors.mean() < min(
        np.abs(decoded[1:] - drawn[:-1]).mean(), np.abs(decoded[:-1] - drawn[1:]).mean()
    )


def load(path):
    return json.loads(path.read_bytes())


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("most_videos", [14, 5])
def test_datasets_loads_every_column_and_the_videos(data, tmp_path, monkeypatch, most_videos):
    import datasets

    monkeypatch.setattr(hf, "MOST_VIDEOS", most_videos)
    items, _ = exported(data, tmp_path / "made", "hf", ("NT", "STORYBOARD"), limit=14)
    out = (tmp_path / "made").rename(tmp_path / "moved")
    assert bool(list(out.rglob("*.mp4"))) != bool(list(out.rglob("*.zip"))) == (most_videos == 5)
    assert set(pq.read_table(list(out.glob("*/metadata.parquet")))["id"].to_pylist()) == set(items)
    splits = datasets.load_dataset(str(out), cache_dir=str(tmp_path / "cache"))
    assert set(splits) == {item.split for item in items.values()} >= {"train", "test"}
    for split, rows in splits.cast_column("video", datasets.Video(decode=False)).items():
        for index, row in enumerate(rows):
            item, video, prompt = items.pop(row["id"]), row.pop("video"), row.pop("prompt")
            assert row == asdict(item) | {"open_ended": False}
            assert item.split == split and item.question in prompt
            if index < 2:
                with fsspec.open(video["path"]) as file:
                    assert_shows(file.read(), data, item)
    assert not items
    assert Image.open(out / "legend.png").width > 320


def test_the_cards_commands_make_the_same_export(tmp_path, monkeypatch):
    def make(name, commands):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        for command in commands:
            assert CliRunner().invoke(app, shlex.split(command)[1:]).exit_code == 0
        out = tmp_path / name / "mariogen-hf"
        return {path.relative_to(out): path.read_bytes() for path in out.rglob("*.*")}

    first = make(
        "first",
        [
            "mariogen simulate --hours 0.1 --seed 3 --players hunter",
            "mariogen build-qa --subset nt --size 100 --seed 2 --hold-out-skin frost --set mine",
            "mariogen simulate --hours 0.2",
            "mariogen export --format hf --limit 2 --lexicon plain --no-rules --set mine --out mariogen-hf",
        ],
    )
    card = (tmp_path / "first/mariogen-hf/README.md").read_text(encoding="utf-8")
    assert "| questions | 100 |" in card and "Too small to judge: NT" in card
    assert make("second", [line for line in card.splitlines() if line.startswith("    mariogen ")]) == first


def test_webdataset_reads_each_clip_once_with_all_its_questions(data, tmp_path, monkeypatch):
    import webdataset as library

    monkeypatch.setattr(webdataset, "CLIPS_PER_SHARD", 2)
    items, _ = exported(data, tmp_path, "webdataset", ("HT",), limit=4, split="test")
    shards = sorted(map(str, tmp_path.glob("test-*.tar")))
    samples = list(library.WebDataset(shards, shardshuffle=False))
    assert len(shards) > 1 and not list(tmp_path.rglob("*.mp4"))
    assert len(samples) == len({item.clip for item in items.values()})
    assert len(samples) == sum(load(tmp_path / "sizes.json").values())
    for sample in samples:
        for row in json.loads(sample["json"])["questions"]:
            item = items.pop(row["id"])
            assert item.question in row.pop("prompt") and item.skin == "dusk"
            assert row == asdict(item) | {"open_ended": False}
        assert_shows(sample["mp4"], data, item)
    assert not items


@pytest.mark.parametrize("with_card", [True, False])
def test_datasets_loads_shards_whose_columns_are_mostly_null(data, tmp_path, monkeypatch, with_card):
    import datasets

    monkeypatch.setitem(footage.ENCODERS, ".mp4", lambda frames: b"video")
    out = tmp_path / "shards"
    subsets = ("NT", "HT", "YESNO", "STORYBOARD")
    items, _ = exported(data, out, "webdataset", subsets, limit=24, split="train", open_ended=True)
    source = {"path": str(out)} if with_card else {"path": "webdataset", "data_files": str(out / "*.tar")}
    samples = datasets.load_dataset(**source, split="train", cache_dir=str(tmp_path / "cache"))
    for sample in samples.cast_column("mp4", datasets.Video(decode=False)):
        assert sample["mp4"]["bytes"] == b"video"
        for row in sample["json"]["questions"]:
            item = items.pop(row["id"])
            assert item.question in row.pop("prompt") and row == asdict(item) | {"open_ended": True}
    assert not items


def test_a_moved_lmms_eval_task_scores_without_mariogen(data, tmp_path):
    items, _ = exported(data, tmp_path / "made", "lmms-eval", ("PAIRS",), lexicon="plain")
    out = (tmp_path / "made").rename(tmp_path / "moved")
    docs = [json.loads(line) for line in (out / "questions.jsonl").read_text().splitlines()]
    assert [doc["id"] for doc in docs] == [item.id for item in select(data, ["PAIRS"], "test", 4, frames=31)]
    assert "Mario" not in docs[0]["prompt"] and "platform game" in docs[0]["prompt"]

    hooks = runpy.run_path(out / "utils.py")
    replies = ["ABCDE"[items[doc["id"]].answer_index] for doc in docs[:3]] + ["I can't tell."]
    marks = [hooks["process_results"](doc, [reply]) for doc, reply in zip(docs, replies, strict=True)]
    assert [mark["accuracy"] for mark in marks] == [1, 1, 1, 0]
    assert hooks["both_right"](mark["both_of_pair"] for mark in marks) == 0.5
    assert all(f"metric: '{name}'," in (out / "mariogen.yaml").read_text() for name in marks[0])
    assert_shows((out / hooks["doc_to_visual"](docs[0])[0]).read_bytes(), data, items[docs[0]["id"]])

    script = f"import utils; print(utils.process_results({docs[0]!r}, [{docs[0]['answer']!r}])['accuracy'])"
    assert subprocess.check_output([sys.executable, "-S", "-c", script], cwd=out, text=True) == "1.0\n"


def test_an_lmms_eval_task_lets_a_model_reason_and_takes_no_letter_when_open(data, tmp_path):
    items, _ = exported(data, tmp_path, "lmms-eval", ("PAIRS",), limit=2, open_ended=True)
    generation = yaml.load((tmp_path / "mariogen.yaml").read_text(), yaml.BaseLoader)["generation_kwargs"]
    assert generation["until"] == [] and int(generation["max_new_tokens"]) > 8000
    process = runpy.run_path(tmp_path / "utils.py")["process_results"]
    for doc in map(json.loads, (tmp_path / "questions.jsonl").read_text().splitlines()):
        letter = "ABCDE"[items[doc["id"]].answer_index]
        replies = (f"Let me see.\n\nAnswer: {answer}" for answer in (doc["answer"], letter))
        assert [process(doc, [reply])["accuracy"] for reply in replies] == [1, 0]


@pytest.mark.parametrize("settings", [{}, {"open_ended": True, "explanations": True, "no_rules": True}])
def test_conversations_teach_replies_that_score(data, tmp_path, settings):
    items, _ = exported(data, tmp_path, "chat", split="train", fps=24, **settings)
    factory = load(tmp_path / load(tmp_path / "dataset_info.json")["mariogen_train"]["file_name"])
    llava, qwen = (load(tmp_path / f"{name}-train.json") for name in ("llava-video", "qwen-vl"))
    for item, first, second, third in zip(items.values(), llava, qwen, factory, strict=True):
        prompt, reply = (turn["content"] for turn in third["messages"])
        prompt = prompt.removeprefix("<video>")
        assert [turn["value"] for turn in first["conversations"]] == [f"<image>\n{prompt}", reply]
        assert [turn["value"] for turn in second["conversations"]] == [f"<video>\n{prompt}", reply]
        assert third["videos"] == [first["video"]] and (tmp_path / first["video"]).is_file()
        assert mariogen.score(reply, item, open_ended=bool(settings)) == 1
        answer = item.answer if settings else "ABCDE"[item.answer_index]
        assert reply.splitlines()[-1] == f"Answer: {answer}" and '"Answer: …"' in prompt
        assert (item.explanation in reply) == ("\nA. " not in prompt) == bool(settings)
        assert prompt.startswith(item.question) == bool(settings)


def test_a_template_that_asks_for_a_bare_letter_gets_one(data, tmp_path):
    ours = files("mariogen.templates").joinpath("prompt.jinja").read_text("utf-8")
    theirs = ours.replace('Your last line must be "Answer: …",', "Reply")
    path = shutil.copytree(data.path, tmp_path / "data")
    build(path, ["NT"], BuildSettings(size=50, templates={"prompt.jinja": theirs}), "bare")
    items, _ = exported(
        mariogen.load(path, "bare"), tmp_path / "out", "chat", ("NT",), 1, split="train", fps=24
    )
    (row,) = load(tmp_path / "out/qwen-vl-train.json")
    assert row["conversations"][1]["value"] == "ABCDE"[items[row["id"]].answer_index]


def test_marioqa_counts_frames_from_one_and_includes_the_last(data, tmp_path):
    items, notes = exported(data, tmp_path, "marioqa", ("PAIRS", "NT"), limit=5)
    assert f"can't hold {5 - len(items)} of the 5 questions" in notes
    rows = load(tmp_path / "filtered_annotations_ALL.json")
    assert rows == load(tmp_path / "filtered_annotations_NT.json") and len(rows) == len(items)
    for row in rows:
        frames = data.clip(items[row["id"]])
        assert row["clip_length"] == row["end_frame"] - row["begin_frame"] + 1 == len(frames)
        for number, frame in ((row["begin_frame"], frames[0]), (row["end_frame"], frames[-1])):
            content = b64decode((tmp_path / (row["video_path"] % number)).read_bytes())
            assert np.array_equal(Image.open(BytesIO(content)), frame)


def test_nextqa_has_choices_open_questions_and_grounding(data, tmp_path):
    items, notes = exported(data, tmp_path, "nextqa", ("PAIRS", "YESNO"), split="validation")
    choices, opens = table(tmp_path / "val.csv"), table(tmp_path / "open_ended/val.csv")
    assert ",".join(choices[0]) == "video,frame_count,width,height,question,answer,qid,type,a0,a1,a2,a3,a4"
    assert [row["answer"] for row in opens] == [item.answer for item in items.values()]
    assert len(choices) == 2 and "can't hold 2 of them" in notes and "val.csv has no CW" in notes
    for row in choices:
        item, grounding = items[row["qid"]], load(tmp_path / "gsub_val.json")[row["video"]]
        assert row[f"a{row['answer']}"] == item.answer and "_" not in row["video"]
        assert grounding["location"].get(item.id, []) == item.spans
        assert grounding["duration"] * grounding["fps"] == int(row["frame_count"])
        video = tmp_path / "videos" / f"{load(tmp_path / 'map_vid_vidorID.json')[row['video']]}.mp4"
        assert_shows(video.read_bytes(), data, item)


def test_nextgqa_has_its_own_tables_and_trains_on_no_descriptive_question(data, tmp_path, monkeypatch):
    monkeypatch.setitem(footage.ENCODERS, ".mp4", lambda frames: b"")
    items, notes = exported(data, tmp_path, "nextqa", ("NT", "HT"), limit=None)
    for name in ("train", "test"):
        theirs, rows = table(tmp_path / f"{name}.csv"), table(tmp_path / f"nextgqa/{name}.csv")
        assert {row["type"][0] for row in theirs} > {"D"}
        assert rows == [
            {"video_id": row.pop("video"), **row, "answer": items[row["qid"]].answer}
            for row in theirs
            if name == "test" or row["type"][0] != "D"
        ]
        assert load(tmp_path / f"nextgqa/gsub_{name}.json") == load(tmp_path / f"gsub_{name}.json")
    assert "nextgqa/train.csv leaves out" in notes


def test_text_in_a_table_stays_text(data, tmp_path):
    def spoil(rows):
        rows[:] = [rows[0] | {"question": '=1+1,"é"\nx', "options": ["@a", "-b", "+c", " =d", "4"]}]

    path = shutil.copytree(data.path, tmp_path / "data")
    rewrite(path, questions_file("small", "NT"), spoil)
    (item,) = exported(mariogen.load(path, "small"), tmp_path / "out", "nextqa", ("NT",))[0].values()
    (row,) = table(tmp_path / "out" / f"{item.split.replace('validation', 'val')}.csv")
    assert row["question"] == "'" + item.question
    assert [row[f"a{index}"] for index in range(5)] == ["'@a", "'-b", "'+c", "' =d", "4"]


def test_dramaqa_has_boxes_and_a_script_in_the_lexicon(data, tmp_path):
    items, _ = exported(data, tmp_path, "dramaqa", ("STORY",), limit=1, split="test", lexicon="plain")
    (row,), (item,) = load(tmp_path / "qa_test_set.json"), items.values()
    assert row["answers"][row["correct_idx"]] == item.answer and (tmp_path / row["video"]).is_file()
    assert (row["videoType"], row["q_level_mem"], row["q_level_logic"]) == ("scene", 3, item.difficulty)

    frames, script = (load(tmp_path / f"{name}.json")[row["vid"]] for name in ("visual", "script"))
    boxes = data.characters(item.episode, item.begin, item.end).select(["min_x", "min_y", "max_x", "max_y"])
    assert len(frames) == (item.end - item.begin) / 8
    assert [
        who["person_info"]["full_rect"] for each in frames for who in each["persons"]
    ] == boxes.to_pylist()
    assert script["contained_subs"] and "mario" not in json.dumps([frames, script]).lower()
    assert all(0 <= float(s["st"]) < float(s["et"]) <= float(script["et"]) for s in script["contained_subs"])


def test_tevis_lists_keyframes_in_their_true_order(data, tmp_path):
    items, _ = exported(data, tmp_path, "tevis", ("STORYBOARD",), limit=2, split="test")
    for row, item in zip(load(tmp_path / "test.json"), items.values(), strict=True):
        assert (row["story_id"], row["synopses"]) == (item.id, [item.question])
        for file, frame in zip(row["keyframes"], sorted(item.keyframes), strict=True):
            still = replace(item, begin=frame, end=frame + 1)
            assert np.array_equal(Image.open(tmp_path / row["movie_id"] / file), data.clip(still)[0])
