import shutil
from base64 import b64decode, b64encode
from io import BytesIO

import av  # for what imageio doesn't tell: each frame's time, and the colour tags
import imageio.v3 as iio
import numpy as np
import pytest
from PIL import Image

import mariogen
from mariogen.render.videos import gif, mp4, png

PATCHES = np.array([(220, 40, 40), (40, 200, 60), (50, 60, 230), (0, 0, 0), (255, 255, 255)], np.uint8)
BARS = np.broadcast_to(np.repeat(PATCHES, 64, axis=0), (24, 240, 320, 3)).copy()
PLAY_TO_THE_END = """async source => {
    const video = Object.assign(document.createElement("video"), {src: source, muted: true});
    await video.play();
    await new Promise(done => video.onended = done);
    const canvas = Object.assign(document.createElement("canvas"), {width: 320, height: 240});
    canvas.getContext("2d").drawImage(video, 0, 0);
    return [video.duration, video.videoWidth, video.videoHeight, canvas.toDataURL().split(",")[1]];
}"""


@pytest.fixture(scope="module")
def frames(folder):
    return mariogen.load(folder).frames(0, 0, 72)


def colour_error(picture):
    return np.abs(np.asarray(picture)[120, 32::64, :3].astype(int) - PATCHES).max()


@pytest.mark.parametrize("count", [1, 2, 25, 72])
def test_an_mp4_has_the_exact_frames_size_and_rate(frames, count):
    with av.open(BytesIO(mp4(frames[:count]))) as container:
        stream = container.streams.video[0]
        decoded = list(container.decode(stream))
        assert (stream.name, stream.pix_fmt, stream.width, stream.height) == ("h264", "yuv420p", 320, 240)
        assert (stream.frames, stream.duration * stream.time_base * 24) == (count, count)
        assert [frame.pts * frame.time_base * 24 for frame in decoded] == list(range(count))


def test_the_same_frames_give_the_same_bytes(frames):
    assert len({mp4(frames) for _ in range(4)}) == 1


def test_an_mp4_says_what_its_colours_are():
    with av.open(BytesIO(mp4(BARS))) as container:
        frame = next(container.decode(video=0))
        codec = container.streams.video[0].codec_context
        assert (codec.colorspace, codec.color_range, codec.color_primaries, codec.color_trc) == (6, 1, 1, 13)
    assert colour_error(frame.to_ndarray(format="rgb24")) <= 3


@pytest.mark.parametrize("count", [1, 2000])
def test_the_index_comes_first_however_long_the_video(count):
    video = mp4(np.random.default_rng(0).integers(256, size=(count, 16, 16, 3), dtype=np.uint8))
    assert 0 < video.find(b"moov") < video.find(b"mdat")
    assert len(iio.imread(video, plugin="pyav")) == count


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium isn't installed")
def test_a_browser_plays_an_mp4_in_its_true_colours():
    from playwright.sync_api import sync_playwright

    source = f"data:video/mp4;base64,{b64encode(mp4(BARS[:6])).decode()}"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        *shape, picture = page.evaluate(PLAY_TO_THE_END, source)
    assert shape == [0.25, 320, 240]
    assert colour_error(Image.open(BytesIO(b64decode(picture)))) <= 3


def test_a_gif_keeps_time_and_colours(frames):
    with iio.imopen(gif(frames), "r", extension=".gif") as file:
        shown = file.read(index=..., mode="RGB")
        durations = [file.metadata(index)["duration"] for index in range(len(shown))]
    assert sum(durations) == 3000 and {40, 50} <= set(durations)
    assert np.abs(shown[-1].astype(int) - frames[-1]).mean() < 1


def test_a_gif_may_have_one_frame(frames):
    assert iio.imread(gif(frames[:1]), extension=".gif", index=...).shape == (1, 240, 320, 3)


def test_a_png_is_exact(frames):
    assert np.array_equal(iio.imread(png(frames[0])), frames[0])
