"""The command, and the server's guards."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from commands import run
from folders import contents
from viewer.driving import answer, begin, get, running, saved, send

from mariogen.errors import InputError
from mariogen.viewer import server
from mariogen.viewer.server import Server
from mariogen.viewer.site import BROWSING, QUIZ, Site, application


@contextmanager
def command(*options):
    """Yields the printed address."""
    code = "import sys; sys.modules['torch'] = None; from mariogen.cli import main; main()"
    words = [sys.executable, "-c", code, "browse", "--port", "0", *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def test_the_command_serves_on_loopback_without_torch_and_writes_nothing(data):
    before = contents(data.path)
    with command("--data", data.path) as url:
        assert url == f"http://127.0.0.1:{urlsplit(url).port}/"
        assert get(url, "/api/questions")["total"] == len(data.questions())
        assert get(url, "/api/sittings") == []
    assert contents(data.path) == before


def test_the_link_to_a_quiz_outlasts_its_server(data, answers):
    options = "--data", data.path, "--answers", answers, "--host", "0.0.0.0", "--quiz-only", "--limit", "4"
    with command(*options) as url:
        root = urlsplit(url).path
        assert send(url, f"{root}api/questions").status == 403
    with command(*options) as url:
        assert urlsplit(url).path == root != "/"
        assert get(url, f"{root}api/setup")["size"] == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--subset XT", "No XT"),
        ("--limit 0", "limit"),
        ("--split dev", "dev"),
        ("--answers a.csv", "a folder or a .jsonl file"),
        ("--set absent", "absent"),
        ("--quiz-only --answers {data}/manifest.json/quiz", "Can't save answers"),
    ],
)
def test_what_cannot_be_served_is_refused_at_the_start(data, monkeypatch, options, cause):
    monkeypatch.setattr(server, "Server", None)
    status, _, err = run(f"browse {options.format(data=data.path)}", data.path)
    assert status == 2 and cause in err


def test_a_port_in_use_is_named_or_avoided(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            Server(None, "127.0.0.1", port)
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with running(Server(None, "127.0.0.1", None)) as other:
            assert urlsplit(other.url).port != port


def test_off_loopback_nothing_is_served_without_the_token(data, answers):
    app = application(Site(data.path, answers=answers))
    with running(Server(app, "0.0.0.0", 0)) as one, running(Server(app, "0.0.0.0", 0)) as other:
        url, token = one.url, one.token
        assert urlsplit(url).path == f"/{token}/" and len(token) == 32 and token != other.token
        assert send(url, f"/{token}/", Host=urlsplit(url).netloc, Sec_Fetch_Site="cross-site").status == 200
        assert send(url, f"/{token}").headers["Location"].endswith(f"/{token}/")
        assert get(url, f"/{token}/api/questions")["total"] == len(data.questions())
        for path in ("/", "/main.js", "/api/setup", *BROWSING, *QUIZ):
            for root in ("", f"/{other.token}", f"/{token[:-1]}", f"/{token}0", "/%C3%A9"):
                response = send(url, root + path)
                assert response.status == 403 and token.encode() not in response.body
        assert send(url, "/api/quiz/begin", {"name": "P1"}).status == 403
        refused = send(url, f"/{token}/", Host="site.invalid")
        assert refused.status == 403 and token.encode() not in refused.body


def test_only_its_own_names_are_served(url):
    for host in ("localhost:9000", "127.0.0.1", "[::1]:80"):
        assert send(url, "/", Host=host).status == 200
    for host in ("site.invalid", "127.0.0.1.site.invalid", "localhost.site.invalid:80", "192.0.2.1", "["):
        assert send(url, "/api/questions", Host=host).status == 403


def test_other_sites_can_neither_write_nor_read(url, answers):
    key = begin(url)
    for origin in ("http://site.invalid", "http://127.0.0.1:1", "null"):
        assert answer(url, key, 1, [0], Origin=origin).status == 403
    assert answer(url, key, 1, [0], Content_Type="text/plain").status == 415
    assert answer(url, key, 1, [0] * 2000).status == 413
    assert send(url, f"/api/quiz/answer?key={key}&number=1&choice=0&seconds=1").status == 405
    assert send(url, "/api/questions", Sec_Fetch_Site="cross-site").status == 403
    assert saved(answers / f"{key}.jsonl") == []
    assert answer(url, key, 1, [0], Origin=url.rstrip("/")).status == 200


def test_only_assets_are_served_as_files(url):
    for path in ("/../server.py", "/%2e%2e/server.py", "/server.py", "/manifest.json", "/assets/"):
        assert send(url, path).status == 404
    for path in ("/", "/absent", "/api/question"):
        assert "default-src 'none'" in send(url, path).headers["Content-Security-Policy"]


def test_bad_requests_get_their_cause(url, data):
    id, key = data.questions("NT")[0].id, begin(url)
    for path, cause in {
        "/api/question?id=q0": "no question 'q0'",
        "/api/question": "id",
        f"/api/question?id={id}&self=1": "self",
        "/api/questions?difficulty=hard": "difficulty",
        f"/api/questions?difficulty={10**30}": "difficulty",
        "/api/questions?model=../../qa/NT": "no predictions",
        "/api/statistics?subset=XT": "No XT",
        "/api/guide?subsets=XT": "No XT",
        f"/api/quiz/question?key={key}&number=11": "no question 11",
        "/api/quiz/question?key=../manifest&number=1": "no such sitting",
        f"/frames.png?id={id}&first=999&count=8": "no frame 999",
        f"/frames.png?id={id}&first=0&count=999": "count",
        f"/keyframe.png?id={id}&index=0": "no keyframe",
    }.items():
        response = send(url, path)
        assert (response.status, cause in response.body.decode()) == (400, True), path
