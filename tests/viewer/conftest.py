import os
import shutil
import threading
from contextlib import ExitStack

import pytest
from folders import copy_of
from playwright.sync_api import expect, sync_playwright

import mariogen
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings
from mariogen.viewer.routes import Site
from mariogen.viewer.server import listen

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def data(folder, tmp_path_factory):
    """All eight subsets. Copy the folder before writing to it."""
    path = copy_of(folder, tmp_path_factory.mktemp("viewer"))
    build(path, ["CAUSAL", "YESNO", "STORY", "STORYBOARD"], BuildSettings())
    return mariogen.load(path)


@pytest.fixture
def answers(tmp_path):
    return tmp_path / "answers.jsonl"


@pytest.fixture
def serve(answers):
    """Serve a data folder on a free port of loopback, and return its address."""
    with ExitStack() as servers:

        def serve(path):
            routes = Site(mariogen.load(path), answers).routes()
            server = servers.enter_context(listen(routes, "127.0.0.1", 0))
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            servers.callback(server.shutdown)
            return server.url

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
def page(browser):
    """A page that must throw no error, break no security policy and load nothing from outside."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield page
    page.close()
    assert not faults
