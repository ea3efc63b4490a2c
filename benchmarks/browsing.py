"""How soon `mariogen browse` shows its questions and plays a clip, in Chromium."""

import shutil
import subprocess
import sys
import time
from statistics import median

from measuring import folder, row
from playwright.sync_api import Page, sync_playwright

CLIPS_PER_SUBSET, VISITS = 5, 5

# Times are taken in the page, at the first screen refresh on which their condition holds.
WATCH = """
window.when = (holds) => new Promise((resolve) => {
  const look = () => (holds() ? resolve(performance.now()) : requestAnimationFrame(look));
  look();
});
window.listed = when(() => document.querySelector("#list li"));
"""
CLICK_AND_WAIT_FOR_MOTION = """async (row) => {
  const old = document.querySelector("canvas"), clicked = performance.now();
  document.querySelectorAll("#list button")[row].click();
  const moving = (canvas) => canvas !== old && canvas.dataset.frame > 0;
  const screens = () => [...document.querySelectorAll("canvas")];
  return (await when(() => screens().length && screens().every(moving))) - clicked;
}"""


def report(what: str, times: list[float]) -> None:
    row(f"`browse`, {what}", f"median {median(times):.0f} ms, longest {max(times):.0f} ms, of {len(times)}")


def visit(page: Page, url: str) -> float:
    page.goto(url)
    return page.evaluate("listed")


def measure(url: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        ).new_page()
        page.add_init_script(WATCH)
        report("from opening the page to its questions", [visit(page, url) for _ in range(VISITS)])
        times = []
        for subset in page.locator(".chips button").all_text_contents()[1:]:
            visit(page, f"{url}?subset={subset}")
            page.wait_for_selector("canvas[data-frame]")
            rows = range(2, 2 + 2 * CLIPS_PER_SUBSET, 2)  # every second, or a pair would come twice
            times += [page.evaluate(CLICK_AND_WAIT_FOR_MOTION, number) for number in rows]
        report("from a click to a moving clip", times)


def browse(options):
    command = [sys.executable, "-m", "mariogen", "browse", "--port", "0", "--data", folder(options).path]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            row("`browse`, from the command to its address", f"{time.perf_counter() - started:.1f} s")
            measure(address)
        finally:
            server.terminate()
