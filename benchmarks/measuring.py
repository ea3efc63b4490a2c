"""Timing processes and functions, and the data that benchmarks share."""

import os
import subprocess
import sys
import time
from collections import deque

import mariogen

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


def command(*words, data, **environment):
    """Its seconds, and those with its peak memory as text. The first of the words may be several."""
    seconds, peak = python("-m", "mariogen", *words[0].split(), *words[1:], "--data", data, **environment)
    return seconds, f"{seconds:.2f} s, {peak:.2f} GB"


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def consume(results):
    deque(results, maxlen=0)


def rate(work, *columns):
    """Calls a second."""
    return len(columns[0]) / seconds_of(lambda: consume(map(work, *columns)))


def folder(options):
    """13 hours, with NT, ET and HT."""
    path = options.scratch / "13"
    if not path.exists():
        command(f"simulate --hours 13 --seed {options.seed}", data=path)
        command("build-qa", data=path)
    return mariogen.load(path)
