"""A folder that `datasets.load_dataset` opens, and that can go to the Hugging Face Hub as it is."""

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

import pyarrow as pa
import pyarrow.parquet as pq
from jinja2 import Environment, PackageLoader, StrictUndefined

from mariogen.dataset import Dataset
from mariogen.evaluation.sampling import as_arguments, select
from mariogen.export.layout import PROMPT_SWITCHES, PROMPTED_SCHEMA, Layout, Sharded, video_file, video_name
from mariogen.pipeline.checks import audit
from mariogen.qa.settings import BuildSettings
from mariogen.render import legend
from mariogen.render.videos import png
from mariogen.schema import FPS
from mariogen.schema.question import SCHEMA, Question, Questions
from mariogen.store.manifest import DEFAULT_SET

METADATA = pa.schema([("file_name", pa.string()), *PROMPTED_SCHEMA])
ROW_GROUP = 10_000
MOST_VIDEOS = 99_000  # the Hub asks for fewer than 100,000 files, and this leaves room for the others


class HuggingFace(Layout):
    switches = PROMPT_SWITCHES
    data_files = "**"  # within each split's folder

    def fitted(self) -> Layout:
        if len(set(map(video_name, self.items))) <= MOST_VIDEOS:
            return self
        return ZippedHuggingFace(self.data, self.chosen, self.settings, self.out)

    def video(self, item: Question) -> str:
        return f"{item.split}/{video_file(item)}"

    def write(self) -> None:
        for split, items in self.splits.items():
            self.save(f"{split}/metadata.parquet", self.metadata(items))
        self.save("legend.png", [png(legend(self.prompts[self.items[0].subset].names))])
        self.save("README.md", _card(self))

    def metadata(self, items: Questions) -> Iterator[bytes]:
        file = pa.BufferOutputStream()
        with pq.ParquetWriter(file, METADATA, compression="zstd") as writer:
            for start in range(0, len(items), ROW_GROUP):
                part = items[start : start + ROW_GROUP]
                rows = [{"file_name": video_file(item), **self.prompted(item)} for item in part]
                added = pa.Table.from_pylist(rows)
                columns = [(part.table if name in SCHEMA.names else added)[name] for name in METADATA.names]
                writer.write_table(pa.table(columns, schema=METADATA))
        yield file.getvalue().to_pybytes()


class ZippedHuggingFace(Sharded, HuggingFace):
    """Each folder of videos is a zip file, with its own rows of the metadata for `datasets` to read."""

    data_files = "*.zip"

    def shard_rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, item in enumerate(self.items):
            rows[f"{item.split}/{Path(video_file(item)).parent}.zip"].append(row)
        return rows

    def pack(self, items: Questions, file: Path) -> None:
        with ZipFile(file, "w") as archive:
            for name, video in {video_file(item): self.video(item) for item in items}.items():
                archive.writestr(ZipInfo(name), (self.out / video).read_bytes())
            archive.writestr(ZipInfo("metadata.parquet"), b"".join(self.metadata(items)))

    def write(self) -> None:
        self.write_shards()
        super().write()

    def notes(self) -> list[str]:
        return [
            f"The videos are in zip files, since more than {MOST_VIDEOS:,} are too many files for the Hub."
        ]


def _card(layout: HuggingFace) -> Iterator[str]:
    """The data set card: what an export holds, how well it can be guessed, and how to make it again."""
    data, settings = layout.data, layout.settings
    sizes = Counter((item.subset, item.split) for item in layout.items)
    subsets = [name for name in data.subsets if any(sizes[name, split] for split in layout.splits)]
    # The blind baselines learn from the training split, so the audit sees every split, whatever was exported.
    pools = {
        name: select(data, [name], None, fps=settings.fps, frames=settings.frames).table for name in subsets
    }
    manifest = data.folder.manifest
    simulated = max(manifest.frames_behind(data.set, name) for name in subsets)
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    yield environment.get_template("hf_card.jinja").render(
        splits=list(layout.splits),
        subsets=subsets,
        sizes=sizes,
        clips=len(set(map(video_name, layout.items))),
        hours=(simulated + manifest.recorded_frames) / FPS / 3600,
        recorded=manifest.recorded_episodes,
        fps=settings.fps,
        frames=settings.frames,
        data_files=layout.data_files,
        audit=audit(data, pools),
        rules=layout.prompts[subsets[0]].rules,
        version=version("mariogen"),
        commands=map(shlex.join, _commands(layout)),
    )


def _commands(layout: Layout) -> Iterator[list[str]]:
    data = layout.data
    in_set = [] if data.set == DEFAULT_SET else ["--set", data.set]
    builds: dict[int, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for subset in data.subsets_named(layout.settings.subsets):
        frames = data.folder.manifest.frames_behind(data.set, subset)
        builds[frames][*_build_arguments(data.settings(subset))].append(subset)
    for frames in sorted(builds):  # play may have been extended between two builds
        if frames:
            yield ["mariogen", "simulate", *_play_arguments(data, frames)]
        for arguments, subsets in builds[frames].items():
            yield ["mariogen", "build-qa", "--subset", ",".join(subsets), *arguments, *in_set]
    yield ["mariogen", "export", *layout.settings.arguments(), *in_set, "--out", "mariogen-hf"]


def _play_arguments(data: Dataset, frames: int) -> list[str]:
    saved = data.folder.manifest.settings
    # Play stops with the episode that reaches the hours, so any time within the last one gives the same.
    hours = math.floor(frames / FPS / 3600 * 10_000) / 10_000
    values = {name: saved[name] for name in ("seed", "players", "difficulty")}
    values["config"] = (saved.get("enemies") or saved.get("events")) and "YOUR_SETTINGS"
    return as_arguments({"hours": hours, **values, "levels": saved["levels"] and "YOUR_LEVELS"})


def _build_arguments(settings: BuildSettings) -> list[str]:
    """Only those that differ from the defaults."""

    def flat(each: BuildSettings) -> dict[str, Any]:
        values = each.model_dump(mode="json", exclude={"hold_outs", "subsets", "clip_seconds"})
        held = {f"hold-out-{name}": value for name, value in each.hold_outs.model_dump(mode="json").items()}
        in_a_file = each.subsets or each.clip_seconds != BuildSettings().clip_seconds
        values["config"] = "YOUR_SETTINGS" if in_a_file else None
        return values | held | {"templates": each.templates and "YOUR_TEMPLATES"}

    defaults = flat(BuildSettings())
    return as_arguments({name: value for name, value in flat(settings).items() if value != defaults[name]})
