"""From real runs of each task to the page, and the pages that a run writes, in real Chromium."""

import pyarrow.parquet as pq
import pytest
import torch
from folders import copy_of
from playwright.sync_api import expect
from viewer.driving import scrolls_sideways

import mariogen
from mariogen.evaluation.sampling import select
from mariogen.figures.showcase import write_showcase
from mariogen.learn.encoder import features
from mariogen.learn.encoder.network import CHANNELS, SALIENT
from mariogen.learn.models.registry import STEP
from mariogen.learn.report.page import summarise
from mariogen.learn.report.tables import accuracy_table
from mariogen.learn.runs import Run
from mariogen.learn.settings import StoryboardSettings, TaskSettings, TrainSettings
from mariogen.learn.stories.study import Causal, Story
from mariogen.learn.storyboards.study import train_storyboards
from mariogen.learn.study import train
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings

BRIEF = {"steps": 1, "encoder_steps": 1, "device": "cpu"}


@pytest.fixture(scope="module")
def data(folder, tmp_path_factory):
    """With a run of each task. Their features are blank, since encoding would take most of the time."""
    path = copy_of(folder, tmp_path_factory.mktemp("runs"))
    build(path, ["NT", "ET", "HT", "PAIRS", "CAUSAL", "STORY"], BuildSettings(size=60, lexicon="plain"))
    build(path, ["STORYBOARD"], BuildSettings(size=25, lexicon="plain"))

    def blank(_encoder, clip, _drawn):
        return torch.zeros(
            len(range(clip.begin, clip.end, STEP)), SALIENT + 1, CHANNELS, dtype=torch.uint8
        ).numpy()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(features, "_encode", blank)
        train(path, TrainSettings(name="curriculum", **BRIEF))
        for kind in Causal, Story:
            kind(TaskSettings(name=kind.task, **BRIEF)).run(path)
    train_storyboards(path, StoryboardSettings(name="storyboard", **BRIEF))
    return mariogen.load(path)


@pytest.mark.parametrize(
    ("run", "model", "subset"),
    [
        ("curriculum", "ours-case3-seed0", "HT"),
        ("causal", "ours", "CAUSAL"),
        ("story", "MCM", "STORY"),
        ("storyboard", "VQ-Trans", "STORYBOARD"),
    ],
)
def test_a_runs_predictions_are_on_the_page(page, url, data, run, model, subset):
    files = data.path / "runs" / run / "predictions"
    items = select(data, subset, "test", fps=None if run == "storyboard" else 6)
    predicted = {
        row["id"]: row["prediction"] for row in pq.read_table(files / f"{model}.parquet").to_pylist()
    }
    wrong = [item for item in items if predicted[item.id] != item.value]
    page.goto(f"{url}?subset={subset}")
    page.get_by_role("button", name="Show predictions").click()
    page.get_by_text(f"{run}/{model}").first.click()
    share = 100 * (len(items) - len(wrong)) / len(items)
    tally = (
        f"It answered {len(items)} of {len(data.questions(subset))} questions, {share:.1f}% of them right."
    )
    expect(page.locator(".tally")).to_have_text(tally)
    page.get_by_label("verdict").select_option("wrong")
    expect(page.locator("#list .text")).to_have_text([item.question for item in wrong])
    expect(page.locator(".replies dt")).to_have_text(sorted(f"{run}/{file.stem}" for file in files.iterdir()))
    if run != "curriculum":  # whose models may give what is no option
        texts = [dict(zip(item.option_values, item.options, strict=True)) for item in wrong]
        said = [
            text.get(predicted[item.id], predicted[item.id]) for item, text in zip(wrong, texts, strict=True)
        ]
        expect(page.locator("#list .predicted")).to_have_text([f"✗{text}" for text in said])


@pytest.mark.parametrize("width", [1366, 390])
def test_the_demo_page_and_the_report_open_with_the_finding_and_fit(new_page, data, width):
    run, page, demo = Run.open(data.path / "runs/curriculum"), new_page(width), data.path / "demo.html"
    summary, table = summarise(run, data), accuracy_table(run.results())
    write_showcase(data, summary, [table.headings, *table.rows], run.report, demo)
    for file in demo, run.report:
        page.goto(file.as_uri())
        expect(page.locator("h1")).to_have_text(summary.finding)
        expect(page.locator("h1")).to_be_in_viewport()
        assert not scrolls_sideways(page)
        text = page.locator("body").inner_text()
        assert "MarioQA" in text and "koopa" not in text
        before = text[: text.index(summary.terms["NT"])].split()[:-1]
        assert not {"NT", "ET", "HT", "ours", "labelled"} & {word.strip(".,") for word in before}
        expect(page.locator("dl").first.locator("dt")).to_have_text(
            ["NT", "ET", "HT", "case", "ours", "Q", "labelled"]
        )
