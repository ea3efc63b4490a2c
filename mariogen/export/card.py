"""The data set card: what an export holds, how well it can be guessed, and how to make it again."""

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mariogen.dataset import Dataset
from mariogen.evaluation.sampling import select, settings_of
from mariogen.export.layout import Layout, video_name
from mariogen.pipeline.audit import audit
from mariogen.qa.settings import BuildSettings
from mariogen.store.manifest import DEFAULT_SET
from mariogen.vocabulary import FPS


def card(layout: Layout, data_files: str) -> Iterator[str]:
    data, settings = layout.data, layout.settings
    sizes = Counter((item.subset, item.split) for item in layout.items)
    subsets = [name for name in data.subsets if any(sizes[name, split] for split in layout.splits)]
    # The guessers learn from the training split, so the audit sees every split, whatever was exported.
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
    yield environment.get_template("card.jinja").render(
        splits=list(layout.splits),
        subsets=subsets,
        sizes=sizes,
        clips=len(set(map(video_name, layout.items))),
        hours=(simulated + manifest.recorded_frames) / FPS / 3600,
        recorded=manifest.recorded_episodes,
        fps=settings.fps,
        frames=settings.frames,
        data_files=data_files,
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
        builds[frames][*_build_arguments(settings_of(data, subset))].append(subset)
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
    return _arguments({"hours": hours, **values, "levels": saved["levels"] and "YOUR_LEVELS"})


def _build_arguments(settings: BuildSettings) -> list[str]:
    """Only those that differ from the defaults."""

    def flat(each: BuildSettings) -> dict[str, Any]:
        values = each.model_dump(mode="json", exclude={"hold_outs", "subsets", "clip_seconds"})
        held = {f"hold-out-{name}": value for name, value in each.hold_outs.model_dump(mode="json").items()}
        in_a_file = each.subsets or each.clip_seconds != BuildSettings().clip_seconds
        values["config"] = "YOUR_SETTINGS" if in_a_file else None
        return values | held | {"templates": each.templates and "YOUR_TEMPLATES"}

    defaults = flat(BuildSettings())
    return _arguments({name: value for name, value in flat(settings).items() if value != defaults[name]})


def _arguments(values: Mapping[str, Any]) -> list[str]:
    return [
        word
        for name, value in values.items()
        if value is not None
        for word in (f"--{name}", ",".join(value) if isinstance(value, list) else str(value))
    ]
