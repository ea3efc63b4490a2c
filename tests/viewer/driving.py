"""Running the server and talking to it, in tests."""

import json
import shlex
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
from typer.testing import CliRunner

from mariogen.cli import app

HOSTILE = "</h1><img src=x onerror=\"document.title='owned'\"><script>alert(1)</script>&amp;"


@contextmanager
def running(server):
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


def send(url, path, body=None, **headers):
    """To that port of loopback. `path` is sent as it is."""
    connection = HTTPConnection("127.0.0.1", urlsplit(url).port)
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        response.body = response.read()
    connection.close()
    return response


def get(url, path, **query):
    response = send(url, f"{path}?{urlencode(query)}")
    assert response.status == 200, response.body
    return json.loads(response.body)


def begin(url, subsets=("HT",), limit=10, name="P1", blind=True):
    """Returns the sitting's key."""
    sample = {"subsets": subsets, "split": "test", "limit": limit}
    response = send(url, "/api/quiz/begin", {"name": name, "sample": sample, "blind": blind})
    assert response.status == 200, response.body
    return json.loads(response.body)["key"]


def answer(url, key, number, choice, **headers):
    body = {"key": key, "number": number, "choice": choice, "seconds": 1.5}
    return send(url, "/api/quiz/answer", body, **headers)


def right_choice(item):
    return list(map(int, item.value.split())) if item.keyframes else [item.answer_index]


def saved(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def scored(command):
    """The first row of the report that a `mariogen score` command gives: its questions and its accuracy."""
    result = CliRunner().invoke(app, [*shlex.split(command)[1:], "--json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    return report["rows"][0]["questions"], report["accuracy"]


def write_run(path, name, predictions, set_name="default", model="m"):
    """As much of a run as the page reads. `predictions` has a value for each id."""
    run = path / "runs" / name
    (run / "predictions").mkdir(parents=True, exist_ok=True)
    (run / "run.json").write_text(json.dumps({"settings": {"set_name": set_name}}))
    table = pa.table({"id": list(predictions), "prediction": list(predictions.values())})
    pq.write_table(table, run / "predictions" / f"{model}.parquet")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def scrolls_sideways(page):
    """Whether the page, or any pane of it that isn't a table's own, is wider than its place."""
    panes = "html, main, aside, .document, dialog .body"
    return page.locator(panes).evaluate_all(
        "panes => panes.some((pane) => pane.scrollWidth > pane.clientWidth)"
    )
