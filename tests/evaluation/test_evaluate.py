import base64
import io
import json
import re
import resource
import sys
import threading
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from commands import run
from folders import copy_of, grouped, is_within_reach, variant
from PIL import Image

import mariogen
from mariogen.evaluation.sampling import select
from mariogen.evaluation.served.client import Credentials
from mariogen.evaluation.served.inputs import Frame, Inputs
from mariogen.evaluation.served.journal import Entry, Journal, read_entries
from mariogen.evaluation.served.setup import Setup
from mariogen.pipeline.build import build
from mariogen.qa.settings import BuildSettings
from mariogen.store.files import locked

KEY = "sk-not-a-real-key"
QUICK = "--input none --workers 1"


class Handler(BaseHTTPRequestHandler):
    """Plays the server's script, one step for each request, and after that answers "A"."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"key": self.headers["Authorization"]})
        self.server.headers.append(dict(self.headers))
        step = self.server.script.pop(0) if self.server.script else "stop"
        if isinstance(step, threading.Barrier):
            step.wait(10)
            step = "stop"
        if step == "drop":
            return
        status, complaint = step if isinstance(step, tuple) else (step if isinstance(step, int) else 200, "")
        choice = {"message": {"content": "A"}, "finish_reason": step}
        answer = {"choices": [choice]} if status == 200 else {"error": {"message": complaint}}
        if self.server.count_tokens:
            answer["usage"] = {"prompt_tokens": self.server.count_tokens(body["messages"][0]["content"])}
        hidden_error = json.dumps(answer | {"error": {"code": 502, "message": "Provider is down"}})
        data = {"garbage": "<html>", "empty": "{}", "hidden error": hidden_error}.get(
            step, json.dumps(answer)
        )
        data = data.encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data[:10] if step == "torn" else data)

    def log_message(self, *_):
        """Keep stderr for the command's own words."""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("mariogen.evaluation.served.client.FIRST_PAUSE", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.headers, server.script, server.count_tokens = [], [], [], None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.fixture
def evaluate(folder, server, out):
    def evaluate(arguments, limit=3, subset="HT", path=None):
        """In another folder than the shared one, replies go to the default file."""
        url, file = f"http://127.0.0.1:{server.server_port}/v1", "" if path else f"--out {out}"
        command = f"evaluate --base-url {url} --model m --subset {subset} --limit {limit} {file} {arguments}"
        return run(command, path or folder)

    return evaluate


@pytest.fixture(scope="module")
def data(folder):
    return mariogen.load(folder)


def saved(out):
    return [json.loads(line) for line in out.read_text().splitlines()]


def pictures(request):
    urls = (part["image_url"]["url"] for part in request["messages"][0]["content"] if "image_url" in part)
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))) for url in urls]


def text(request):
    return "".join(part.get("text", "") for part in request["messages"][0]["content"])


def test_a_model_gets_the_rules_the_legend_and_timed_frames(evaluate, server, data):
    status, report, err = evaluate("--frames 4", limit=1, subset="NT")
    [item], [request] = select(data, ["NT"], "test", 1, frames=4), server.requests
    offsets = [(item.end - item.begin) * eighths // 8 for eighths in (1, 3, 5, 7)]
    legend, *frames = pictures(request)
    assert status == 0 and legend.shape[1] > 1000
    assert np.array_equal(frames, data.clip(item)[offsets])
    assert re.findall(r"(?m)^([\d.]+) s:$", text(request)) == [f"{offset / 24:.2f}" for offset in offsets]
    assert all(part in text(request) for part in ("platform game", item.question, f"A. {item.options[0]}"))
    assert "Left out" in err and "m with --input video, 4 frames a clip, lettered options" in report


def test_what_is_declined_is_not_sent(evaluate, server):
    evaluate("--input frame --no-rules --no-legend --open-ended", limit=1)
    assert len(pictures(server.requests[0])) == 1
    assert "platform game" not in text(server.requests[0]) and "A. " not in text(server.requests[0])


@pytest.mark.parametrize("arguments", ["", "--frames 12", "--fps 2"])
def test_every_question_that_is_asked_is_within_reach_of_its_frames(evaluate, server, out, data, arguments):
    first = evaluate(f"{arguments} --no-legend --workers 1 --json", limit=10)
    items = {item.id: item for item in data.questions("HT")}
    assert len(server.requests) == 10
    for entry, request in zip(saved(out), server.requests, strict=True):
        assert is_within_reach(items[entry["id"]], len(pictures(request)))
    assert run(f"score {out} --json", data.path).out == first.out  # the file tells how they were chosen


@pytest.mark.parametrize("input", ["video", "evidence"])
def test_the_number_and_times_of_the_frames_are_no_clue(data, input):
    inputs = Inputs(data, Setup(model="m", input=input))
    items = [
        asdict(item) | {"item": item, "length": item.end - item.begin}
        for item in data.questions(split="test")
    ]
    for block in grouped(items, "subset", "pair", "program", "wording", "option_values", "length"):
        shown = {tuple(part for part in inputs.parts(row["item"]) if isinstance(part, str)) for row in block}
        assert len(shown) == 1, block[0]


def test_counting_the_evidence_frames_tells_nothing_under_the_cap_either(folder, tmp_path):
    variant(path := copy_of(folder, tmp_path), ["NT"], balance="cap", size=1000)
    inputs = Inputs(data := mariogen.load(path, "variant"), Setup(model="m", input="evidence"))
    counts = [item for item in data.questions() if item.ask == "count"]
    assert len({item.value for item in counts}) > 4
    assert len({len(inputs.parts(item)) for item in counts}) == 1


def test_each_input_shows_what_it_says(data):
    def parts(name, item):
        return inputs[name].parts(item)

    def frames(name, item):
        return [part.number - item.begin for part in parts(name, item) if isinstance(part, Frame)]

    names = ("video", "shuffled", "frame", "evidence", "none", "transcript")
    inputs = {name: Inputs(data, Setup(model="m", input=name, rules=False, legend=False)) for name in names}
    events = [event for twins in (False, True) for event in data.events(twins=twins).to_pylist()]
    for item in select(data, None, "test", 40):
        assert sorted(frames("shuffled", item)) == frames("video", item) != frames("shuffled", item)
        assert not any(str(part).endswith(" s:") for part in parts("shuffled", item))
        assert frames("frame", item) == [(item.end - item.begin) // 2]
        assert all(any(a - 0.01 < f / 24 < b for f in frames("evidence", item)) for a, b in item.spans)
        assert len(parts("none", item)) == 1 and not frames("transcript", item)
        opening, *lines = parts("transcript", item)[0].splitlines()
        seen = [e for e in events if e["episode"] == item.episode and item.begin <= e["frame"] < item.end]
        times = [f"{(event['frame'] - item.begin) / 24:.2f}" for event in seen if event["visible"]]
        assert [line.split()[0] for line in lines] == times
        assert not seen or opening.endswith(f"{seen[0]['form']}.")


def test_a_storyboard_shows_its_shuffled_keyframes(folder, tmp_path):
    build(path := copy_of(folder, tmp_path), ["STORYBOARD"], BuildSettings(size=10))
    data = mariogen.load(path)
    video, transcript = (Inputs(data, Setup(model="m", input=name)) for name in ("video", "transcript"))
    for item in data.questions("STORYBOARD"):
        assert [part.number for part in video.parts(item) if isinstance(part, Frame)] == item.keyframes
        lines = transcript.parts(item)[1].splitlines()
        for number, event in zip(item.value.split(), json.loads(item.program)["events"], strict=True):
            assert event.get("target", "").replace("_", " ") in lines[int(number)]


def test_no_reply_is_paid_for_twice(evaluate, server, out, folder):
    first = evaluate(f"{QUICK} --json", limit=5)
    assert first.out == run(f"score {out} --subset HT --limit 5 --json", folder).out
    assert evaluate(f"{QUICK} --json", limit=5).out == first.out and len(server.requests) == 5
    out.write_text(out.read_text()[:-30])  # as a crash would leave it
    assert evaluate(QUICK, limit=10).status == 0
    assert (len(server.requests), len(saved(out))) == (11, 10)


def test_requests_go_side_by_side(evaluate, server):
    server.script = [threading.Barrier(3)] * 3
    assert evaluate("--input none --workers 3 --retries 0").status == 0


@pytest.mark.parametrize("fault", [429, 500, "drop", "torn", "error", "hidden error"])
def test_a_passing_fault_is_retried(evaluate, server, out, fault):
    server.script = [fault]
    assert evaluate(QUICK).status == 0
    assert (len(server.requests), len(saved(out))) == (4, 3)


@pytest.mark.parametrize(
    "fault", [429, 500, 400, "drop", "torn", "garbage", "empty", "error", "hidden error"]
)
def test_a_lasting_fault_loses_only_its_question_until_a_rerun(evaluate, server, out, fault):
    server.script = ["stop", fault]
    status, report, err = evaluate(f"{QUICK} --retries 0")
    assert (status, len(saved(out))) == (1, 2) and "1 missing" in report and "No reply to 1" in err
    assert evaluate(QUICK).status == 0 and len(server.requests) == 4


def test_a_server_that_is_down_is_given_up(evaluate, server):
    server.script = [500] * 30
    status, _, err = evaluate(f"{QUICK} --retries 0", limit=30)
    assert (status, len(server.requests)) == (2, 8) and "500" in err


def test_a_cut_off_reply_is_counted_apart_and_asked_again_only_with_more_tokens(evaluate, server, out):
    server.script = ["length"] * 3
    status, report, _ = evaluate(f"{QUICK} --json")
    assert (status, json.loads(report)["outcomes"]["ALL"]) == (1, {"cut_off": 3})
    assert "--max-tokens" in evaluate(QUICK).out and len(server.requests) == 3
    evaluate(f"{QUICK} --max-tokens 4000")
    assert [entry["cut_off"] for entry in saved(out)] == [False] * 3


def test_a_run_stops_early_when_replies_are_being_cut_off(evaluate, server):
    server.script = ["length"] * 60
    status, report, err = evaluate(QUICK, limit=50)
    assert (status, report, len(server.requests)) == (1, "", 5) and "--max-tokens" in err
    assert evaluate(f"{QUICK} --keep-going", limit=50).status == 0 and len(server.requests) == 50


def test_a_request_has_only_the_fields_that_are_given(evaluate, server, out):
    assert "the server's own temperature and max_tokens" in evaluate(QUICK).out
    assert set(server.requests[-1]) == {"model", "messages", "key"}
    out.unlink()
    server.script = [(400, "Use 'max_completion_tokens' instead.")]
    report = evaluate(f'{QUICK} --max-tokens 9 --temperature 0 --extra-body {{"top_k":2}}').out
    sent = {"max_completion_tokens": 9, "temperature": 0, "top_k": 2}
    assert server.requests[-1].items() > sent.items() and "max_tokens" not in server.requests[-1]
    assert "top_k 2, temperature 0.0, max_tokens 9" in report


def counter(context):
    """Like Ollama, it drops a request's first parts until the rest fits its context."""

    def count(content):
        sizes = [len(part["text"]) // 4 if "text" in part else 256 for part in content]
        return next(total for first in range(len(sizes)) if (total := sum(sizes[first:])) <= context)

    return count


@pytest.mark.parametrize("context", [6000, 4096, 3000, 300])
@pytest.mark.parametrize("arguments", ["", "--frames 24"])
def test_a_run_stops_early_when_the_server_drops_frames(evaluate, server, out, context, arguments):
    server.count_tokens = counter(context)
    status, report, err = evaluate(f"{arguments} --workers 1", limit=40)
    assert (status, report) == (1, "") and "drops frames" in err
    assert all(entry["frames"] * 256 < entry["prompt_tokens"] for entry in saved(out))
    assert len(server.requests) <= 3


def test_a_server_that_counts_every_frame_is_believed(evaluate, server, out):
    server.count_tokens = counter(100_000)
    assert evaluate("--no-legend", limit=10).status == 0 and len(saved(out)) == 10
    server.count_tokens = counter(2048)  # and a later run on a worse one costs none of its replies
    assert evaluate("--no-legend", limit=15).status == 1 and len(saved(out)) == 10


def test_an_open_ended_run_gets_nothing_for_a_letter(evaluate, out, folder):
    assert json.loads(evaluate(f"{QUICK} --open-ended --json", limit=20).out)["accuracy"] == 0
    assert json.loads(run(f"score {out} --json", folder).out)["accuracy"] == 0


def test_score_takes_a_part_of_a_runs_own_sample(evaluate, out, folder):
    whole = json.loads(evaluate(f"{QUICK} --json", limit=30, subset="NT,HT").out)
    part = json.loads(run(f"score {out} --subset HT --json", folder).out)
    assert part["outcomes"]["ALL"] == whole["outcomes"]["HT"]


def test_a_file_of_several_runs_is_scored_on_all_of_their_questions(evaluate, out, folder):
    for subset in ("NT", "HT"):
        evaluate(QUICK, limit=5, subset=subset)
    outcomes = json.loads(run(f"score {out} --json", folder).out)["outcomes"]
    assert {name: sum(each.values()) for name, each in outcomes.items()} == {"ALL": 10, "NT": 5, "HT": 5}
    assert "missing" not in outcomes["ALL"]


def test_two_runs_are_compared_on_the_questions_that_both_were_asked(evaluate, out, folder, tmp_path):
    other = tmp_path / "other.jsonl"
    evaluate(QUICK, limit=40)
    evaluate(f"{QUICK} --frames 16 --out {other}", limit=40)
    whole, *_ = json.loads(run(f"score {out} --against {other} --json", folder).out)["rows"]
    shared = {entry["id"] for entry in saved(out)} & {entry["id"] for entry in saved(other)}
    assert 0 < whole["questions"] == len(shared) < 40 and whole["measures"]["difference"]["mean"] == 0


def test_after_a_rebuild_only_new_questions_are_paid_for_and_old_replies_still_score(
    evaluate, server, folder, tmp_path
):
    path, arguments = copy_of(folder, tmp_path), f"{QUICK} --json"
    build(path, ["NT", "HT"], BuildSettings(size=50))
    before = json.loads(evaluate(arguments, 99, "NT,HT", path).out)
    [file] = (path / "evaluations").glob("*.jsonl")
    build(path, ["NT"], BuildSettings(seed=1))
    assert evaluate(arguments, 99, "NT,HT", path).status == 0 and len(server.requests) == 30
    assert json.loads(run(f"score {file} --json", path).out)["rows"] == before["rows"]


@pytest.mark.parametrize(
    ("host", "arguments", "key", "has_ids"),
    [
        ("127.0.0.1:{port}", "", KEY, True),
        ("models.example", "", None, False),
        ("api.openai.com.example", "", None, False),
        ("models.example", "--api-key-env THEIR_KEY", "theirs", False),
    ],
)
def test_openais_key_and_ids_go_to_no_other_host(
    evaluate, server, monkeypatch, host, arguments, key, has_ids
):
    """Our server stands in for the other hosts, as their proxy."""
    variables = {
        "OPENAI_API_KEY": KEY,
        "OPENAI_ORG_ID": "org-1",
        "OPENAI_PROJECT_ID": "project-1",
        "no_proxy": "",
    }
    variables |= {"THEIR_KEY": "theirs", "http_proxy": f"http://127.0.0.1:{server.server_port}"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    url = f"http://{host.format(port=server.server_port)}/v1"
    assert evaluate(f"{QUICK} --base-url {url} {arguments}", limit=1).status == 0
    [headers] = server.headers
    assert server.requests[0]["key"] == (key and f"Bearer {key}")
    assert [value in headers.values() for value in ("org-1", "project-1")] == [has_ids] * 2


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", KEY),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com@a.example", ""),
    ],
)
def test_openais_key_goes_to_its_own_host_by_https(monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert Credentials(url, None).key == key


def test_the_key_is_sent_only_if_set_and_is_never_written(evaluate, server, out, monkeypatch):
    evaluate(QUICK, limit=1)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = ["stop", (401, f"{KEY} has expired")]
    status, report, err = evaluate(QUICK, limit=5)
    assert [request["key"] for request in server.requests] == [None, f"Bearer {KEY}", f"Bearer {KEY}"]
    assert status == 1 and "has expired" in err and KEY not in report + err + out.read_text()


@pytest.mark.parametrize(
    "change", ["--model other", "--no-rules", "--input transcript", "--open-ended", "--temperature 1"]
)
def test_replies_to_other_prompts_are_left_alone(evaluate, out, change):
    evaluate(QUICK)
    before = out.read_bytes()
    status, _, err = evaluate(f"{QUICK} {change}")
    assert (status, out.read_bytes()) == (2, before) and "another --out" in err


@pytest.mark.parametrize("content", ["my notes", '{"id": "q1", "prediction": "A"}', '{"mine": '])
def test_a_users_own_file_is_left_alone(evaluate, out, content):
    out.write_text(content)
    assert (evaluate(QUICK).status, out.read_text()) == (2, content)


def test_two_runs_dont_share_a_file(evaluate, out):
    with locked(out, file=True):
        assert "Another mariogen" in evaluate(QUICK).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--base-url=", "--base-url"),
        ("--base-url no-scheme", "--base-url"),
        ("--input audio", "transcript"),
        ("--frames 0", "frames"),
        ("--extra-body [1]", "JSON object"),
        ("--extra-body {", "isn't JSON"),
        ("--api-key-env NO_SUCH_VARIABLE", "--api-key-env"),
        ("--out replies.csv", ".jsonl"),
    ],
)
def test_bad_input_is_refused_before_any_request(evaluate, server, arguments, cause):
    status, _, err = evaluate(arguments)
    assert (status, server.requests) == (2, []) and cause in err


def test_a_missing_extra_is_named(evaluate, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "mariogen.evaluation.served.client", raising=False)
    status, _, err = evaluate(QUICK)
    assert status == 2 and "[evaluate]" in err


def test_a_full_disk_leaves_no_half_line_between_replies(tmp_path):
    path, limits = tmp_path / "replies.jsonl", resource.getrlimit(resource.RLIMIT_FSIZE)
    rest = {
        "prediction": "A",
        "cut_off": False,
        "model": "m",
        "input": "none",
        "max_tokens": 1,
        "request": "",
    }
    journal = Journal(path, [])
    journal.add(Entry(id="q1", **rest))
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 20, limits[1]))
    try:
        with pytest.raises(OSError):
            journal.add(Entry(id="q2", **rest))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    journal.add(Entry(id="q3", **rest))
    assert [entry.id for entry in read_entries(path)] == ["q1", "q3"]
