import html
import json
import re
import shutil
from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest
from folders import rows

import mariogen
from mariogen.learn.report import tables
from mariogen.learn.report.gallery import exhibits
from mariogen.learn.report.page import finding, summarise, write_report
from mariogen.learn.runs import Run, write_predictions
from mariogen.learn.settings import TrainSettings
from mariogen.learn.study import train
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings, HoldOuts

MARKUP = "<script>alert(1)</script>"


def trained(path, **settings):
    """A brief run, and its report."""
    run = Run.open(train(path, TrainSettings(steps=2, device="cpu", **settings)))
    return run, html.unescape(run.report.read_text(encoding="utf-8"))


def table_with(page, heading):
    """The rows of the first table with this heading, each as a dict."""
    for table in re.findall(r"(?s)<table>(.*?)</table>", page):
        headings, *cells = (
            re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row) for row in table.split("</tr>")[:-1]
        )
        if heading in headings:
            return [dict(zip(headings, row, strict=True)) for row in cells]
    return None


def test_the_report_needs_no_other_file_and_has_every_part(run):
    page = run.report.read_text(encoding="utf-8")
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert {source.split(";")[0] for source in sources} == {"data:image/svg+xml", "data:image/png"}
    assert not re.search(r"url\(|@import|<script|<link", page)
    for part in ("Table 3", "Figure 5", "Figure 4", "Learning curves", "ET without clause", "pairs"):
        assert part in page
    assert page.count("<table>") == page.count("Protocol: <b>labelled</b>") == 5


def test_several_seeds_of_matched_cases_with_pairs(path):
    run, page = trained(path, models="ours,Q", cases="1,3", seeds=2, matched=True, encoder_steps=2)
    results = run.results()
    first, last = (fmean(each["accuracy"]["HT"] for each in results[at : at + 2]) for at in (0, 2))
    assert re.findall(r"[\d.]+(?=%)", re.search("<h1>(.*)</h1>", page)[1]) == [f"{first:.1f}", f"{last:.1f}"]
    assert "mean of 2 seeds" in page and "Table 5" in page and "Table 3" not in page
    assert re.fullmatch(rf"{last:.1f} ± \d+\.\d", table_with(page, "ALL")[1]["HT"])
    assert len({row["questions"] for row in table_with(page, "steps")}) == 1
    pairs = fmean(each["probes"]["pairs"] for each in results[:2])
    assert table_with(page, "pairs")[0]["pairs"].startswith(f"{pairs:.1f} ± ")
    assert "<dt>pairs</dt>" in page and "held out" not in page


def test_hold_outs_are_named_and_scored(path):
    kills = Counter(
        f"{row['target']}:{row['means']}" for row in rows(path, "events/*") if row["action"] == "kill"
    )
    kill = kills.most_common(3)[-1][0]
    held = HoldOuts(kills=(kill,), wordings=0.3, skin="dusk")
    build(path, ["NT", "ET", "HT"], BuildSettings(size=300, hold_outs=held), "held")
    run, page = trained(path, models="Q", cases="3", set_name="held")
    assert table_with(page, "held out")[0]["held out"] == f"{run.results()[0]['probes']['held_out']:.1f}"
    assert all(
        words in page for words in (f"kills: {kill}.", "dusk skin", "wordings that training never used")
    )
    assert "accuracy of a model that sees only the question" in page and not table_with(page, "pairs")


def test_the_paper_protocol_is_explained_and_the_other_is_not_named(path):
    _, page = trained(path, protocol="paper", models="ST", cases="1,2")
    assert "<h1>Adding easy temporal questions" in page and "<dt>paper</dt>" in page
    assert page.count("<table>") == page.count("Protocol: <b>paper</b>") == 5
    assert "Where the models look" in page and not re.search(r"\b(labelled|ours)\b", page)


@pytest.mark.parametrize(
    ("right", "verb"), [((0, 1000), "raised"), ((1000, 0), "lowered"), ((0, 1), "made no clear difference")]
)
def test_the_finding_follows_the_figures(run, path, right, verb):
    """`right` is how many of the first HT questions are answered right in each of the two cases."""
    run, data = Run(shutil.copytree(run.path, path / "runs/copy"), run.record), mariogen.load(path)
    items = data.questions("HT", "test")
    for job, count in zip(run.jobs, right, strict=False):
        values = [item.value if index < count else "none" for index, item in enumerate(items)]
        write_predictions(run.path, str(job), [item.id for item in items], values)
        result = json.loads(run.result(job).read_text())
        result["accuracy"]["HT"] = 100 * min(count / len(items), 1)
        run.result(job).write_text(json.dumps(result))
    assert summarise(run, data).finding.startswith(f"Adding temporal questions to training {verb} ")


def test_one_case_has_nothing_to_compare():
    assert re.fullmatch(
        r"With no temporal questions in training, .* was 12\.3%\.", finding((1,), 12.3, 12.3, False)
    )


def test_text_from_users_is_escaped(run, path, monkeypatch):
    data, copy = mariogen.load(path), shutil.copytree(run.path, path / "runs/copy")
    first = exhibits(Run.open(copy), data)[0]
    hostile = first._replace(question=replace(first.question, question=MARKUP, answer=MARKUP))
    monkeypatch.setattr("mariogen.learn.report.page.exhibits", lambda *_: [hostile])
    record = run.record.model_copy(update={"settings": run.settings.model_copy(update={"reader": MARKUP})})
    write_report(Run(copy, record), data)
    page = (copy / "report.html").read_text(encoding="utf-8")
    assert MARKUP not in page
    assert page.count("&lt;script&gt;") == 3


def test_seeds_give_a_mean_with_students_interval():
    assert tables.mean_and_interval([80.0]) == (80, None)
    assert tables.mean_and_interval([80.0, 82.0, 84.0]) == pytest.approx((82, 4.97), abs=0.01)


def test_gains_are_taken_seed_by_seed():
    scores = {(1, 0): 10, (1, 1): 30, (2, 0): 15, (2, 1): 35}
    results = [
        {"model": "ST", "case": case, "seed": seed, "accuracy": dict.fromkeys(tables.COLUMNS, score)}
        for (case, seed), score in scores.items()
    ]
    assert tables.gains_table(results).rows == [["ST", "+ET", *["+5.0 ± 0.0"] * 4]]
