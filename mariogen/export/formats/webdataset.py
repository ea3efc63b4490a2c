"""Tar shards for WebDataset. A sample is one clip and every question about it."""

import json
import tarfile
from collections import defaultdict
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Any
from zlib import crc32

import pyarrow as pa

from mariogen.export.layout import PROMPT_SWITCHES, PROMPTED_SCHEMA, Sharded, video_name
from mariogen.schema.question import Question, Questions

CLIPS_PER_SHARD = 1000
CARD = """\
---
configs: {configs}
dataset_info: {info}
---

# mariogen

Questions about clips of a platform game, as WebDataset shards. A sample is `<clip>.mp4` and `<clip>.json`.
"""


class WebDataset(Sharded):
    switches = PROMPT_SWITCHES

    def write(self) -> None:
        self.write_shards()
        sizes = {name: len(set(map(video_name, items))) for name, items in self.shards()}
        self.save("sizes.json", [json.dumps(sizes, indent=1)])
        self.save("README.md", [self._card()])

    def shard_rows(self) -> dict[str, list[int]]:
        """Clips are shuffled, since a reader shuffles only nearby ones."""
        rows = defaultdict[str, dict[str, list[int]]](lambda: defaultdict(list))
        # Without the card, `datasets` takes each column's type from a split's first five samples, and a null
        # or an empty list tells it none. So the first clip that fills each column leads its split.
        leaders = defaultdict[str, dict[str, str]](dict)
        for row, item in enumerate(self.items):
            rows[item.split][video_name(item)].append(row)
            for column in PROMPTED_SCHEMA.names:
                if column not in leaders[item.split] and getattr(item, column, None) not in (None, []):
                    leaders[item.split][column] = video_name(item)
        shards = defaultdict[str, list[int]](list)
        for split, clips in sorted(rows.items()):
            first = set(leaders[split].values())
            for index, name in enumerate(sorted(clips, key=lambda it: (it not in first, crc32(it.encode())))):
                shards[f"{split}-{index // CLIPS_PER_SHARD:06}.tar"] += clips[name]
        return shards

    def pack(self, items: Questions, file: Path) -> None:
        clips = defaultdict[str, list[Question]](list)
        for item in items:
            clips[video_name(item)].append(item)
        with tarfile.open(file, "w") as tar:
            for key, asked in clips.items():
                questions = [asdict(item) | self.prompted(item) for item in asked]
                _add(tar, f"{key}.mp4", (self.out / self.video(asked[0])).read_bytes())
                _add(tar, f"{key}.json", json.dumps({"questions": questions}).encode())

    def _card(self) -> str:
        """It names each split's shards and each column's type for `datasets`. JSON is YAML too."""
        files = [{"split": split, "path": f"{split}-*.tar"} for split in self.splits]
        questions = [{"name": column.name, **_feature(column.type)} for column in PROMPTED_SCHEMA]
        features = [
            {"name": "mp4", "dtype": "video"},
            {"name": "json", "struct": [{"name": "questions", "list": questions}]},
            *({"name": name, "dtype": "string"} for name in ("__key__", "__url__")),
        ]
        return CARD.format(
            configs=json.dumps([{"config_name": "default", "data_files": files}]),
            info=json.dumps({"features": features}),
        )


def _feature(kind: pa.DataType) -> dict[str, Any]:
    return {"list": _feature(kind.value_type)} if pa.types.is_list(kind) else {"dtype": str(kind)}


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    tar.addfile(entry, BytesIO(content))
