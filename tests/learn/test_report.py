import re
import shutil
from dataclasses import replace

import pytest

import mariogen
from mariogen.learn import report, tables
from mariogen.learn.gallery import exhibits
from mariogen.learn.runs import Run

MARKUP = "<script>alert(1)</script>"


def test_the_report_needs_no_other_file_and_has_every_part(run):
    page = run.report.read_text(encoding="utf-8")
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert {source.split(";")[0] for source in sources} == {"data:image/svg+xml", "data:image/png"}
    assert not re.search(r"url\(|@import|<script|<link", page)
    for part in ("Table 3", "Figure 5", "Figure 4", "Learning curves", "ET without clause", "pairs"):
        assert part in page
    assert page.count("<table>") == page.count("Protocol: <b>labelled</b>") == 5


def test_text_from_users_is_escaped(run, few_questions, tmp_path, monkeypatch):
    data, copy = mariogen.load(few_questions), shutil.copytree(run.path, tmp_path / "run")
    first = exhibits(run, data)[0]
    hostile = first._replace(question=replace(first.question, question=MARKUP, answer=MARKUP))
    monkeypatch.setattr(report, "exhibits", lambda *_: [hostile])
    record = run.record.model_copy(update={"settings": run.settings.model_copy(update={"reader": MARKUP})})
    report.write_report(Run(copy, record), data)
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
