import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mariogen

FILES = {
    "toy/near/entry.py": """
from mariogen.compiling import entry_point
from mariogen.schema.numbers import BASE
from mariogen.toy.far.callee import extra

@entry_point
def total():
    return BASE + extra()
""",
    "toy/far/callee.py": """
from mariogen.compiling import compiled

@compiled
def extra():
    return 1
""",
    "schema/numbers.py": "BASE = 10",
}


@pytest.mark.parametrize(
    ("name", "old", "new", "total"),
    [("toy/far/callee.py", "1", "2", 12), ("schema/numbers.py", "10", "30", 31)],
)
def test_an_edit_in_another_folder_is_compiled_again(tmp_path, name, old, new, total):
    package = tmp_path / "mariogen"
    for file, text in (FILES | {"__init__.py": ""}).items():
        (package / file).parent.mkdir(parents=True, exist_ok=True)
        (package / file).write_text(text)
    shutil.copy(Path(mariogen.__file__).with_name("compiling.py"), package)

    def run():
        script = "from mariogen.toy.near.entry import total; print(total())"
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return int(
            subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=environment)
        )

    assert run() == 11
    (package / name).write_text(FILES[name].replace(old, new))
    assert run() == total
