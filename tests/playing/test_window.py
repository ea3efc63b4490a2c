"""`mariogen play` in a real window, on an X server without a screen."""

import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from folders import rows
from PIL import ImageGrab

import mariogen
from mariogen.records import JUMP, RIGHT, RUN

PATIENCE = 300  # seconds, enough to compile the game on a slow machine
PLAY = [sys.executable, "-m", "mariogen", "play", "--scale", "2", "--levels", "yard.txt"]
HEADLESS = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
}

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")) and "MARIOGEN_REQUIRE_WINDOW" not in os.environ,
    reason="needs Xvfb and xdotool",
)


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "640x554x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture(autouse=True)
def yard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yard.txt").write_text("\n".join(["-"] * 12 + ["-M---------F", "X" * 20]))


class Sitting:
    def __init__(self, process, display):
        self.process, self.display = process, display

    def do(self, words):
        subprocess.run(["xdotool", *words.split()], env=HEADLESS | {"DISPLAY": self.display}, check=True)

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display))

    def is_paused(self):
        return (self.screen()[116, 164:476] == 26).all()  # the banner's top edge

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)

    def begin(self, keys):
        self.until(self.is_paused)
        self.do(f"keydown {keys}")
        self.until(lambda: not self.is_paused())

    def episodes(self, path):
        assert self.process.wait(PATIENCE) == 0
        return rows(path, "mariogen-data/episodes/*")


@pytest.fixture
def sitting(display):
    with subprocess.Popen(PLAY, env=HEADLESS | {"DISPLAY": display}) as process:
        sitting = Sitting(process, display)
        yield sitting
        sitting.do("keyup Right d space x")
        process.kill()


def test_episodes_are_saved_as_they_end_and_when_the_window_closes(sitting, tmp_path):
    sitting.begin("Right")
    sitting.until((tmp_path / "mariogen-data/episodes/recorded-900000000.parquet").exists)
    sitting.do("keyup Right")
    sitting.begin("x space")  # x alone starts nothing, so the first frame has both
    sitting.do("keyup space x key p")
    sitting.until(sitting.is_paused)
    paused = sitting.screen()
    sitting.do("key Escape")
    first, second = sitting.episodes(tmp_path)
    assert (first["outcome"], second["outcome"], second["player"]) == ("finished", "stopped", "human")

    data = mariogen.load(tmp_path / "mariogen-data")
    assert set(data.scenes(first["episode"]).frames["keys"]) == {0, RIGHT}
    assert JUMP | RUN in data.scenes(second["episode"]).frames["keys"]
    # The window shows the last recorded frame, which has neither the banner nor the help.
    [last] = data.frames(second["episode"], second["frames"] - 1, second["frames"])
    assert np.array_equal(paused[200:480:2, ::2], last[100:])
    assert not np.array_equal(paused[116, ::2], last[58])
    assert paused[480:].max() > 200


def test_next_level_and_ctrl_c_keep_the_episode_in_hand(sitting, tmp_path):
    sitting.begin("space")
    sitting.do("keyup space key n")
    sitting.begin("d")
    sitting.process.send_signal(signal.SIGINT)
    episodes = sitting.episodes(tmp_path)
    assert len(episodes) == 2
    assert episodes[0]["outcome"] == "stopped"


def test_without_a_display_it_says_so_and_writes_nothing(tmp_path):
    result = subprocess.run(PLAY, env=HEADLESS, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 2
    assert "needs a display" in result.stderr
    assert not (tmp_path / "mariogen-data").exists()
