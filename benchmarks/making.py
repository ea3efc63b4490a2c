"""Making play and questions."""

import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import numba
from measuring import command, consume, folder, python, row, seconds_of

import mariogen
from mariogen import game
from mariogen.game.rules.step import act, close_frame, open_frame
from mariogen.game.rules.world import new_world
from mariogen.pipeline.simulation import read_levels
from mariogen.pipeline.subsets import BUNDLED, MARIOQA
from mariogen.playing import Keys, record
from mariogen.schema import FPS

OTHER_SUBSETS = [name for name in BUNDLED if name not in MARIOQA]


def start_up(options):
    helping, bare = python("-m", "mariogen", "--help")[0], python("-c", "")[0]
    row("`--help`", f"{helping:.2f} s", f"Bare Python: {bare:.2f} s")
    cold = {"data": options.scratch / "tiny", "NUMBA_CACHE_DIR": str(options.scratch / "compiled")}
    tiny = f"simulate --hours 0.01 --seed {options.seed} --overwrite"
    row("`simulate --hours 0.01`, first compile", command(tiny, **cold)[1])
    imports = python("-c", "import numba, pyarrow.parquet; numba.njit(lambda: 0)()")[0]
    row("`simulate --hours 0.01`", command(tiny, **cold)[1], f"Starting Numba: {imports:.2f} s")
    row("`build-qa` on it, first compile", command("build-qa --subset NT", **cold)[1])


def commands(options):
    for hours in options.hours:
        data = options.scratch / f"{hours:g}"
        played = command(f"simulate --hours {hours} --seed {options.seed} --overwrite", data=data)[1]
        row(f"`simulate --hours {hours:g}`", played)
        row("`build-qa` on it", command("build-qa", data=data)[1])
        reading = python("-c", f"import pyarrow.parquet as pq; pq.read_table({str(data / 'qa')!r})")[0]
        for check in ("audit", "verify"):
            row(f"`{check}` on it", command(check, data=data)[1], f"Reading its questions: {reading:.2f} s")


def other_subsets(options):
    path = folder(options).path
    for subset in OTHER_SUBSETS:
        row(f"`build-qa --subset {subset}`, 13 hours", command(f"build-qa --subset {subset}", data=path)[1])


def scaling(options):
    def seconds(workers):
        shutil.rmtree(data, ignore_errors=True)
        return command(f"simulate --seed {options.seed} --hours {hours} --workers {workers}", data=data)[0]

    data, hours = options.scratch / "long", max(65, *options.hours)
    one, two = map(median, zip(*((seconds(1), seconds(2)) for _ in range(3)), strict=True))
    row(
        f"`simulate --hours {hours:g}`, two workers, median of 3",
        f"{two:.1f} s",
        f"One: {one:.1f} s, {one / two:.2f}× as long",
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


def ticks(options):
    fast = ticks_a_second(options.seed, 300)
    os.environ.update(NUMBA_DISABLE_JIT="1", PYTHONWARNINGS="ignore")  # the rng overflows on purpose
    with ProcessPoolExecutor(1, get_context("spawn")) as uncompiled:
        slow = uncompiled.submit(ticks_a_second, options.seed, 1).result()
    del os.environ["NUMBA_DISABLE_JIT"]
    row("Bare game tick, one core", f"{fast:,.0f} a second", f"Uncompiled: {slow:,.0f} a second")


def own_play(options):
    scratch = options.scratch
    line = f"simulate --hours 13 --seed {options.seed} --levels"
    row("`simulate --hours 13 --levels`", command(line, options.levels, data=scratch / "levels")[1])
    level = scratch / "level.txt"
    level.write_text(max(read_levels(options.levels).values(), key=len))
    row("`level`, the longest", command("level", level, "--out", scratch / "level.png", data=scratch)[1])
    row("`init`", "{:.2f} s, {:.2f} GB".format(*python("-m", "mariogen", "init", scratch / "study")))

    def hopper(view):
        return Keys.RIGHT | Keys.JUMP if view.frame % FPS < FPS // 2 else Keys.RIGHT

    seconds = seconds_of(lambda: record(hopper, scratch / "own", 200, seed=options.seed))
    frames = mariogen.load(scratch / "own").hours * 3600 * FPS
    row("`record`, a Python player", f"{frames / seconds:,.0f} frames a second", f"`play` needs {FPS}")


def import_log(options):
    for hours in (1, 13):
        log = options.scratch / f"log{hours}.json"
        log.write_text(json.dumps(list(original_log(hours))))
        parsing = python("-c", f"import json; json.load(open({str(log)!r}))")[0]
        measured = command("import-log", log, data=options.scratch / log.stem)[1]
        row(f"`import-log`, {hours} h", measured, f"Parsing its JSON: {parsing:.2f} s")


def original_log(hours):
    """Three events a second, in scenes that all differ in length."""
    start, length = 0, 900
    while start < hours * 3600 * FPS:
        yield {"frame": start, "action": "Scene", "target": "Field"}
        for frame in range(start + 1, start + length, FPS // 3):
            yield {"frame": frame, "action": "Jump", "marioState": "Tinyform", "marioLocation": "ground"}
        start, length = start + length, length + 1


BENCHMARKS = (start_up, ticks, commands, scaling, own_play, import_log, other_subsets)
