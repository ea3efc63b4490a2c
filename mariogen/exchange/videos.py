"""Frames as MP4 and GIF."""

from io import BytesIO

import av
import numpy as np
from PIL import Image

from mariogen.records import Array
from mariogen.vocabulary import FPS

# Files are encoded side by side, so each gets one thread; that also makes their bytes repeatable.
X264 = {"preset": "veryfast", "crf": "18", "threads": "1", "x264-params": "colormatrix=smpte170m"}


def mp4(frames: Array) -> bytes:
    """H.264 at a constant 24 frames a second, in the pixel format that browsers play."""
    file = BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=FPS, options=X264)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width, stream.pix_fmt = *frames.shape[1:3], "yuv420p"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_numpy_buffer(frame, format="rgb24")))
        container.mux(stream.encode())
    return file.getvalue()


def gif(frames: Array) -> bytes:
    """A GIF counts time in hundredths of a second, so its frames last 40 or 50 ms to keep in step."""
    durations = 10 * np.diff(np.round(np.arange(len(frames) + 1) * 100 / FPS)).astype(int)
    first, *rest = map(Image.fromarray, frames)
    file = BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations.tolist(), loop=0)
    return file.getvalue()
