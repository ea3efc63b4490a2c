"""Reading and writing the tables that a manifest lists."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from mariogen.errors import InputError
from mariogen.store.files import checksum, replacing, write_text
from mariogen.store.manifest import MANIFEST, Manifest


class Folder:
    def __init__(self, path: Path, manifest: Manifest | None = None) -> None:
        self.path = path
        self.manifest = manifest or Manifest.read(path)

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in self.manifest.files if name.startswith(prefix))

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Yield a table's path, and name the file if it turns out to be unreadable."""
        try:
            yield self.path / name
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{self.path / name} is missing or damaged. Run `mariogen verify`.") from error

    def read(self, name: str) -> pa.Table:
        with self.reading(name) as path, pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read()

    def is_intact(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and checksum(path) == self.manifest.files.get(name)

    def write(self, tables: dict[str, pa.Table], *, replaces: Iterable[str] = ()) -> None:
        """Write tables and then the manifest. Nothing changes until every table is on disk."""
        files = self.manifest.files
        stale = [name for name in replaces if name not in tables]
        with ExitStack() as drafts:
            for name, table in tables.items():
                draft = drafts.enter_context(replacing(self.path / name))
                pq.write_table(table, draft, compression="zstd", write_page_checksum=True, **_layout(table))
                files[name] = checksum(draft)
        # Should the program stop here, a manifest that lists a missing file is mended by a rerun,
        # whereas a file that no manifest lists would stay for ever.
        for name in stale:
            (self.path / name).unlink(missing_ok=True)
            del files[name]
        self.manifest.files = dict(sorted(files.items()))
        write_text(self.path / MANIFEST, self.manifest.model_dump_json(indent=1) + "\n")

    def clear(self) -> None:
        """Remove the tables that the manifest lists, and nothing else."""
        self.manifest.episodes, self.manifest.frames, self.manifest.sets = 0, 0, {}
        self.write({}, replaces=list(self.manifest.files))


def _layout(table: pa.Table) -> dict[str, Any]:
    """Scenes are fetched one episode at a time, so each of their rows is compressed alone."""
    if pa.binary() in table.schema.types:
        return {"row_group_size": 1, "use_dictionary": False, "write_statistics": False}
    return {}


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other writers out of a folder. The lock ends with the process, however that ends."""
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another mariogen is writing to {path}. Wait for it, or stop it.") from error
    try:
        yield
    finally:
        lock.release()
