"""Layouts that pack their videos into a few large files."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mariogen.export.footage import Footage
from mariogen.export.layout import Layout, video_name
from mariogen.qa.question import Question, Questions
from mariogen.store.files import replacing

LOOSE = ".clips"  # videos wait here until their shard is packed


class Sharded(Layout):
    @abstractmethod
    def shard_rows(self) -> dict[str, list[int]]:
        """Each shard's file, and its rows of `items`. All questions about one video share a shard."""

    @abstractmethod
    def pack(self, items: Questions, file: Path) -> None:
        """Write one shard, with no dates or owners in it, so that its bytes repeat."""

    def video(self, item: Question) -> str:
        return f"{LOOSE}/{video_name(item)}.mp4"

    def footage(self) -> Iterator[Footage]:
        for name, items in self.shards():
            if not (self.out / name).exists():
                yield from (Footage.of(item, self.video(item)) for item in items)

    def write_shards(self) -> None:
        for name, items in self.shards():
            if not (self.out / name).exists():
                with replacing(self.out / name) as draft:
                    self.pack(items, draft)
            for video in set(map(self.video, items)):
                (self.out / video).unlink(missing_ok=True)
        with suppress(OSError):  # it is gone, or someone has put a file in it
            (self.out / LOOSE).rmdir()

    def shards(self) -> Iterator[tuple[str, Questions]]:
        return ((name, Questions(self.items.table.take(rows))) for name, rows in self._rows.items())

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        return self.shard_rows()
