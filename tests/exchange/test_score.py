import json
from pathlib import Path

import pytest
from commands import run
from folders import copy_of

import mariogen
from mariogen.exchange.replies import LETTERS
from mariogen.exchange.sampling import select
from mariogen.pipeline.audit import audit
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings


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
