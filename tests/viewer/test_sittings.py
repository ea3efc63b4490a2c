"""Sittings of the quiz, as the server keeps them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from viewer.driving import answer, begin, get, right_choice, saved, scored, send

from mariogen.errors import InputError
from mariogen.evaluation.sampling import select
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings
from mariogen.viewer.site import BROWSING


def sample(data, subsets, limit):
    return sorted(select(data, subsets, "test", limit), key=lambda item: item.id)


def test_the_printed_command_scores_exactly_the_sample(serve, path, data, tmp_path):
    url, subsets = serve(path, answers=tmp_path / "a lab's answers"), ["HT", "PAIRS", "STORYBOARD"]
    key, items = begin(url, subsets, 21), sample(data, subsets, 21)
    for number, item in enumerate(items[:-3], 1):
        assert answer(url, key, number, right_choice(item)).status == 200
    build(path, ["NT"], BuildSettings(seed=1))  # which isn't in the sample
    command = get(url, "/api/quiz/sitting", key=key)["command"]
    assert scored(command) == (len(items), pytest.approx(100 - 300 / len(items)))
    first = saved(tmp_path / "a lab's answers" / f"{key}.jsonl")[0]
    assert first == {"id": items[0].id, "prediction": items[0].value, "seconds": 1.5}


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("subset", ["HT", "STORYBOARD"])
def test_a_blind_sitting_is_sent_nothing_that_gives_an_answer_away(serve, data, subset, alone):
    url = serve(data.path, subsets=(subset,), limit=3, alone=alone)
    # Served alone, the quiz has the lab's sample and is blind, whatever is asked for.
    key = begin(url, ["NT"], 9, blind=False) if alone else begin(url, [subset], 3)
    item = sample(data, [subset], 3)[0]
    shown = {"keyframe_count": len(item.keyframes)} if item.keyframes else {"options": item.options}
    shown |= {"question": item.question} | ({} if item.keyframes else {"frames": item.end - item.begin})
    assert get(url, "/api/quiz/question", key=key, number=1) == {"clip": shown}
    assert answer(url, key, 1, right_choice(item)).body == b"null"
    assert get(url, "/api/quiz/question", key=key, number=1) == {
        "clip": shown,
        "reply": {"choice": right_choice(item)},
    }
    sheet = get(url, "/api/quiz/sitting", key=key)
    assert sheet["rows"] == [{"answered": True}, {"answered": False}, {"answered": False}]
    assert "right" not in json.dumps(sheet) and item.id not in json.dumps(sheet)
    assert send(url, f"/quiz/frames.png?key={key}&number=1&first=0&count=8").status == (
        400 if item.keyframes else 200
    )
    cookie = {} if alone else {"Cookie": f"mariogen-sitting={key}"}
    assert {send(url, f"{path}?id={item.id}", **cookie).status for path in BROWSING} == {403}


def test_served_alone_even_a_revealing_sitting_is_blind(serve, url, data):
    key = begin(url, blind=False)
    answer(url, key, 1, [0])
    assert "explanation" in get(url, "/api/quiz/question", key=key, number=1)["clip"]
    assert "explanation" not in get(url, "/api/quiz/question", key=key, number=2)["clip"]
    alone = serve(data.path, alone=True)
    assert "explanation" not in get(alone, "/api/quiz/question", key=key, number=1)["clip"]
    sheet = get(alone, "/api/quiz/sitting", key=key)
    assert (sheet["rows"][0], sheet["command"]) == ({"answered": True}, None)


def test_a_name_steers_nothing(url, answers, capfd):
    name = "../../x'; $(reboot) --data /"
    key = begin(url, limit=1, name=name)
    answer(url, key, 1, [0])
    sheet = get(url, "/api/quiz/sitting", key=key)
    assert sheet["name"] == name and "reboot" not in sheet["command"]
    assert sorted(file.name for file in answers.glob("[!.]*")) == [f"{key}.jsonl", f"{key}.sitting.json"]
    assert sheet["command"] in capfd.readouterr().err
    for bad in (" ", "x" * 81, "\x1b[2J", 7):
        assert send(url, "/api/quiz/begin", {"name": bad}).status == 400


def test_only_a_whole_choice_is_an_answer(url, answers):
    options, board = begin(url), begin(url, ["STORYBOARD"])
    for key, choice in (options, [9]), (options, [0, 1]), (options, []), (board, [0, 1]), (board, [0, 0, 0]):
        assert answer(url, key, 1, choice).status == 400
    assert [saved(file) for file in answers.glob("*.jsonl")] == [[], []]


def test_no_answer_is_lost_or_changed_when_servers_share_a_sitting(serve, data, answers):
    urls, items = [serve(data.path), serve(data.path)], sample(data, ["NT"], 20)
    key = begin(urls[0], ["NT"], 20)
    answer(urls[0], key, 1, [1])
    with ThreadPoolExecutor(8) as pool:
        sent = pool.map(lambda turn: answer(urls[turn % 2], key, turn // 2 + 1, [0]).status, range(40))
        assert set(sent) == {200}
    expected = {item.id: item.option_values[item is items[0]] for item in items}
    assert sorted((row["id"], row["prediction"]) for row in saved(answers / f"{key}.jsonl")) == sorted(
        expected.items()
    )


def test_after_a_rebuild_a_sitting_stops_and_still_scores(serve, path, data):
    url = serve(path)
    key = begin(url)
    for number, item in enumerate(sample(data, ["HT"], 10)[:3], 1):
        answer(url, key, number, right_choice(item))
    build(path, ["HT"], BuildSettings(seed=1))
    assert b"rebuilt" in answer(url, key, 4, [0]).body
    sheet = get(url, "/api/quiz/sitting", key=key)
    assert sheet["rebuilt"] and scored(sheet["command"]) == (10, pytest.approx(30))
    assert send(url, "/api/questions", Cookie=f"mariogen-sitting={key}").status == 200


def test_a_sitting_belongs_to_its_set_and_a_damaged_one_hides_no_other(serve, path, answers):
    build(path, ["HT"], BuildSettings(size=100), "other")
    url = serve(path)
    key, damaged = begin(url), begin(url)
    (answers / f"{damaged}.sitting.json").write_text("{")
    assert {row.get("key") or damaged in row["fault"] for row in get(url, "/api/sittings")} == {key, True}
    assert get(serve(path, "other"), "/api/quiz/sitting", key=key) is None


def test_a_file_of_answers_holds_one_sitting_and_may_predate_it(serve, data, tmp_path):
    file, items = tmp_path / "answers.jsonl", sample(data, ["HT"], 10)
    file.write_text(json.dumps({"id": items[0].id, "prediction": items[0].value}))  # no line break at its end
    url = serve(data.path, answers=file)
    key = begin(url)
    answer(url, key, 2, right_choice(items[1]))
    sheet = get(url, "/api/quiz/sitting", key=key)
    assert [row["answered"] for row in sheet["rows"][:3]] == [True, True, False]
    assert scored(sheet["command"]) == (10, 20) and str(file) in sheet["command"]
    assert b"holds a sitting already" in send(url, "/api/quiz/begin", {"name": "P2"}).body
    file.unlink()
    assert begin(url) != key and get(url, "/api/quiz/sitting", key=key) is None


@pytest.mark.parametrize("text", ["id,prediction\nq1,2", '{"id": "q1", "pre'])
def test_a_foreign_answers_file_is_refused(serve, data, tmp_path, text):
    (file := tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(InputError, match=file.name):
        serve(data.path, answers=file)
    assert file.read_text() == text


def test_a_folder_that_takes_no_answers_can_still_be_browsed(serve, path):
    (path / "quiz").touch()  # permissions wouldn't stop the root user
    url = serve(path, answers=None)
    assert get(url, "/api/questions")["total"] and get(url, "/api/sittings") == []
    assert b"--answers" in send(url, "/api/quiz/begin", {"name": "P1"}).body
