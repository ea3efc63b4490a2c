"""Conversations for fine-tuning, in three trainers' layouts that share one folder of videos."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mariogen.arrays import Bools, Ints
from mariogen.dataset import Dataset
from mariogen.errors import InputError
from mariogen.evaluation.replies import LETTERS
from mariogen.evaluation.sampling import sample_of
from mariogen.export.layout import PROMPT_SWITCHES, ExportSettings, Layout, VideoLayout, json_list, spanning
from mariogen.qa.reach import blocks_of
from mariogen.schema import FPS
from mariogen.schema.question import Question, Questions

PLACEHOLDERS = {"llava-video": "<image>", "qwen-vl": "<video>"}
LABEL = "Answer:"
EXPLAIN = f'First explain what happens, and then end with "{LABEL} …".'
TOKENS = (
    "A trainer cuts a long sample short. Raise `--model_max_length` or `cutoff_len` along with the frames, "
    "and always for Qwen-VL, whose 512 tokens hold no sample."
)
SHAREGPT = {
    "formatting": "sharegpt",
    "columns": {"messages": "messages", "videos": "videos"},
    "tags": {"role_tag": "role", "content_tag": "content", "user_tag": "user", "assistant_tag": "assistant"},
}


@dataclass(frozen=True)
class TrainerDefaults:
    """Which frames of a video a trainer samples, and which questions those frames can answer."""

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


class Chat(VideoLayout):
    switches = (*PROMPT_SWITCHES, "--explanations")

    @classmethod
    def choose(cls, data: Dataset, settings: ExportSettings) -> Questions:
        """By default each trainer has its own reach, so `fitted` draws a sample for each."""
        return super().choose(
            data, settings if settings.sets_reach else settings.model_copy(update={"limit": None})
        )

    def fitted(self) -> Layout:
        """Unless the user says how the trainer will sample, keep what each one's defaults can show."""
        table, limit = self.held.table, self.settings.limit
        self.tables = self.reachable = dict.fromkeys(TRAINERS, table)
        if self.settings.sets_reach or not self.held:
            return self
        self.reachable = {name: trainer.within_default_reach(table) for name, trainer in TRAINERS.items()}
        self.tables = {
            name: sample_of(pool, limit) if limit and limit < len(pool) else pool
            for name, pool in self.reachable.items()
        }
        ids = pa.concat_tables(self.tables.values())["id"].combine_chunks()
        self.items = Questions(table.filter(pc.is_in(table["id"], ids)))
        if not self.items:
            raise InputError(
                "No trainer's default settings can show these questions. Choose a rate, such as `--fps 8`, "
                "and the export will say what to tell each trainer."
            )
        return self

    def write(self) -> None:
        self.save("trainers.txt", (f"{note}\n" for note in self.notes()))
        for split in self.splits:
            for trainer, table in self.tables.items():
                items = Questions(table.filter(pc.equal(table["split"], split)))
                self.save(f"{trainer}-{split}.json", json_list(self._row(item, trainer) for item in items))
        # LLaMA-Factory can't open an empty file.
        filled = set(self.tables["llama-factory"]["split"].to_pylist())
        info = {
            f"mariogen_{split}": {"file_name": f"llama-factory-{split}.json", **SHAREGPT}
            for split in self.splits
            if split in filled
        }
        self.save("dataset_info.json", [json.dumps(info, indent=1)])

    def notes(self) -> Iterator[str]:
        table = self.held.table
        for name, trainer in TRAINERS.items():
            arguments = trainer.arguments_for(table, self.settings.frames)
            if self.settings.sets_reach:
                yield f"Give {trainer.name} `{arguments}`, so that its frames show these questions."
                continue
            sizes = Counter(self.tables[name]["split"].to_pylist())
            held = ", ".join(f"{sizes[split]:,} {split}" for split in self.splits)
            yield f"{name}-*.json hold {sizes.total():,} questions ({held})."
            if lost := len(table) - len(self.reachable[name]):
                fps = ceil(pc.max(table["min_fps"]).as_py())
                yield (
                    f"  They leave out {lost:,} of {len(table):,}, which {trainer.name}'s default settings "
                    f"can't show. For all, export with `--fps {fps}` and train with `{arguments}`."
                )
        yield TOKENS

    def _row(self, item: Question, trainer: str) -> dict[str, Any]:
        if trainer in PLACEHOLDERS:
            return self._conversation(item, PLACEHOLDERS[trainer])
        return self._messages(item)

    def _conversation(self, item: Question, placeholder: str) -> dict[str, Any]:
        prompt, reply = self._turns(item)
        turns = [{"from": "human", "value": f"{placeholder}\n{prompt}"}, {"from": "gpt", "value": reply}]
        return {"id": item.id, "video": self.video(item), "conversations": turns}

    def _messages(self, item: Question) -> dict[str, Any]:
        prompt, reply = self._turns(item)
        turns = [{"role": "user", "content": f"<video>{prompt}"}, {"role": "assistant", "content": reply}]
        return {"id": item.id, "messages": turns, "videos": [self.video(item)]}

    def _turns(self, item: Question) -> tuple[str, str]:
        answer = item.answer if self.settings.open_ended else LETTERS[item.answer_index]
        prompt = self.prompt(item)
        if self.settings.explanations:
            return f"{prompt}\n{EXPLAIN}", f"{item.explanation}\n{LABEL} {answer}"
        # A user's own template may ask for the bare answer.
        return prompt, f"{LABEL} {answer}" if LABEL in prompt else answer
