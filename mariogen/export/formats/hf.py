"""A folder that `datasets.load_dataset` opens, and that can go to the Hugging Face Hub as it is."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pyarrow as pa
import pyarrow.parquet as pq

from mariogen.export.card import card
from mariogen.export.layout import PROMPT_SWITCHES, PROMPTED_SCHEMA, Layout, video_file, video_name
from mariogen.export.shards import Sharded
from mariogen.qa.question import SCHEMA, Question, Questions
from mariogen.render import legend
from mariogen.render.videos import png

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
        self.save("README.md", card(self, self.data_files))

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
