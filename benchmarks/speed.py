"""Time each command and Python entry point beside a baseline, and print a Markdown table.

    python benchmarks/speed.py [--seed N] [--hours 1 13] [--only NAME ...]

Take a seed that nobody has tuned to, and run nothing else meanwhile. It needs Linux or macOS.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numba
import numpy as np

import mariogen
from mariogen import game
from mariogen.exchange.videos import mp4
from mariogen.game.rules import act, close_frame, open_frame
from mariogen.game.world import new_world
from mariogen.pipeline.workers import threads

OTHER_SUBSETS = ("PAIRS", "CAUSAL", "YESNO", "STORY", "STORYBOARD")
# A child's peak memory counts its parent's at the fork, so a bare interpreter starts each command.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def row(work, measured, baseline=""):
    print(f"| {work} | {measured} | {baseline} |", flush=True)


def python(*arguments, **environment):
    """The seconds and peak gigabytes of a whole process."""
    command = [sys.executable, "-c", MEASURE, sys.executable, *map(str, arguments)]
    run = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    seconds, peak = map(float, run.stdout.split())
    return seconds, peak / (2**30 if sys.platform == "darwin" else 2**20)


def command(line, data, **environment):
    seconds, peak = python("-m", "mariogen", *line.split(), "--data", data, **environment)
    return seconds, f"{seconds:.2f} s, {peak:.2f} GB"


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def consume(results):
    deque(results, maxlen=0)


def start_up(scratch, seed, hours):
    row(
        "`--help`",
        f"{python('-m', 'mariogen', '--help')[0]:.2f} s",
        f"Bare Python: {python('-c', '')[0]:.2f} s",
    )
    cache = {"NUMBA_CACHE_DIR": str(scratch / "compiled")}
    tiny = f"simulate --hours 0.01 --seed {seed} --overwrite"
    row("`simulate --hours 0.01`, first compile", command(tiny, scratch / "tiny", **cache)[1])
    imports = python("-c", "import numba, pyarrow.parquet; numba.njit(lambda: 0)()")[0]
    row(
        "`simulate --hours 0.01`",
        command(tiny, scratch / "tiny", **cache)[1],
        f"Starting Numba: {imports:.2f} s",
    )
    row("`build-qa` on it, first compile", command("build-qa --subset NT", scratch / "tiny", **cache)[1])


def commands(scratch, seed, hours):
    for size in hours:
        data = scratch / f"{size:g}"
        played = command(f"simulate --hours {size} --seed {seed} --overwrite", data)[1]
        row(f"`simulate --hours {size:g}`", played)
        row("`build-qa` on it", command("build-qa", data)[1])
        reading = python("-c", f"import pyarrow.parquet as pq; pq.read_table({str(data / 'qa')!r})")[0]
        for check in ("audit", "verify"):
            row(f"`{check}` on it", command(check, data)[1], f"Reading its questions: {reading:.2f} s")


def other_subsets(scratch, seed, hours):
    data = folder(scratch, seed)
    for subset in OTHER_SUBSETS:
        row(f"`build-qa --subset {subset}`, 13 hours", command(f"build-qa --subset {subset}", data.path)[1])


def scaling(scratch, seed, hours):
    line = f"simulate --seed {seed} --overwrite --hours"
    one, two = (command(f"{line} 65 --workers {workers}", scratch / "long")[0] for workers in (1, 2))
    row(
        "`simulate --hours 65`, two workers",
        f"{two:.1f} s",
        f"One worker: {one:.1f} s, {one / two:.2f}× as long",
    )
    row(
        "`simulate --hours 13 --levels designed`",
        command(f"{line} 13 --levels designed", scratch / "long")[1],
    )


def ticks_a_second(seed, episodes):
    """Of the rules alone: recorded keys are played again, with no player and no recording."""

    @numba.njit
    def run(worlds, script):
        for keys in script:
            open_frame(worlds[0])
            act(worlds[0], keys)
            close_frame(worlds[0])

    seeds = range(seed, seed + episodes)
    levels = [game.generate_level(each) for each in seeds]
    scripts = [
        game.play(level, "hunter", each).scenes.frames["keys"]
        for level, each in zip(levels, seeds, strict=True)
    ]
    run(new_world(levels[0], seed), scripts[0][:2])
    worlds = list(map(new_world, levels, seeds))
    return sum(map(len, scripts)) / seconds_of(lambda: consume(map(run, worlds, scripts)))


def ticks(scratch, seed, hours):
    fast = ticks_a_second(seed, 300)
    os.environ.update(NUMBA_DISABLE_JIT="1", PYTHONWARNINGS="ignore")  # the dice overflow on purpose
    with ProcessPoolExecutor(1, get_context("spawn")) as uncompiled:
        slow = uncompiled.submit(ticks_a_second, seed, 1).result()
    del os.environ["NUMBA_DISABLE_JIT"]
    row("Bare game tick, one core", f"{fast:,.0f} a second", f"Uncompiled: {slow:,.0f} a second")


def folder(scratch, seed):
    path = scratch / "13"
    if not path.exists():
        command(f"simulate --hours 13 --seed {seed}", path)
        command("build-qa", path)
    return mariogen.load(path)


def frames(scratch, seed, hours):
    data = folder(scratch, seed)
    items = random.Random(seed).sample(data.questions("NT,ET,HT"), 2000)
    count, picture = sum(item.end - item.begin for item in items), data.clip(items[0])[0]
    drawing = seconds_of(lambda: consume(map(data.clip, items)))
    copying = seconds_of(lambda: consume(np.tile(picture, (i.end - i.begin, 1, 1, 1)) for i in items))
    row(
        "`data.frames`, 2,000 random clips, one core",
        f"{count / drawing:,.0f} frames a second",
        f"Copying a frame: {count / copying:,.0f} a second",
    )
    replies = [f"I think it is **{item.options[0]}**." for item in items]
    scoring = seconds_of(lambda: consume(map(mariogen.score, replies, items)))
    row("`mariogen.score`, one core", f"{len(items) / scoring:,.0f} replies a second")


def loaders(scratch, seed, hours):
    from mariogen.learn.datasets import ClipDataset

    dataset = ClipDataset(folder(scratch, seed).path, frames=32, half=True)
    picks = random.Random(seed).sample(range(len(dataset)), 3000)
    loading = seconds_of(lambda: consume(map(dataset.__getitem__, picks)))
    row("`ClipDataset`, 32 frames of 160×120, one core", f"{len(picks) / loading:,.0f} clips a second")
    streaming = seconds_of(lambda: consume(islice(mariogen.stream(seed, frames=32, half=True), 20_000)))
    row("`stream`, the same, first 20,000", f"{20_000 / streaming:,.0f} clips a second")


def export(scratch, seed, hours):
    data, out = folder(scratch, seed), scratch / "export"
    seconds, measured = command(f"export --format hf --split test --limit 1000 --out {out}", data.path)
    clips = len(list(out.rglob("*.mp4")))
    drawn = [data.clip(item) for item in random.Random(seed).sample(data.questions("NT,ET,HT", "test"), 100)]
    with threads() as executor:
        bare = 3 * len(drawn) / seconds_of(lambda: consume(executor.map(mp4, 3 * drawn)))
    row(
        "`export --format hf --split test --limit 1000`",
        f"{measured}: {clips / seconds:.1f} clips a second",
        f"The encoder alone: {bare:.1f} a second",
    )


BENCHMARKS = {
    each.__name__: each
    for each in (start_up, ticks, commands, scaling, frames, loaders, export, other_subsets)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 13])
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    options = parser.parse_args()
    print(f"Seed {options.seed}, {os.cpu_count()} cores.\n\n| work | measured | baseline |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        command("simulate --hours 0.1", Path(scratch, "warm"))
        command("build-qa --subset NT,CAUSAL", Path(scratch, "warm"))
        for name in options.only:
            BENCHMARKS[name](Path(scratch), options.seed, options.hours)
