import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("read_questions.py", r"240, 320, 3\)\nAlways taking the first option scores 2\d%"),
        ("stream_rewards.py", r"The mean reward is 0\.[123]\d"),
        ("torch_loader.py", r"\(16, [34]\d, 120, 160, 3\) \w"),
    ],
)
def test_an_example_runs(folder, name, expected):
    run = subprocess.run([sys.executable, EXAMPLES / name, folder], capture_output=True, text=True)
    assert re.search(expected, run.stdout), run.stdout + run.stderr
