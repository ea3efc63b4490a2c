"""Tar shards for WebDataset. A sample is one clip and every question about it."""

import json
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from io import BytesIO
from zlib import crc32

from mariogen.exchange.exports.footage import Footage
from mariogen.exchange.exports.layout import PROMPT_SWITCHES, Layout, video_name
from mariogen.qa.question import Question, Questions

CLIPS_PER_SHARD = 1000
LOOSE = ".clips"  # videos wait here until their shard is packed


class WebDataset(Layout):
    switches = PROMPT_SWITCHES

    def video(self, item: Question) -> str:
        return f"{LOOSE}/{video_name(item)}.mp4"

    def footage(self) -> Iterator[Footage]:
        for name, items in self._shards():
            if not (self.out / name).exists():
                yield from (Footage.of(item, self.video(item)) for item in items)

    def write(self) -> None:
        for name, items in self._shards():
            self.save(name, self._tar(items))
            for video in set(map(self.video, items)):
                (self.out / video).unlink(missing_ok=True)
        with suppress(OSError):  # it is gone, or someone has put a file in it
            (self.out / LOOSE).rmdir()
        sizes = {name: len(clips) for name, clips in self._rows.items()}
        self.save("sizes.json", [json.dumps(sizes, indent=1)])

    @cached_property
    def _rows(self) -> dict[str, list[list[int]]]:
        """For each shard, each clip's rows. Clips are shuffled, since a reader shuffles only nearby ones."""
        rows = defaultdict[str, dict[str, list[int]]](lambda: defaultdict(list))
        for row, item in enumerate(self.items):
            rows[item.split][video_name(item)].append(row)
        shards = defaultdict(list)
        for split, clips in sorted(rows.items()):
            for index, name in enumerate(sorted(clips, key=lambda name: crc32(name.encode()))):
                shards[f"{split}-{index // CLIPS_PER_SHARD:06}.tar"].append(clips[name])
        return shards

    def _shards(self) -> Iterator[tuple[str, Questions]]:
        for name, clips in self._rows.items():
            yield name, Questions(self.items.table.take([row for rows in clips for row in rows]))

    def _tar(self, items: Questions) -> Iterator[bytes]:
        clips = defaultdict(list)
        for item in items:
            clips[video_name(item)].append(item)
        file = BytesIO()
        with tarfile.open(fileobj=file, mode="w") as tar:
            for key, asked in clips.items():
                questions = [asdict(item) | {"prompt": self.prompt(item)} for item in asked]
                _add(tar, f"{key}.mp4", (self.out / self.video(asked[0])).read_bytes())
                _add(tar, f"{key}.json", json.dumps({"questions": questions}).encode())
        yield file.getvalue()


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    """With no date or owner, so that the bytes repeat."""
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    tar.addfile(entry, BytesIO(content))
