"""What the server says of questions and predictions."""

import json
import re
from io import BytesIO

import imageio.v3 as iio
import numpy as np
import pytest
from folders import Play, play
from PIL import Image
from viewer.driving import get, scored, send, write_run

import mariogen
from mariogen.figures.sunburst import labels_of
from mariogen.pipeline.build import build
from mariogen.pipeline.logs import read_log
from mariogen.qa.settings import BuildSettings, HoldOuts
from mariogen.viewer.steps import steps_of


def listed(url, **filters):
    total = get(url, "/api/questions", **filters)["total"]
    pages = (get(url, "/api/questions", **filters, offset=offset) for offset in range(0, total, 50))
    return {row["id"]: row for page in pages for row in page["rows"]}


@pytest.mark.parametrize(
    ("search", "phrases"),
    [
        ("Red KOOPA", ["red", "koopa"]),
        ('"red koopa"', ["red koopa"]),
        ("\u201cred koopa\u201d Mario (*", ["red koopa", "mario"]),
        ('many "did mario', ["many", "did mario"]),
        ("3", ["3"]),
    ],
)
def test_search_matches_whole_words_and_phrases(url, data, search, phrases):
    def has(item, phrase):
        return any(re.search(rf"\b{phrase}\b", text.lower()) for text in (item.question, item.answer))

    wanted = {item.id for item in data.questions("ET") if all(has(item, phrase) for phrase in phrases)}
    assert set(listed(url, subset="ET", search=search)) == wanted != set()


def test_an_id_or_a_clip_is_matched_only_from_its_start(url, data):
    item = data.questions("NT")[0]
    assert list(listed(url, search=item.id[:12].upper())) == [item.id]
    assert item.id in listed(url, search=item.clip)
    assert not listed(url, search=item.id[1:]) and not listed(url, search=item.clip[3:])


def test_a_page_is_found_by_any_of_its_questions(url):
    second = get(url, "/api/questions", split="train", offset=50)
    assert get(url, "/api/questions", split="train", around=second["rows"][-1]["id"]) == second


def test_chains_and_times_are_each_questions_own(data):
    log, events, strays, close = read_log(data, with_twins=True), Play(data.path).logs, 0, 0
    for item in data.questions(["CAUSAL", "STORY", "HT"]):
        steps, episode = steps_of(log, item), events[item.episode]
        assert list(steps.roles) == item.evidence and len(steps.links) == item.steps
        assert all(episode[effect]["cause"] == cause for cause, effect in steps.links)
        causes = {number for number, role in steps.roles.items() if role == "cause"}
        assert causes == {cause for cause, _ in steps.links if steps.roles[cause] != "reference"}
        if item.steps:
            assert steps.roles[steps.links[-1][1]] == "evidence"
            strays += sum(episode[number]["cause"] in item.evidence for number in item.evidence) > item.steps

        lines = [
            f"{line['time']} s: {line['text']}" if "time" in line else line["text"]
            for line in steps.explanation
        ]
        assert " ".join(lines) == item.explanation
        told = [n for n, role in steps.roles.items() if role != "excluded" or item.subset != "STORY"]
        frames = [line["frame"] for line in steps.explanation if "time" in line]
        assert frames == [episode[number]["frame"] - item.begin for number in told]
        close += any(0 < gap <= 2 for gap in np.diff(frames))
    assert strays and close  # the sample has links that aren't the question's, and times that round alike


def test_every_subset_has_its_evidence_marked(url, data):
    for subset in data.subsets:
        for item in data.questions(subset)[:10]:
            clip, *twins = get(url, "/api/question", id=item.id)
            marked = [event for event in clip["events"] if event["role"]]
            assert [event["event"] for event in marked] == item.evidence
            assert sum(event["role"] == "reference" for event in marked) == ("reference" in item.program)
            assert [twin["pair"] for twin in twins] == [item.pair] * (subset == "PAIRS")


def test_keyframes_and_videos_are_the_clips_own(url, data):
    item = data.questions("STORYBOARD")[0]
    picture = Image.open(BytesIO(send(url, f"/keyframe.png?id={item.id}&index=1").body))
    assert np.array_equal(picture, data.clip(item)[item.keyframes[1] - item.begin])
    item = data.questions("NT")[0]
    video = iio.imread(send(url, f"/clip.mp4?id={item.id}").body, plugin="pyav")
    assert len(video) == item.end - item.begin


def test_everything_is_called_as_in_the_questions(serve, path):
    build(path, ["NT", "CAUSAL", "YESNO"], BuildSettings(lexicon="plain", size=200), "plain")
    data = mariogen.load(path, "plain")
    write_run(path, "run", {item.id: item.value for item in data.questions()}, "plain")
    url, items = serve(path, "plain"), [item for item in data.questions() if "turtle" in item.answer][::5]
    assert all(row["prediction"] == row["answer"] for row in listed(url, model="run/m").values())
    captions = [
        event["caption"] for item in items for event in get(url, "/api/question", id=item.id)[0]["events"]
    ]
    frames = [boxes for item in items for boxes in get(url, "/api/boxes", id=item.id, first=30, count=24)]
    (guide,) = get(url, "/api/guide", subsets="NT,CAUSAL")
    for words in (
        captions,
        [box["name"] for boxes in frames for box in boxes],
        [label for column in labels_of(data.questions().table).columns for label in column.to_pylist()],
        [entry["name"] for entries in guide["legend"].values() for entry in entries],
    ):
        assert "turtle" in " ".join(words) and not re.search("(?i)koopa|goomba|mario|_", " ".join(words))


def test_predictions_are_shown_only_on_the_set_that_they_were_made_for(serve, path):
    build(path, ["NT"], BuildSettings(hold_outs=HoldOuts(skin="dusk"), size=100), "dusk")
    item = mariogen.load(path, "dusk").questions()[0]
    # Each file has the id of that question, as files do whose ids don't cover the skin.
    for name, folder in ("default", path), ("dusk", path / "sets/dusk"):
        write_run(path, name, {item.id: item.value}, name)
        (folder / "evaluations").mkdir()
        (folder / f"evaluations/{name}.jsonl").write_text(
            json.dumps({"id": item.id, "prediction": item.answer})
        )
    url, own = serve(path, "dusk"), ["dusk/m", "evaluations/dusk.jsonl"]
    assert [row["model"] for row in get(url, "/api/models")] == own
    assert [row["model"] for row in get(url, "/api/predictions", id=item.id)["rows"]] == own
    assert send(url, "/api/questions?model=default/m").status == 400
    assert [row["model"] for row in get(serve(path), "/api/models")] == [
        "default/m",
        "evaluations/default.jsonl",
    ]


def test_saved_replies_are_marked_as_score_marks_them(serve, path, data):
    items = list(data.questions("HT", "test"))
    forms = ["Answer: {letter}", "It was {answer}.", "Answer: {wrong}", "I can't tell."]
    lines = [
        {
            "id": item.id,
            "prediction": forms[index % 4].format(
                letter="ABCDE"[item.answer_index],
                answer=item.answer,
                wrong=item.options[item.answer_index - 1],
            ),
            "cut_off": index % 7 == 0,
        }
        for index, item in enumerate(items)
    ]
    (file := path / "evaluations/model.jsonl").parent.mkdir()
    file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    url = serve(path)
    (model,) = get(url, "/api/models")
    questions, accuracy = scored(f"mariogen score {file} --subset HT --data {path}")
    assert (model["answered"], 100 * model["right"] / questions) == (questions, pytest.approx(accuracy))
    assert 30 < accuracy < 50
    assert get(url, "/api/predictions", id=items[0].id)["rows"][0]["remark"] == "cut off"


def test_a_model_drops_no_question_and_a_damaged_file_hides_no_other(serve, path, data):
    right, wrong = data.questions("NT")[:2]
    for run in ("good", "lost"):
        write_run(path, run, {right.id: right.value, wrong.id: "nothing"})
    (path / "runs/good/predictions/broken.parquet").write_text("x")
    (path / "runs/lost/run.json").write_text("[")
    url, total = serve(path), len(data.questions())
    assert {row["model"]: "fault" in row for row in get(url, "/api/models")} == {
        "good/broken": True,
        "good/m": False,
        "lost/m": True,
    }
    found = get(url, "/api/predictions", id=right.id)
    assert ([row["right"] for row in found["rows"]], found["damaged"]) == ([True], 2)
    assert get(url, "/api/questions", model="good/m")["total"] == total
    for verdict, count in {"answered": 2, "right": 1, "wrong": 1, "unanswered": total - 2}.items():
        assert get(url, "/api/questions", model="good/m", verdict=verdict)["total"] == count


def test_after_a_rebuild_a_run_is_of_an_earlier_build(serve, path, data):
    write_run(path, "run", {item.id: item.value for item in data.questions("HT", "test")})
    url = serve(path)
    assert get(url, "/api/models")[0]["note"] is None
    play(path, data.hours + 0.02)
    build(path, ["HT"], BuildSettings(seed=1))
    now = mariogen.load(path).questions("HT").table["id"].to_pylist()
    assert set(listed(url, subset="HT")) == set(now)  # without a restart
    assert "earlier build" in get(url, "/api/questions", model="run/m")["model"]["note"]
    new = min(set(now) - set(data.questions("HT").table["id"].to_pylist()))
    assert get(url, "/api/predictions", id=new) == {"rows": [], "earlier": 1, "damaged": 0}
