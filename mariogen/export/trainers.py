"""Which frames of a video each trainer samples, and which questions those frames can answer."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import pyarrow as pa

from mariogen.arrays import Bools, Ints
from mariogen.qa.reach import blocks_of
from mariogen.schema import FPS


@dataclass(frozen=True)
class TrainerDefaults:
    name: str
    sample: Callable[[int, int, int], Ints]  # frame numbers, from a video's length, a rate and a cap
    fps: int  # its default rate
    cap: int  # its default cap on a video's frames; 0 for none
    room: int  # the frames that its default token limit takes, before it would cut the question off
    arguments: str  # how it is told another rate and cap

    def shows(self, questions: pa.Table, fps: int, cap: int) -> Bools:
        """Whether each question's frames lie as close together as its `min_fps` needs."""
        gaps = _by_length(
            questions, lambda length: np.diff([-1, *self.sample(length, fps, cap), length]).max()
        )
        return np.asarray(gaps <= np.round(FPS / np.asarray(questions["min_fps"])))

    def within_default_reach(self, questions: pa.Table) -> pa.Table:
        """The whole blocks that it can answer when it is told nothing."""
        counts = _by_length(questions, lambda length: len(self.sample(length, self.fps, self.cap)))
        shown = self.shows(questions, self.fps, self.cap) & (counts <= self.room)
        blocks = blocks_of(questions)
        return questions.filter(~np.isin(blocks, blocks[~shown]))

    def arguments_for(self, questions: pa.Table, frames: int | None = None) -> str:
        """The lowest rate that shows all these questions, which were chosen for `frames` if that is given."""
        longest = _lengths(questions).max()
        for fps in range(1, FPS + 1):
            cap = spanning(frames or ceil(longest * fps / FPS))
            if self.shows(questions, fps, cap).all():
                break
        return self.arguments.format(fps=fps, cap=cap)


def spanning(frames: int) -> int:
    """How many frames, from a video's first to its last, lie as close together as `frames` of ours.

    Ours are the middles of equal parts, so it takes one more. The number is even, since Qwen's models take
    frames in twos and round down.
    """
    return frames + 2 - frames % 2


def _lengths(questions: pa.Table) -> Ints:
    return np.asarray(np.asarray(questions["end"]) - np.asarray(questions["begin"]))


def _by_length(questions: pa.Table, measure: Callable[[int], int]) -> Ints:
    lengths, length_of = np.unique(_lengths(questions), return_inverse=True)
    return np.asarray(np.array(list(map(measure, lengths.tolist())))[length_of])


def _llava_video(length: int, fps: int, cap: int) -> Ints:
    frames = np.arange(0, length, round(FPS / fps))
    return np.linspace(0, length - 1, cap, dtype=int) if 0 < cap < len(frames) else frames


def _qwen_vl(length: int, fps: int, cap: int) -> Ints:
    count = min(max(int(length / FPS * fps), 4), cap, length)
    return np.linspace(0, length - 1, count).round().astype(int)


def _llama_factory(length: int, fps: int, cap: int) -> Ints:
    count = min(max(int(length / FPS * fps), 1), cap, length)
    return np.linspace(0, length - 1, count, dtype=int)


# By the start of their files' names.
TRAINERS = {
    "llava-video": TrainerDefaults(
        "LLaVA-Video", _llava_video, 1, 0, 12, "--video_fps {fps} --frames_upbound {cap}"
    ),
    "qwen-vl": TrainerDefaults("Qwen-VL", _qwen_vl, 2, 8, 8, "--video_fps {fps} --video_max_frames {cap}"),
    "llama-factory": TrainerDefaults(
        "LLaMA-Factory", _llama_factory, 2, 128, 24, "video_fps={fps} video_maxlen={cap}"
    ),
}
