"""Browse and Statistics, in real Chromium."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from folders import rewrite
from PIL import Image
from playwright.sync_api import expect
from viewer.driving import HOSTILE, press, scrolls_sideways, write_run


def picture(page, frame, side=0):
    canvas = page.locator("canvas").nth(side)
    expect(canvas).to_have_attribute("data-frame", str(frame))
    png = b64decode(canvas.evaluate("canvas => canvas.toDataURL()").partition(",")[2])
    return np.asarray(Image.open(BytesIO(png)).convert("RGB"))


def shows(page, item):
    expect(page.locator(".card", has_text="Source")).to_contain_text(item.id)
    expect(page).to_have_title(f"{item.question} · {item.subset} {item.id} · mariogen")


def test_a_scene_plays_and_steps_through_its_exact_frames(page, url, data):
    item = data.questions("STORY")[0]
    frames = data.frames(item.episode, item.begin + 400, item.begin + 425)
    page.goto(f"{url}?id={item.id}&frame=400")
    assert np.array_equal(picture(page, 400), frames[0])
    press(page, "Shift+ArrowRight", "ArrowLeft", "x")
    assert np.array_equal(picture(page, 423), frames[23])
    names = data.characters(item.episode, item.begin + 423, item.begin + 424)["name"].to_pylist()
    expect(page.locator(".box")).to_have_text(
        [name.replace("_", " ").replace("mario", "Mario") for name in names]
    )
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
        shows(page, items[index])
        expect(page.locator("#list [aria-current] .text")).to_have_text(items[index].question)
    press(page, "/", *"zzz")
    expect(page.locator("main")).to_have_text("No question passes these filters.")


def test_twins_chains_and_keyframes(page, url, data):
    pair = sorted(data.questions("PAIRS"), key=lambda item: item.pair)[:2]
    page.goto(f"{url}?id={pair[0].id}&frame=60")
    for side, item in enumerate(pair):
        assert np.array_equal(picture(page, 60, side), data.clip(item)[60])
    expect(page.locator(".pair h2 b")).to_have_text([item.answer for item in pair])

    item = max(data.questions("CAUSAL"), key=lambda item: (item.steps, len(item.evidence)))
    page.goto(f"{url}?id={item.id}&frame=0")
    expect(page.locator(".link")).to_have_count(item.steps)

    item = data.questions("STORYBOARD")[0]
    page.goto(f"{url}?id={item.id}")
    expect(page.locator(".keyframe kbd")).to_have_text(item.value.split())
    page.locator(".keyframe").last.click()
    expect(page.locator("canvas")).to_have_attribute("data-frame", str(max(item.keyframes) - item.begin))


def test_each_time_leads_to_its_own_event_however_close_another_is(page, url, data):
    def frames(item):
        return [round(start * 24) for start, _ in item.spans]

    item = next(
        item
        for item in data.questions("HT")
        if len({f"{frame / 24:.1f}" for frame in frames(item)}) < len(set(frames(item)))
    )
    page.goto(f"{url}?id={item.id}&frame=0")
    for index, frame in enumerate(frames(item)):
        page.locator(".answer .time").nth(index).click()
        expect(page.locator("canvas")).to_have_attribute("data-frame", str(frame))


def test_back_returns_to_the_question_after_a_search_or_statistics(page, url, data):
    item = data.questions("ET")[70]
    page.goto(address := f"{url}?id={item.id}&frame=9")
    shows(page, item)
    press(page, "/")
    for word, search in ("red", "red"), (" koopa", "red+koopa"):
        page.keyboard.type(word)
        expect(page).to_have_url(re.compile(rf"search={re.escape(search)}&id="))
    page.go_back()
    shows(page, item)
    expect(page.get_by_label("Search")).to_have_value("")
    for come_back in page.go_back, page.get_by_role("button", name="Browse").click:
        page.get_by_role("button", name="Statistics").click()
        expect(page).to_have_title(re.compile("^Statistics"))
        come_back()
        shows(page, item)
        expect(page).to_have_url(address)


def test_a_slow_list_never_disagrees_with_the_filters_or_the_question(page, url, data):
    held = []
    page.goto(f"{url}?subset=NT")
    expect(page.locator("main .subset")).to_have_text("NT")
    page.route("**/api/questions?subset=ET*", lambda route: held.append(route))
    page.get_by_role("button", name="ET", exact=True).click()
    press(page, "ArrowDown")
    expect(page.locator(".frame .subset")).to_have_count(0)
    expect(page.locator("#summary")).to_be_empty()
    page.get_by_role("button", name="HT", exact=True).click()
    expect(page.locator("main .subset")).to_have_text("HT")
    with page.expect_request_finished(lambda request: "subset=ET" in request.url):
        held[0].continue_()
    press(page, "ArrowDown")
    shows(page, data.questions("HT")[1])
    expect(page.locator(".frame .subset:not(.HT)")).to_have_count(0)


def test_a_model_is_named_in_full_and_changed_only_on_purpose(page, serve, path, data):
    run, model = (
        "a-run-with-a-name-as-long-as-those-that-people-give-to-their-runs",
        "ours-unguided-case3-seed0",
    )
    items = data.questions("NT")
    write_run(path, run, {items[0].id: items[0].value}, model=model)
    write_run(path, "stale", {"q0": "1"})
    page.goto(f"{serve(path)}?subset=NT")
    page.get_by_role("button", name="Show predictions").click()
    expect(page.get_by_role("button", name="stale/m")).to_contain_text("earlier build")
    page.get_by_role("button", name=model).click()
    expect(page.locator(".tally")).to_have_text(
        f"It answered 1 of {len(items):,} questions, 100.0% of them right."
    )
    expect(page.locator("#summary")).to_have_text(f"{len(items):,} questions")
    expect(page.locator(".predicted").nth(1)).to_have_text("not answered")
    page.locator(".model").focus()
    press(page, "ArrowDown")
    shows(page, items[1])
    expect(page.locator(".model")).to_contain_text(f"{run}/{model}")
    assert page.locator(".model").evaluate("node => node.scrollWidth <= node.clientWidth")


@pytest.mark.parametrize(
    ("failing", "opener", "shown"),
    [
        ("api/setup", None, "#list li"),
        ("api/questions", None, "canvas[data-frame]"),
        ("api/question", None, "canvas[data-frame]"),
        ("api/guide", "Legend", "figure"),
        ("api/statistics", "Statistics", "table"),
    ],
)
def test_a_failed_request_can_be_tried_again(page, url, failing, opener, shown):
    page.route(re.compile(rf"{failing}\?"), lambda route: route.abort(), times=1)
    page.goto(url)
    if opener:
        page.locator("#list li").first.wait_for()
        page.get_by_role("button", name=opener).click()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(shown).first).to_be_visible()


def test_pictures_come_back_by_themselves(page, url, data):
    page.route("**/*.png*", lambda route: route.abort())
    with page.expect_event("requestfailed", lambda request: "keyframe.png" in request.url):
        page.goto(f"{url}?id={data.questions('STORYBOARD')[0].id}&frame=5")
    expect(page.locator(".missing")).to_contain_text("doesn't answer")
    page.unroute_all()
    expect(page.locator(".keyframe img").first).to_have_js_property("naturalWidth", 320)
    expect(page.locator("canvas")).to_have_attribute("data-frame", "5")
    expect(page.locator(".missing")).to_be_hidden()


def test_a_long_explanation_is_whole_and_its_clip_stays_in_view(page, url, data):
    item = max(data.questions("HT"), key=lambda item: len(item.explanation))
    page.set_viewport_size({"width": 1366, "height": 600})
    page.goto(f"{url}?id={item.id}")
    assert page.locator(".answer").evaluate("node => node.scrollHeight === node.clientHeight")
    page.locator(".answer .time").last.click()
    expect(page.locator("canvas")).to_be_in_viewport(ratio=0.9)


def test_hostile_wordings_and_predictions_stay_text(page, serve, path):
    def spoil(items):
        for item in items:
            item |= dict.fromkeys(["question", "answer", "explanation"], HOSTILE)
            item["options"] = [HOSTILE] * len(item["options"])

    right, wrong, *_ = rewrite(path, "qa/NT.parquet", spoil)
    write_run(path, "<img src=x>", {right["id"]: right["value"], wrong["id"]: HOSTILE})
    url = serve(path, subsets=("NT",))
    page.goto(f"{url}?model=<img src=x>/m&verdict=wrong")
    expect(page.locator("#summary")).to_have_text("1 question")
    for shown in ("h1", ".option.right", ".answer .explanation", "#list .text", "#list .predicted"):
        expect(page.locator(shown)).to_contain_text(HOSTILE)
    expect(page.locator(".card", has_text="Predictions")).to_contain_text(f"<img src=x>/m✗{HOSTILE}")
    expect(page.locator("#view :is(img, script)")).to_have_count(0)
    assert page.title().startswith(HOSTILE)
    page.goto(f"{url}?view=quiz")
    page.get_by_label("Your name").fill("P1")
    press(page, "Enter")
    expect(page.locator("button.option").first).to_contain_text(HOSTILE)


def test_a_clip_without_scenes_says_so_and_keeps_its_timeline(page, serve, path):
    for file in path.glob("scenes/*"):
        file.unlink()
    page.goto(f"{serve(path)}?subset=HT")
    expect(page.locator(".screen")).to_contain_text("missing or damaged")
    expect(page.locator(".mark.reference")).to_be_visible()


def test_a_phone_has_the_legend_the_keys_and_the_statistics(new_page, url, data):
    page = new_page(width=390)
    for subset in "PAIRS", "STORYBOARD":
        page.goto(f"{url}?subset={subset}")
        expect(page.locator(".card", has_text="Commentary")).to_be_attached()
        assert not scrolls_sideways(page)
    for name, text in ("Legend", "figcaption"), ("Keys", "dialog dd"):
        page.get_by_role("button", name=name).click()
        assert page.locator(text).first.bounding_box()["height"] >= 16 and not scrolls_sideways(page)
        page.get_by_role("button", name="Close").click()
        expect(page.locator("dialog")).to_have_count(0)
    page.get_by_role("button", name="Statistics").click()
    row, counts = page.locator("tbody tr").first, [f"{len(data.questions(name)):,}" for name in data.subsets]
    expect(row.locator("td")).to_have_text(counts)
    row.locator("td").last.scroll_into_view_if_needed()
    expect(row.locator("th")).to_be_in_viewport(ratio=1)
    expect(page.locator(".sunbursts img").first).not_to_have_js_property("naturalWidth", 0)
    assert not scrolls_sideways(page)
