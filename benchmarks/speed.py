"""Time each command and Python entry point beside a baseline, and print a Markdown table.

    python benchmarks/speed.py [--seed N] [--levels PATH] [--hours 1 13] [--only NAME ...]

Take a seed and levels that nobody has tuned to, and run nothing else meanwhile. It needs Linux or macOS,
and the `dev` extra.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

import browsing
import making
import using
from measuring import command

BENCHMARKS = {each.__name__: each for each in (*making.BENCHMARKS, *using.BENCHMARKS, browsing.browse)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--levels", default="designed")
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 13])
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    options = parser.parse_args()
    print(f"Seed {options.seed}, {os.cpu_count()} cores.\n\n| work | measured | baseline |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        command("simulate --hours 0.1", data=options.scratch / "warm")
        command("build-qa --subset NT,CAUSAL", data=options.scratch / "warm")
        for name in options.only:
            BENCHMARKS[name](options)
