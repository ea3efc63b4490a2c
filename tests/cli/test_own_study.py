import os
import re
import subprocess
import sys
from pathlib import Path

from folders import rows

PAGE = Path(__file__).parents[2] / "docs" / "own-study.md"


def test_the_commands_of_the_page_make_the_study(tmp_path):
    script = "\n".join(re.findall(r"(?ms)^```sh\n(.*?)^```", PAGE.read_text(encoding="utf-8")))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    data = tmp_path / "mariogen-data"
    assert "field-bowling" in {episode["level"] for episode in rows(data, "episodes/*")}
    texts = " ".join(item["question"] for item in rows(data, "qa/SHELLS"))
    assert "bowled over after Pip" in texts and "Mario" not in texts
    assert "SHELLS" in (tmp_path / "shells-hf" / "README.md").read_text(encoding="utf-8")
    assert list((tmp_path / "shells-hf").rglob("*.mp4"))
