"""The quiz, in real Chromium."""

import re
from urllib.parse import urlsplit

import pytest
from folders import rewrite
from playwright.sync_api import expect
from viewer.driving import HOSTILE, press, running, saved, scored, scrolls_sideways

from mariogen.evaluation.prompts import prompts_of
from mariogen.evaluation.sampling import select
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings
from mariogen.viewer.quiz import Offer
from mariogen.viewer.server import Server
from mariogen.viewer.site import Site, application
from mariogen.vocabulary import ENEMIES

LETTERS = "abcdefghijk"
GIVEAWAYS = ".verdict, .right, .wrong, .mark, .explanation, .cards"


@pytest.fixture
def url(serve, data):
    return serve(data.path, subsets=("HT",), limit=10)


def sit(page, url, name="P1", mode="Reveal nothing"):
    page.goto(f"{url}?view=quiz")
    page.get_by_label("Your name").fill(name)
    page.get_by_label(mode).check()
    page.get_by_role("button", name="Begin").click()
    at(page, 1)


def at(page, number):
    expect(page.locator("main:not([inert]) .tag").first).to_contain_text(f"Question {number} of")


def reply(page, number, letter="a"):
    at(page, number)
    press(page, letter, "Enter")


def only_file(answers):
    (file,) = answers.glob("*.jsonl")
    return saved(file)


def test_it_starts_with_the_rules_and_legend_that_models_get_on_the_test_split(page, serve, data):
    page.goto(f"{serve(data.path)}?split=train&subset=NT")
    page.get_by_role("button", name="Quiz").click()
    prompts = prompts_of(data)["NT"]
    expect(page.locator(".rules p")).to_have_text(prompts.rules.split("\n"))
    expect(page.locator("figcaption")).to_contain_text([prompts.names[enemy.token] for enemy in ENEMIES])
    page.wait_for_function(
        "() => document.querySelector('canvas').getContext('2d').getImageData(0, 0, 1, 1).data[3]"
    )
    page.get_by_label("Your name").fill("P1")
    press(page, "Enter")
    expect(page.locator(".about")).to_contain_text("50 questions from the test split of NT, ET, HT")


def test_a_blind_sitting_stays_blind_through_a_restart_and_the_back_button(page, serve, url, data):
    page.goto(url)
    page.locator("#list li").nth(1).click()
    page.get_by_role("button", name="Quiz").click()
    page.get_by_label("Questions").select_option("20")
    page.get_by_label("Your name").fill("P1")
    press(page, "Enter")
    for number in 1, 2:
        reply(page, number)
    at(page, 3)
    for number in 2, 1, 3:  # the last step back would lead to Browse
        page.go_back()
        at(page, number)
        expect(page.locator(GIVEAWAYS)).to_have_count(0)
    serve.stop()
    page = page.context.new_page()
    page.goto(url := serve(data.path))
    at(page, 3)
    expect(page.locator("#summary")).to_have_text("2 of 20 answered")
    expect(page.get_by_role("button", name="Browse")).to_be_hidden()
    assert page.request.get(f"{url}api/questions").status == 403
    page.get_by_role("button", name="Leave this sitting").click()
    page.get_by_role("button", name=re.compile("P1.*2 of 20 answered")).click()
    at(page, 3)


def test_a_double_click_gives_one_answer(page, url, answers):
    sit(page, url)
    page.locator("button.option").first.dblclick()
    at(page, 2)
    press(page, "b")
    page.get_by_role("button", name="Confirm").hover()
    for clicks in 1, 2:  # so slowly that the second click falls on the next question
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        at(page, 3)
        page.locator("button.option").first.hover()
    expect(page.locator("#summary")).to_have_text("2 of 10 answered")
    assert len(only_file(answers)) == 2


def test_two_people_each_have_a_sitting_and_a_file(new_page, url, answers):
    first, second = new_page(), new_page()
    sit(first, url)
    reply(first, 1, "a")
    at(first, 2)
    second.goto(first.url)  # the address says nothing of whose sitting it is
    expect(second.get_by_label("Your name")).to_be_visible()
    sit(second, url, HOSTILE)
    expect(second.locator(".about h2")).to_have_text(HOSTILE)
    reply(second, 1, "b")
    at(second, 2)
    (one,), (other,) = map(saved, answers.glob("*.jsonl"))
    assert one["id"] == other["id"] and one["prediction"] != other["prediction"]


def test_two_tabs_keep_to_their_own_sittings(page, url, answers):
    sit(page, url)
    tab = page.context.new_page()
    tab.goto(url)
    tab.get_by_role("button", name="Leave this sitting").click()
    sit(tab, url, "P2")
    page.reload()
    reply(page, 1)
    expect(page.locator("aside")).to_contain_text(re.compile("P1.*1 of 10 answered"))
    assert sorted(len(saved(file)) for file in answers.glob("*.jsonl")) == [0, 1]


def test_skipped_questions_come_last_and_then_the_last_screen(page, serve, data):
    sit(page, serve(data.path, subsets=("NT",), limit=4))
    page.get_by_role("button", name="Skip").click()
    for number in 2, 3, 4, 1:
        reply(page, number)
    expect(page.locator("h1")).to_have_text("The quiz is finished")
    expect(page.locator(".score")).to_have_count(0)
    expect(page.get_by_role("button", name="Browse")).to_be_visible()


def test_a_revealing_sitting_is_marked_and_scored(page, serve, data):
    items = sorted(select(data, ["HT"], "test", 4), key=lambda item: item.id)
    sit(page, serve(data.path, subsets=("HT",), limit=4), mode="Reveal each answer")
    for number, (item, miss) in enumerate(zip(items, [0, 1, 0, 0], strict=True), 1):
        at(page, number)
        expect(page.locator("main").locator(GIVEAWAYS)).to_have_count(0)
        reply(page, number, LETTERS[(item.answer_index + miss) % len(item.options)])
        expect(page.locator(".outcome")).to_contain_text("Not this time" if miss else "Right")
        expect(page.locator(".mark.reference")).to_have_count(1)
        press(page, "Enter")
    expect(page.locator(".score")).to_have_text("3 of 4 right")
    assert scored(page.locator(".command").text_content()) == (4, 75)


def test_no_key_has_two_meanings_and_none_answers_by_itself(page, url, answers):
    sit(page, url, mode="Reveal each answer")
    press(page, "n", "x")
    expect(page.locator("button.option[aria-pressed=true]")).to_have_count(0)
    press(page, "e", "b")
    expect(page.locator("button.option[aria-pressed=true] kbd")).to_have_text("B")
    assert only_file(answers) == []
    press(page, "Enter", "?")
    keys = page.locator("#keys kbd").all_text_contents()
    assert len(set(keys)) == len(keys) and not set(LETTERS.upper()) & set(keys)
    press(page, "Escape")
    expect(page.locator(".outcome")).to_be_visible()
    press(page, "b", "e")
    expect(page.get_by_role("button", name="Boxes")).to_have_attribute("aria-pressed", "false")


def test_eleven_keyframes_are_ordered_by_keys_without_the_clip(page, serve, path, answers):
    def lengthen(items):
        for item in items:
            item["keyframes"] = (item["keyframes"] * 4)[:11]

    rewrite(path, "qa/STORYBOARD.parquet", lengthen)
    sit(page, serve(path, subsets=("STORYBOARD",), limit=2))
    expect(page.get_by_alt_text("Keyframe K")).to_have_js_property("naturalWidth", 320)
    expect(page.locator("canvas")).to_have_count(0)
    press(page, "a", "a", *LETTERS[:0:-1], "Enter")  # A is taken back, so the order is incomplete
    expect(page.get_by_role("button", name="Confirm")).to_be_disabled()
    press(page, "a", "Enter")
    at(page, 2)
    assert only_file(answers)[0]["prediction"] == "10 9 8 7 6 5 4 3 2 1 0"


def test_an_answers_time_is_that_of_all_visits_to_its_question(page, url, answers):
    page.add_init_script("window.now = 0; performance.now = () => now")
    sit(page, url)
    for number, seconds, keys in (1, 3, ["ArrowDown"]), (2, 50, ["ArrowUp"]), (1, 4, ["a", "Enter"]):
        at(page, number)
        page.wait_for_selector("canvas[data-frame]")
        page.evaluate(f"now += {1000 * seconds}")
        press(page, *keys)
    at(page, 2)
    assert only_file(answers)[0]["seconds"] == 7


def test_an_answer_that_cannot_be_saved_can_be_given_again(page, url, answers):
    sit(page, url)
    page.route("**/api/quiz/answer*", lambda route: route.abort(), times=1)
    reply(page, 1)
    expect(page.locator("main .fault")).to_contain_text("wasn't saved")
    press(page, "Enter")
    at(page, 2)
    assert len(only_file(answers)) == 1


def test_a_sitting_says_when_its_questions_were_rebuilt(page, serve, path):
    sit(page, serve(path, subsets=("HT",), limit=10))
    reply(page, 1)
    at(page, 2)
    build(path, ["HT"], BuildSettings(seed=1))
    page.reload()
    expect(page.locator(".farewell")).to_contain_text(re.compile("earlier build.*1 of 10"))


def test_served_alone_there_is_only_the_quiz_even_on_a_phone(new_page, serve, data, answers):
    page = new_page(width=390)
    page.goto(f"{serve(data.path, subsets=('NT',), limit=2, alone=True)}?id={data.questions('NT')[0].id}")
    expect(page.locator("figure").first).to_be_visible()
    expect(page.locator("nav, select, [type=radio]").locator("visible=true")).to_have_count(0)
    assert not scrolls_sideways(page)
    page.get_by_label("Your name").fill("P1")
    page.get_by_role("button", name="Begin").click()
    for number in 1, 2:
        at(page, number)
        assert not scrolls_sideways(page)
        page.locator("button.option").last.click()
        page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".farewell")).to_contain_text("You can close this page.")
    assert len(only_file(answers)) == 2 and str(answers) not in page.content()


def test_a_link_with_a_token_leads_to_the_quiz_and_with_a_key_to_ones_sitting(new_page, data, answers):
    site = Site(data.path, answers=answers, offer=Offer(("NT",), limit=4, alone=True))
    with running(Server(application(site), "0.0.0.0", 0)) as server:
        link = f"http://127.0.0.1:{urlsplit(server.url).port}/{server.token}/"
        page, elsewhere = new_page(), new_page()
        page.goto(link)
        page.get_by_label("Your name").fill("P1")
        press(page, "Enter")
        reply(page, 1)
        at(page, 2)
        page.wait_for_selector("canvas[data-frame]")
        (file,) = answers.glob("*.jsonl")
        elsewhere.goto(f"{link}?sitting={file.stem}")
        at(elsewhere, 2)
        expect(elsewhere).to_have_url(f"{link}?view=quiz&number=2")
