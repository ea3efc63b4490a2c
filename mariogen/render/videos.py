"""Frames as MP4, GIF and PNG. PyAV and imageio are imported late, so that `mariogen.load` stays quick."""

from io import BytesIO

import numpy as np
from PIL import Image

from mariogen.arrays import Pixels
from mariogen.schema import FPS

# Files are encoded side by side, so each gets one thread. Without `cpu-independent`, x264's AVX-512 code
# gives other bytes for the same frames from one call to the next.
X264 = {"preset": "veryfast", "crf": "18", "threads": "1", "x264-params": "cpu-independent=1"}
# sRGB pixels, converted by BT.601's matrix. Players guess at whatever a file doesn't say, and guess apart.
COLOURS = {
    "colorspace": "smpte170m",
    "color_range": "tv",
    "color_primaries": "bt709",
    "color_trc": "iec61966-2-1",
}
INDEX_BYTES, INDEX_BYTES_PER_FRAME = 1024, 20  # more than an MP4's index can take


def mp4(frames: Pixels) -> bytes:
    """H.264 at a constant 24 frames a second, in the pixel format that browsers play."""
    import av  # not through imageio, which can't give the encoder its options

    file = BytesIO()
    # With the index in front, play starts before the file has loaded. FFmpeg's `faststart` needs a real file.
    room = {"moov_size": str(INDEX_BYTES + INDEX_BYTES_PER_FRAME * len(frames))}
    with av.open(file, "w", format="mp4", container_options=room) as container:
        stream = container.add_stream("libx264", rate=FPS, options=X264 | COLOURS)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width, stream.pix_fmt = *frames.shape[1:3], "yuv420p"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_numpy_buffer(frame, format="rgb24")))
        container.mux(stream.encode())
    return file.getvalue()


def gif(frames: Pixels) -> bytes:
    """A GIF counts time in hundredths of a second, so its frames last 40 or 50 ms to keep in step."""
    import imageio.v3 as iio

    starts = 10 * np.round(np.arange(len(frames) + 1) * 100 / FPS).astype(int)
    durations = np.diff(starts).tolist()
    # Without `save_all`, a single frame would be written as a still, which takes no list of durations.
    return iio.imwrite("<bytes>", frames, extension=".gif", duration=durations, loop=0, save_all=True)


def png(picture: Pixels | Image.Image, compress_level: int = 6) -> bytes:
    file = BytesIO()
    Image.fromarray(np.asarray(picture)).save(file, "PNG", compress_level=compress_level)
    return file.getvalue()
