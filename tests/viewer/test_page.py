"""The page, in real Chromium."""

import json
import re
import shlex
from base64 import b64decode
from io import BytesIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from folders import copy_of, rewrite
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

from mariogen.cli import app

HOSTILE = "</h1><img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>&amp;"


def picture(page, frame, side=0):
    canvas = page.locator("canvas").nth(side)
    expect(canvas).to_have_attribute("data-frame", str(frame))
    png = b64decode(canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
    return np.asarray(Image.open(BytesIO(png)).convert("RGB"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_scene_plays_and_steps_through_its_exact_frames(page, url, data):
    item = data.questions("STORY")[0]
    frames = data.frames(item.episode, item.begin + 400, item.begin + 425)
    page.goto(f"{url}?id={item.id}&frame=400")
    assert np.array_equal(picture(page, 400), frames[0])
    press(page, "Shift+ArrowRight", "ArrowLeft", "b")
    assert np.array_equal(picture(page, 423), frames[23])
    names = data.characters(item.episode, item.begin + 423, item.begin + 424)["name"].to_pylist()
    expect(page.locator(".box")).to_have_text([name.replace("_", " ") for name in names])
    expect(page).to_have_url(f"{url}?id={item.id}&frame=423&boxes=on")
    press(page, "Space")
    expect(page.locator("canvas")).not_to_have_attribute("data-frame", "423")


def test_filters_and_the_chosen_question_live_in_the_address(page, url, data):
    page.goto(url)
    page.get_by_role("button", name="HT", exact=True).click()
    page.get_by_label("split").select_option("train")
    expect(page.locator("#summary")).to_have_text(f"{len(data.questions('HT', 'train')):,} questions")
    items = sorted(data.questions("HT", "train"), key=lambda item: item.id)
    page.goto(f"{url}?subset=HT&split=train&id={items[50].id}")
    for index, act in (50, page.reload), (49, lambda: press(page, "ArrowUp")), (50, page.go_back):
        act()
        expect(page.locator(".card", has_text="Source")).to_contain_text(items[index].id)
        expect(page.locator("#list [aria-current] .text")).to_have_text(items[index].question)
    press(page, "/", *"zzz")
    expect(page.locator("main")).to_have_text("No question passes these filters.")


def test_twins_chains_and_keyframes(page, url, data):
    pair = sorted(data.questions("PAIRS"), key=lambda item: item.pair)[:2]
    page.goto(f"{url}?id={pair[0].id}&frame=60")
    for side, item in enumerate(pair):
        assert np.array_equal(picture(page, 60, side), data.clip(item)[60])
    expect(page.locator(".pair h2 b")).to_have_text([item.answer for item in pair])

    item = next(item for item in data.questions("CAUSAL") if item.steps == len(item.evidence) - 1 > 1)
    page.goto(f"{url}?id={item.id}&frame=0")
    expect(page.locator(".link")).to_have_count(item.steps)
    page.locator(".time").first.click()
    expect(page.locator("canvas")).to_have_attribute("data-frame", str(round(item.spans[0][0] * 24)))

    item = data.questions("STORYBOARD")[0]
    page.goto(f"{url}?id={item.id}")
    expect(page.locator(".keyframe kbd")).to_have_text(item.value.split())
    page.locator(".keyframe").last.click()
    expect(page.locator("canvas")).to_have_attribute("data-frame", str(max(item.keyframes) - item.begin))


def test_a_quiz_is_answered_resumed_and_scored(page, url, data, answers):
    items = {item.id: item for item in data.questions("HT")}
    page.goto(f"{url}?view=quiz&subset=HT&size=10")
    for answered, miss in enumerate([0, 1, 0], 1):
        expect(page.locator("button.option").first).to_be_visible()
        expect(page.locator(".mark, .explanation, .card, .option.right")).to_have_count(0)
        item = items[page.url.partition("id=")[2]]
        press(page, "abcde"[(item.answer_index + miss) % len(item.options)])
        expect(page.locator(".outcome")).to_contain_text("Not this time" if miss else "Right")
        expect(page.locator(".mark.reference")).to_have_count(1)
        assert len(answers.read_text().splitlines()) == answered
        press(page, "ArrowDown")
    page.goto(f"{url}?view=quiz&subset=HT&size=10")
    expect(page.locator("#summary")).to_have_text("3 of 10 answered, 2 right")
    command = shlex.split(page.locator("#note code").text_content())
    assert re.search(r"\b20\.0\b", CliRunner().invoke(app, command[1:]).stdout)


def test_a_storyboard_is_ordered_without_its_clip_or_feedback(page, url, data, answers):
    item = data.questions("STORYBOARD")[0]
    page.goto(f"{url}?view=quiz&feedback=off&subset=NT&id={item.id}")
    for index in item.value.split():
        page.get_by_alt_text(f"Keyframe {index}", exact=True).click()
    expect(page.locator("canvas")).to_have_count(0)
    press(page, "Enter")
    expect(page.locator("button.option").first).to_be_visible()
    assert json.loads(answers.read_text()) == {"id": item.id, "prediction": item.value}


def test_an_answer_that_cannot_be_saved_can_be_given_again(page, url, answers):
    page.goto(f"{url}?view=quiz&subset=NT")
    option = page.locator("button.option").first
    option.wait_for()
    answers.mkdir()
    option.click()
    expect(page.locator("#notice")).to_contain_text(str(answers))
    answers.rmdir()
    option.click()
    expect(page.locator("#summary")).to_contain_text("1 of")


def test_hostile_wordings_and_predictions_stay_text(page, serve, data, tmp_path):
    def spoil(items):
        for item in items:
            item |= dict.fromkeys(["question", "answer", "explanation"], HOSTILE)
            item["options"] = [HOSTILE] * len(item["options"])

    path = copy_of(data.path, tmp_path)
    right, wrong, *_ = rewrite(path, "qa/NT.parquet", spoil)
    (path / "runs/<img src=x>/predictions").mkdir(parents=True)
    predictions = pa.table({"id": [right["id"], wrong["id"]], "prediction": [right["value"], HOSTILE]})
    pq.write_table(predictions, path / "runs/<img src=x>/predictions/m.parquet")
    url = serve(path)
    page.goto(f"{url}?model=<img src=x>/m&verdict=wrong")
    expect(page.locator("#summary")).to_have_text("1 question")
    for shown in ("h1", ".option.right", ".answer .explanation", "#list .text", "#list .predicted"):
        expect(page.locator(shown)).to_contain_text(HOSTILE)
    expect(page.locator(".card", has_text="Predictions")).to_contain_text(f"<img src=x>/m✗{HOSTILE}")
    expect(page.locator("#questions :is(img, script)")).to_have_count(0)
    page.goto(f"{url}?view=quiz&subset=NT")
    expect(page.locator("button.option").first).to_contain_text(HOSTILE)
    assert page.title() == "mariogen"


def test_a_clip_without_scenes_says_so_and_keeps_its_timeline(page, serve, data, tmp_path):
    path = copy_of(data.path, tmp_path)
    for file in path.glob("scenes/*"):
        file.unlink()
    page.goto(f"{serve(path)}?subset=HT")
    expect(page.locator(".screen")).to_contain_text("missing or damaged")
    expect(page.locator(".mark.reference")).to_be_visible()


def test_statistics_the_legend_and_a_narrow_window(page, url, data):
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(f"{url}?subset=PAIRS")
    expect(page.locator("canvas")).to_have_count(2)
    assert page.locator("main").evaluate("main => main.scrollWidth") == 380
    press(page, "l")
    expect(page.locator("#legend img")).not_to_have_js_property("naturalWidth", 0)
    press(page, "Escape")
    page.get_by_role("button", name="Statistics").click()
    counts = [f"{len(data.questions(subset)):,}" for subset in data.subsets]
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(counts)
    expect(page.locator(".sunbursts img").first).not_to_have_js_property("naturalWidth", 0)
