"""NExT-QA's multiple-choice and open-ended tables, and NExT-GQA's tables and grounding."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from typing import Any

from mariogen.export.layout import OPTION_COUNT, SPLIT_NAMES, VideoLayout, json_object, video_file, video_name
from mariogen.records import HEIGHT, WIDTH
from mariogen.schema import FPS
from mariogen.schema.question import Question, Questions

COLUMNS = ("video", "frame_count", "width", "height", "question", "answer", "qid", "type")
GQA_COLUMNS = ("video_id", *COLUMNS[1:])
OPTION_COLUMNS = tuple(f"a{index}" for index in range(OPTION_COUNT))
SCORED_TYPES = ("CW", "CH", "TN", "TC", "DC", "DL", "DO")  # the scorer counts TP as TN
FORMULA_SIGNS = ("=", "+", "-", "@")


class NextQA(VideoLayout):
    def write(self) -> None:
        paths = {video_name(item): video_file(item).removesuffix(".mp4") for item in self.items}
        for folder in (".", "nextgqa"):
            self.save(f"{folder}/map_vid_vidorID.json", json_object(paths.items()))
        for split, items in self.splits.items():
            name = SPLIT_NAMES[split]
            for folder in (".", "nextgqa"):
                self.save(f"{folder}/gsub_{name}.json", json_object(_grounding(items).items()))
            rows = ([*_row(item, item.answer), *item.options] for item in filter(_suits_gqa, items))
            self.save(f"nextgqa/{name}.csv", _csv(GQA_COLUMNS + OPTION_COLUMNS, rows))
            self.save(f"open_ended/{name}.csv", _csv(COLUMNS, (_row(item, item.answer) for item in items)))
            rows = ([*_row(item, item.answer_index), *item.options] for item in filter(_is_choice, items))
            self.save(f"{name}.csv", _csv(COLUMNS + OPTION_COLUMNS, rows))

    def notes(self) -> Iterator[str]:
        if lost := sum(not _is_choice(item) for item in self.items):
            yield (
                f"The multiple-choice tables can't hold {lost:,} of them, which have fewer than "
                f"{OPTION_COUNT} options. Those are only in open_ended/."
            )
        if lost := sum(_is_choice(item) and not _suits_gqa(item) for item in self.items):
            yield f"nextgqa/train.csv leaves out {lost:,} descriptive questions, on which its loader fails."
        for split, items in self.splits.items():
            types = {str(item.nextqa_type).replace("TP", "TN") for item in filter(_is_choice, items)}
            if missing := [name for name in SCORED_TYPES if name not in types]:
                yield (
                    f"{SPLIT_NAMES[split]}.csv has no {', '.join(missing)} questions, and NExT-QA's scorer "
                    "needs every type. A large export of NT, CAUSAL and STORY has them all."
                )
        if all(item.nextqa_type != "DB" for item in self.items):
            yield "open_ended/ has no DB questions, which NExT-OE's scorer needs too. YESNO has them."


def _is_choice(item: Question) -> bool:
    return len(item.options) == OPTION_COUNT


def _suits_gqa(item: Question) -> bool:
    """In training, NExT-GQA's loader fails on a video that has only descriptive questions.

    Leaving out just those videos would break up blocks, and so unbalance the answers.
    """
    return _is_choice(item) and not (item.split == "train" and str(item.nextqa_type).startswith("D"))


def _row(item: Question, answer: int | str) -> list[int | str]:
    frames = item.end - item.begin
    return [video_name(item), frames, WIDTH, HEIGHT, item.question, answer, item.id, str(item.nextqa_type)]


def _grounding(items: Questions) -> dict[str, Any]:
    """A question with no evidence, such as a count of none, has no location."""
    videos: dict[str, Any] = {}
    for item in items:
        blank = {"duration": (item.end - item.begin) / FPS, "fps": FPS, "location": {}}
        video = videos.setdefault(video_name(item), blank)
        if item.spans:
            video["location"][item.id] = item.spans
    return videos


def _csv(columns: Sequence[str], rows: Iterable[Sequence[int | str]]) -> Iterator[str]:
    file = StringIO()
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows(map(_inert, row) for row in rows)
    yield file.getvalue()


def _inert(cell: int | str) -> int | str:
    """A spreadsheet would run a text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_SIGNS) else cell
