"""A folder that `datasets.load_dataset` opens, and that can go to the Hugging Face Hub as it is."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from mariogen.exchange.exports.card import card
from mariogen.exchange.exports.layout import PROMPT_SWITCHES, Layout, video_file
from mariogen.exchange.videos import png
from mariogen.qa.question import SCHEMA, Question, Questions
from mariogen.render import legend

METADATA = pa.schema([("file_name", pa.string()), *SCHEMA, ("prompt", pa.string())])
ROW_GROUP = 10_000


class HuggingFace(Layout):
    switches = PROMPT_SWITCHES

    def video(self, item: Question) -> str:
        return f"{item.split}/{video_file(item)}"

    def write(self) -> None:
        for split, items in self.splits.items():
            self.save(f"{split}/metadata.parquet", self._metadata(items))
        self.save("legend.png", [png(legend(self.prompts[self.items[0].subset].names))])
        self.save("README.md", card(self))

    def _metadata(self, items: Questions) -> Iterator[bytes]:
        file = pa.BufferOutputStream()
        with pq.ParquetWriter(file, METADATA, compression="zstd") as writer:
            for start in range(0, len(items), ROW_GROUP):
                part = items[start : start + ROW_GROUP]
                columns = [list(map(video_file, part)), *part.table.columns, list(map(self.prompt, part))]
                writer.write_table(pa.table(columns, schema=METADATA))
        yield file.getvalue().to_pybytes()
