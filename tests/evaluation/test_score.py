import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run
from folders import MAIN, copy_of

import mariogen
from mariogen.evaluation.replies import LETTERS
from mariogen.evaluation.sampling import select
from mariogen.pipeline.build import build
from mariogen.pipeline.checks import audit
from mariogen.qa.settings import BuildSettings
from mariogen.qa.text.templates import bundled_files


@pytest.fixture(scope="module")
def data(folder, tmp_path_factory):
    build(path := copy_of(folder, tmp_path_factory.mktemp("score")), ["STORYBOARD"], BuildSettings(size=40))
    return mariogen.load(path)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, items, reply, **more):
    rows = ({"id": it.id, "prediction": reply(it), **{k: v(it) for k, v in more.items()}} for it in items)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def scored(data, arguments):
    """The report, and its means by subset and slice."""
    status, out, err = run(f"score {arguments} --json", data.path)
    assert status == 0, err
    report = json.loads(out)
    means = {
        (row["subset"], row["slice"]): {name: each["mean"] for name, each in row["measures"].items()}
        for row in report["rows"]
    }
    return report, means


def test_right_answers_score_100_in_every_slice(data):
    save("p", data.questions(split="test"), lambda item: f"The answer is {item.answer}.")
    _, means = scored(data, "p")
    assert {row["accuracy"] for row in means.values()} == {100}
    assert {("NT", "count"), ("ALL", "difficulty 2"), ("PAIRS", "all, both of a pair")} <= set(means)


def test_the_blind_baseline_is_the_audits(data):
    save("p", data.questions("HT", "test"), lambda item: "A")
    finding = audit(data, {"HT": data.questions("HT").table}).findings["HT"][0]
    report, _ = scored(data, "p --subset ht")
    assert list(report["rows"][0]["measures"]["blind"].values()) == list(
        finding.blind["question and options"]
    )


def test_missing_unreadable_unknown_and_repeated_are_told_apart(data):
    items = list(select(data, ["NT"], "test", 10))
    wrong = items[6].answer_index - 1
    replies = [*(item.value for item in items[:6]), items[6].options[wrong], "Who knows?"]
    lines = [f"{item.id},{reply}" for item, reply in zip(items, replies, strict=False)]
    other = data.questions("ET")[0].id
    Path("p.csv").write_text("\n".join(["id,prediction", *lines, lines[0], "q\x1b[2J,A", f"{other},A"]))
    report, _ = scored(data, "p.csv --subset NT --limit 10")
    assert report["accuracy"] == 60
    assert report["outcomes"]["NT"] == {
        "right": 6,
        items[6].option_types[wrong]: 1,
        "unreadable": 1,
        "missing": 2,
    }
    assert (report["unknown"], report["repeated"], report["unselected"]) == (["q\x1b[2j"], [items[0].id], 1)
    out = run("score p.csv --subset NT --limit 10", data.path).out
    assert all(part in out for part in ("60.0 (", "2 missing", "unknown ids", items[0].id))
    assert "\x1b" not in out


def test_one_answer_for_both_clips_gets_no_pair(data):
    items = data.questions("PAIRS", "test")
    answers = {item.pair: item.answer for item in items}
    save("p", items, lambda item: answers[item.pair])
    _, means = scored(data, "p --subset PAIRS")
    assert (means["PAIRS", "all"]["accuracy"], means["PAIRS", "all, both of a pair"]["accuracy"]) == (50, 0)


def test_against_compares_question_by_question(data):
    items = list(select(data, ["ET"], "test", 20))
    save("first", items[:15], lambda item: LETTERS[item.answer_index])
    save("second", items[12:], lambda item: item.value)
    report, means = scored(data, "first --against second --subset ET --limit 20")
    assert [means["ALL", "all"][name] for name in ("accuracy", "against", "difference")] == [75, 40, 35]
    assert report["against"]["only_first"] == [item.id for item in items[:12]]
    assert report["against"]["only_second"] == [item.id for item in items[15:]]
    assert "right on 5 questions" in run("score first --against second --subset ET --limit 20", data.path).out


def test_storyboards_get_exact_order_and_tau(data):
    items = list(select(data, ["STORYBOARD"], None, 4))
    orders = {
        items[0].id: items[0].value,
        items[1].id: items[1].value,
        items[2].id: items[2].value.split()[::-1],
    }
    save("p", items[:3], lambda item: orders[item.id])
    _, means = scored(data, "p --subset STORYBOARD --split all --limit 4")
    assert (means["ALL", "all"]["accuracy"], means["ALL", "all"]["tau"]) == (50, (100 + 100 - 100 + 0) / 4)


def test_grounding_needs_the_right_answer_and_half_of_the_span(data):
    items = [item for item in data.questions("NT", "test") if item.spans]
    exact, wrong, half, wide, absent = [item for item in items if len(item.spans) == 1][:5]

    def span(item):
        start, end = item.spans[0]
        return (
            None
            if item == absent
            else [start, start + (end - start) * {half.id: 2, wide.id: 4}.get(item.id, 1)]
        )

    save(
        "p", [exact, wrong, half, wide, absent], lambda item: "?" if item == wrong else item.value, span=span
    )
    means = scored(data, "p --subset NT")[1]["ALL", "all"]
    totals = [means[name] * len(items) / 100 for name in ("iou", "iop", "acc_gqa")]
    assert totals == pytest.approx([1 + 1 + 1 / 2 + 1 / 4, 1 + 1 + 1 / 2 + 1 / 4, 2])


def test_wups_gives_partial_credit_except_for_counts(data):
    save("p", data.questions("NT", "test"), lambda item: LETTERS[item.answer_index == 0])
    _, means = scored(data, "p --subset NT --wups")
    assert means["NT", "count"]["wups_0"] == means["NT", "event"]["accuracy"] == 0
    assert means["NT", "event"]["wups_0"] > means["NT", "event"]["wups_0.9"] > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv", "absent.csv"),
        ("p", "Check --data"),
        ("p --split dev", "split"),
        ("p --limit 0", "limit"),
    ],
)
def test_bad_input_exits_with_2(data, arguments, cause):
    Path("p").write_text("id,prediction\nq0,A")
    status, out, err = run(f"score {arguments}", data.path)
    assert (status, out) == (2, "") and cause in err


def letter(item):
    return LETTERS[item.answer_index]


@pytest.mark.parametrize(
    "change",
    [
        ["build-qa --size 200"],
        ["build-qa --subset HT --seed 1", "build-qa --subset HT --seed 2 --lexicon plain"],
        ["simulate --hours 0.32", "build-qa"],
        ["simulate --hours 0.01 --seed 1 --overwrite"],
    ],
)
def test_predictions_score_after_a_rebuild_exactly_as_they_did(folder, tmp_path, change):
    data = mariogen.load(copy_of(folder, tmp_path))
    save("p", select(data, MAIN, "test", 300), lambda item: letter(item) if item.begin % 3 else "A")
    arguments = "p --subset NT,ET,HT --limit 300"
    before, _ = scored(data, arguments)
    for command in change:
        assert run(command, data.path).status == 0
    after, _ = scored(data, arguments)
    assert after == before | {"earlier_build": str(data.path / "earlier/1")} != before
    assert "earlier build" in run(f"score {arguments} --lexicon plain", data.path).out


def test_files_of_two_builds_or_of_another_set_are_not_mixed_up(folder, tmp_path):
    path = copy_of(folder, tmp_path)
    for name, options in {
        "old": "--size 100",
        "new": "--size 200",
        "frost": "--set frost --hold-out-skin frost",
    }.items():
        run(f"build-qa --subset NT {options}", path)
        save(name, mariogen.load(path, "frost" if name == "frost" else "default").questions("NT"), letter)
    for arguments, cause in {"new --against old": "another build", "frost": "Give --set frost"}.items():
        status, _, err = run(f"score {arguments}", path)
        assert status == 2 and cause in err


def test_right_answers_in_any_lexicon_of_the_folder_score_100(folder, tmp_path):
    own = bundled_files()["lexicons/mario.toml"].replace('goomba"', 'truffle"')
    build(path := copy_of(folder, tmp_path), ["NT"], BuildSettings(templates={"lexicons/own.toml": own}))
    data = mariogen.load(path)
    for lexicon in ("plain", "own"):
        save("p", select(data, ["NT"], "test", lexicon=lexicon), lambda item: item.answer)
        assert scored(data, "p --subset NT")[0]["accuracy"] == 100


def test_each_file_to_compare_with_gets_its_columns(data):
    items = list(select(data, ["ET"], "test", 20))
    for name, count in {"a": 20, "b": 10, "c": 5}.items():
        save(name, items[:count], letter)
    report, means = scored(data, "a --against b --against c --subset ET --limit 20")
    columns = ("against", "difference", "against_2", "difference_2")
    assert [means["ALL", "all"][name] for name in columns] == [50, 50, 25, 75]
    assert [report[name]["file"] for name in columns[::2]] == ["b", "c"]


def test_a_letter_earns_nothing_where_the_prompt_had_no_options(data):
    save("p", data.questions("NT", "test"), letter)
    assert scored(data, "p --subset NT --open-ended")[0]["accuracy"] == 0


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_the_report_prints_in_any_encoding(data, encoding):
    save("p", data.questions(split="test"), lambda item: item.value)
    Path("p").write_text(Path("p").read_text() + json.dumps({"id": "\u732b", "prediction": "A"}))
    command = [sys.executable, "-m", "mariogen", "score", "p", "--data", data.path]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True, check=True
    )
    assert all(part in done.stdout for part in (b"100.0 (100.0 to 100.0)", b"100 tau", rb"\u732b"))


def test_replies_in_a_lexicon_that_was_edited_since_still_score(folder, tmp_path):
    def build_with(name):
        own = bundled_files()["lexicons/mario.toml"].replace('"goomba"', f'"{name}"')
        build(path, ["NT"], BuildSettings(templates={"lexicons/own.toml": own}, lexicon="own"))
        return mariogen.load(path)

    path = copy_of(folder, tmp_path)
    save("p", build_with("truffle").questions("NT", "test"), lambda item: item.answer)
    assert scored(build_with("chestnut"), "p --subset NT")[0]["accuracy"] == 100


def test_a_runs_predictions_are_scored_only_on_its_own_set(data):
    Path("run/predictions").mkdir(parents=True)
    Path("run/run.json").write_text('{"settings": {"set_name": "plain"}}')
    save("run/predictions/p", data.questions("NT"), letter)
    status, _, err = run("score run/predictions/p", data.path)
    assert status == 2 and "Give --set plain" in err
