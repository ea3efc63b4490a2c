import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from PIL import Image

from mariogen.errors import InputError
from mariogen.viewer import server
from mariogen.viewer.quiz import Quiz

ANSWER = "/api/quiz/answer"


def send(url, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        response.body = response.read()
    connection.close()
    return response


def get(url, path):
    return json.loads(send(url, path).body)


def saved(answers):
    return [json.loads(line) for line in answers.read_text().splitlines()]


def test_the_command_serves_on_loopback_without_torch(data):
    code = "import sys; sys.modules['torch'] = None; from mariogen.cli import main; main()"
    command = [sys.executable, "-c", code, "browse", "--port", "0", "--data", data.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert get(url, "/api/questions")["total"] == len(data.questions())
        finally:
            process.terminate()


def test_a_port_in_use_is_named_or_avoided(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            server.listen({}, "127.0.0.1", port)
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        with server.listen({}, "127.0.0.1", None) as other:
            assert urlsplit(other.url).port != port


def test_only_its_own_names_are_served(url):
    for host in ("localhost:9000", "127.0.0.1", "[::1]:80"):
        assert send(url, "/", Host=host).status == 200
    for host in ("site.invalid", "127.0.0.1.site.invalid", "localhost.site.invalid:80", "["):
        assert send(url, "/api/questions", Host=host).status == 403


def test_other_sites_can_neither_write_nor_read(url, data, answers):
    item = data.questions("NT")[0]
    body = {"id": item.id, "prediction": item.value}
    for origin in ("http://site.invalid", "http://127.0.0.1:1", "null"):
        assert send(url, ANSWER, body, Origin=origin).status == 403
    assert send(url, ANSWER, body, Content_Type="text/plain").status == 415
    assert send(url, f"{ANSWER}?id={item.id}&prediction={item.value}").status == 404
    assert send(url, "/api/questions", Sec_Fetch_Site="cross-site").status == 403
    assert not answers.exists()
    assert send(url, ANSWER, body, Origin=url.rstrip("/")).status == 200


def test_only_assets_are_served_as_files(url):
    assert "default-src 'none'" in send(url, "/").headers["Content-Security-Policy"]
    for path in ("/../server.py", "/%2e%2e/server.py", "/server.py", "/manifest.json", "/assets/"):
        assert send(url, path).status == 404


def test_bad_requests_get_their_cause(url, data):
    id = data.questions("NT")[0].id
    for path, cause in {
        "/api/question?id=q0": "no question 'q0'",
        "/api/question": "id",
        "/api/questions?difficulty=hard": "difficulty",
        f"/api/questions?difficulty={10**30}": "difficulty",
        "/api/questions?model=../../qa/NT": "no predictions",
        "/api/statistics?subset=XT": "No XT",
        "/api/quiz?split=dev&size=5": "Unknown split",
        f"/frames.png?id={id}&first=999&count=8": "no frame 999",
        f"/frames.png?id={id}&first=0&count=999": "count",
        f"/keyframe.png?id={id}&index=0": "no keyframe",
    }.items():
        response = send(url, path)
        assert (response.status, cause in response.body.decode()) == (400, True), path


def test_filters_and_search_agree_with_a_plain_reading(url, data):
    wanted = {
        item.id
        for item in data.questions("ET", "train")
        if all(word in f"{item.question} {item.answer}".lower() for word in ("koopa", "mario"))
    }
    query = "/api/questions?subset=ET&split=train&search=Koopa+MARIO"
    pages = [get(url, f"{query}&offset={offset}")["rows"] for offset in range(0, len(wanted), 50)]
    assert len(pages) > 1
    assert sorted(row["id"] for rows in pages for row in rows) == sorted(wanted)
    assert get(url, f"{query}&around={pages[1][-1]['id']}")["rows"] == pages[1]


def test_every_subset_has_its_evidence_marked(url, data):
    for subset in data.subsets:
        for item in data.questions(subset)[:10]:
            clip, *twins = get(url, f"/api/question?id={item.id}")
            marked = [event for event in clip["events"] if event["role"]]
            assert [event["event"] for event in marked] == item.evidence
            assert sum(event["role"] == "reference" for event in marked) == ("reference" in item.program)
            assert [twin["pair"] for twin in twins] == [item.pair] * (subset == "PAIRS")


def test_keyframes_and_videos_are_the_clips_own(url, data):
    item = data.questions("STORYBOARD")[0]
    picture = Image.open(BytesIO(send(url, f"/keyframe.png?id={item.id}&index=1").body))
    assert np.array_equal(picture, data.clip(item)[item.keyframes[1] - item.begin])
    item = data.questions("NT")[0]
    with av.open(BytesIO(send(url, f"/clip.mp4?id={item.id}").body)) as video:
        assert sum(1 for _ in video.decode()) == item.end - item.begin


def test_the_quiz_sends_nothing_that_gives_an_answer_away(url, data):
    for subset in ("HT", "STORYBOARD"):
        item = data.questions(subset)[0]
        path = f"/api/quiz/question?id={item.id}"
        hidden = get(url, path)["clip"]
        assert set(hidden) == {"id", "question", "frames", "options", "option_values", "keyframe_count"}
        assert send(url, ANSWER, {"id": item.id, "prediction": "0 1"}).status == 400
        send(url, ANSWER, {"id": item.id, "prediction": item.value})
        assert get(url, f"{path}&reveal=false")["clip"] == hidden
        assert get(url, path)["clip"]["explanation"] == item.explanation


def test_no_answer_is_lost_or_changed_when_servers_share_a_file(serve, data, answers):
    first, *items = data.questions("NT")[:21]
    answers.write_text(json.dumps({"id": first.id, "prediction": "kept"}))  # no line break at its end
    urls = [serve(data.path), serve(data.path)]

    def answer(index, item):
        return send(urls[index % 2], ANSWER, {"id": item.id, "prediction": item.value}).status

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(answer, range(41), [*items, *items, first])) == {200}
    expected = [(first.id, "kept"), *((item.id, item.value) for item in items)]
    assert sorted((row["id"], row["prediction"]) for row in saved(answers)) == sorted(expected)


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", ""), ("a.jsonl", "id,prediction\nq1,2"), ("a.jsonl", '{"id": "q1", "pre')]
)
def test_a_foreign_answers_file_is_refused(data, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=name):
        Quiz(data, tmp_path / name)
    assert (tmp_path / name).read_text() == text
