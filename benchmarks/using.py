"""Reading, exporting, scoring and learning."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import numpy as np
from measuring import command, consume, folder, python, rate, row, seconds_of

import mariogen
from mariogen.evaluation.served.journal import read_entries
from mariogen.pipeline.workers import threads
from mariogen.render.videos import mp4, png

MAIN = "NT,ET,HT"


def frames(options):
    path = folder(options).path
    row(
        "`load` and `questions`, 13 hours", f"{seconds_of(lambda: mariogen.load(path).questions(MAIN)):.2f} s"
    )
    data = mariogen.load(path)
    items = random.Random(options.seed).sample(data.questions(MAIN), 2000)
    clips = [[getattr(item, name) for item in items] for name in ("episode", "begin", "end")]
    length, picture = np.mean(clips[2]) - np.mean(clips[1]), data.clip(items[0])[0]
    drawing = length * rate(data.frames, *clips)
    copying = length * rate(lambda item: np.tile(picture, (item.end - item.begin, 1, 1, 1)), items)
    row(
        "`data.frames`, 2,000 random clips, one core",
        f"{drawing:,.0f} frames a second",
        f"Copying a frame: {copying:,.0f} a second",
    )
    for call in (data.characters, data.commentary):
        row(f"`data.{call.__name__}`, the same clips", f"{rate(call, *clips):,.0f} clips a second")


def loaders(options):
    from mariogen.learn.datasets import ClipDataset

    dataset = ClipDataset(folder(options).path, frames=32, half=True)
    loading = rate(dataset.__getitem__, random.Random(options.seed).sample(range(len(dataset)), 3000))
    row("`ClipDataset`, 32 frames of 160×120, one core", f"{loading:,.0f} clips a second")
    stream = mariogen.stream(options.seed, frames=32, half=True)
    streaming = seconds_of(lambda: consume(islice(stream, 20_000)))
    row("`stream`, the same, first 20,000", f"{20_000 / streaming:,.0f} clips a second")


def export(options):
    data, out = folder(options), options.scratch / "export"
    line = f"export --format hf --subset {MAIN} --split test --limit 1000"
    seconds, measured = command(line, "--out", out, data=data.path)
    items = random.Random(options.seed).sample(data.questions(MAIN, "test"), 100)
    drawn = 3 * list(map(data.clip, items))
    with threads() as executor:
        bare = len(drawn) / seconds_of(lambda: consume(executor.map(mp4, drawn)))
    clips = len(list(out.rglob("*.mp4")))
    row(f"`{line}`", f"{measured}: {clips / seconds:.1f} clips a second", f"The encoder alone: {bare:.1f}")
    row("`clip`", command("clip", items[0].id, "--out", options.scratch / "clip.mp4", data=data.path)[1])


def score(options):
    data, file = folder(options), options.scratch / "predictions.jsonl"
    items = list(data.questions(MAIN, "test"))
    replies = [f"I think it is **{item.options[0]}**." for item in items]
    row("`mariogen.score`, one core", f"{rate(mariogen.score, replies, items):,.0f} replies a second")
    lines = (
        json.dumps({"id": item.id, "prediction": reply}) for item, reply in zip(items, replies, strict=True)
    )
    file.write_text("\n".join(lines))
    for limit in (100, len(items)):
        measured = command(f"score --subset {MAIN} --limit {limit}", file, data=data.path)[1]
        row(f"`score`, {limit:,} sentences", measured)


class InstantModel(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "A"}}]}).encode())

    def log_message(self, *_):
        pass


def evaluate(options):
    data, questions = folder(options), 400
    with ThreadingHTTPServer(("127.0.0.1", 0), InstantModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        line = f"evaluate --model instant --subset {MAIN} --limit {questions} --base-url"
        url = f"http://127.0.0.1:{server.server_port}/v1"
        seconds, measured = command(line, url, data=data.path, OPENAI_API_KEY="")
        server.shutdown()
    sent = read_entries(next(data.path.glob("evaluations/*.jsonl")))[:40]
    asked = zip(data.questions(MAIN)[:40], sent, strict=True)
    pictures = [frame for item, entry in asked for frame in data.sample(item, entry.frames)]
    with threads() as executor:
        bare = 40 / seconds_of(lambda: consume(executor.map(png, pictures)))
    row(
        f"`evaluate --limit {questions}`, with a server that answers at once",
        f"{measured}: {questions / seconds:.0f} questions a second",
        f"Encoding their PNGs: {bare:.0f}",
    )


def demo(options):
    data, video = options.scratch / "demo", options.scratch / "asked.mp4"
    row("`demo`, which trains for 3 minutes", command("demo", data=data)[1])
    dataset = mariogen.load(data)
    item = dataset.questions("HT", "test")[0]
    video.write_bytes(mp4(dataset.clip(item)))
    asking = command("ask", next(data.glob("runs/*")), video, item.question, data=data)[1]
    row("`ask`", asking, f"Importing torch: {python('-c', 'import torch')[0]:.2f} s")


BENCHMARKS = (frames, loaders, export, score, evaluate, demo)
