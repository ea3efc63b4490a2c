"""Reading a video file as the frames that a model takes."""

from pathlib import Path

import av
import numpy as np
from PIL import Image

from mariogen.arrays import Pixels
from mariogen.errors import InputError
from mariogen.records import HEIGHT, WIDTH
from mariogen.schema import FPS

LONGEST = 60  # seconds


def read_video(path: Path) -> Pixels:
    """An MP4 or GIF of any size and frame rate, as uint8 [T, 120, 160, 3] at 24 frames a second."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with path.open("rb") as file, av.open(file, "r") as container:
            decoded = [_timed(frame, path) for frame in container.decode(video=0)]
    except (av.FFmpegError, OSError, IndexError) as error:
        raise InputError(f"{path} can't be read as a video. Give an MP4 or a GIF.") from error
    if len(decoded) < 2:
        raise InputError(f"{path} is a still picture, not a video.")
    starts, ends, pictures = map(np.array, zip(*decoded, strict=True))
    moments = starts[0] + (np.arange(max(1, round((ends[-1] - starts[0]) * FPS))) + 0.5) / FPS
    return np.asarray(pictures[np.searchsorted(starts, moments, side="right") - 1])


def _timed(frame: av.VideoFrame, path: Path) -> tuple[float, float, Pixels]:
    """When a frame is shown and until when, and its picture at half size."""
    if abs(frame.width / frame.height - WIDTH / HEIGHT) > 0.02:
        raise InputError(f"{path} is {frame.width}×{frame.height}, but this game's screen is 4:3.")
    if frame.time is None or frame.time > LONGEST:
        raise InputError(f"{path} isn't a clip of at most {LONGEST} s. Cut it to between 3 and 6 s.")
    duration = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else 1 / FPS
    picture = Image.fromarray(frame.to_ndarray(format="rgb24"))
    half = picture.resize((WIDTH // 2, HEIGHT // 2), Image.Resampling.BOX)
    return frame.time, frame.time + duration, np.asarray(half)
