import os
import shutil
from contextlib import ExitStack

import pytest
from folders import copy_of
from playwright.sync_api import expect, sync_playwright
from viewer.driving import running

import mariogen
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings
from mariogen.viewer.quiz import Offer
from mariogen.viewer.server import Server
from mariogen.viewer.site import Site, application

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
OWN = ("http://127.0.0.1:", "file:", "data:")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def data(folder, tmp_path_factory):
    """All eight subsets. Copy the folder before writing to it."""
    path = copy_of(folder, tmp_path_factory.mktemp("viewer"))
    build(path, ["CAUSAL", "YESNO", "STORY", "STORYBOARD"], BuildSettings())
    return mariogen.load(path)


@pytest.fixture
def path(data, tmp_path):
    """A copy of the data folder, to write to."""
    return copy_of(data.path, tmp_path)


@pytest.fixture
def answers(tmp_path):
    return tmp_path / "sittings"


@pytest.fixture
def serve(answers):
    """Serve a data folder on a free port of loopback, and return its address."""
    with ExitStack() as servers:

        def serve(path, set_name="default", answers=answers, **offer):
            site = Site(path, set_name, answers, Offer(**offer))
            return servers.enter_context(running(Server(application(site), "127.0.0.1", 0))).url

        serve.stop = servers.close
        yield serve


@pytest.fixture
def url(serve, data):
    return serve(data.path)


# Playwright keeps an event loop running, which mustn't outlast the tests that use it.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        (pytest.fail if os.environ.get("MARIOGEN_REQUIRE_BROWSER") else pytest.skip)("No Chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def new_page(browser):
    """Pages, each in a browser of its own. None may throw, break a security policy or load from outside."""
    contexts, faults = [], []

    def new_page(width=1366):
        # Clips that play by themselves would take most of the tests' time.
        contexts.append(
            browser.new_context(viewport={"width": width, "height": 768}, reduced_motion="reduce")
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(OWN) or faults.append(sent.url))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
