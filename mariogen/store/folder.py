"""Reading and writing the tables that a manifest lists."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mariogen.errors import InputError
from mariogen.store.files import checksum, flush, locked, replacing
from mariogen.store.manifest import MANIFEST, Manifest, is_recorded

OUR_NAMES = ("scenes", "events", "episodes", "qa", "levels.parquet")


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
            yield self.inside(name)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{self.path / name} is missing or damaged. Run `mariogen verify`.") from error

    def read(self, name: str) -> pa.Table:
        with (
            self.reading(name),
            self.open(name) as source,
            pq.ParquetFile(source, page_checksum_verification=True) as file,
        ):
            return file.read()

    def open(self, name: str) -> pa.OSFile:
        """A table as it was when the manifest was read, or else new play could meet old questions."""
        if self.manifest.files.get(name, "").encode() not in (self.path / MANIFEST).read_bytes():
            raise InputError(f"{self.path / name} has changed since the folder was opened. Open it again.")
        return pa.OSFile(str(self.inside(name)))

    def is_intact(self, name: str) -> bool:
        path = self.inside(name)
        return path.is_file() and checksum(path) == self.manifest.files.get(name)

    def write(self, tables: Mapping[str, pa.Table | bytes], *, replaces: Iterable[str] = ()) -> None:
        """Write tables and the manifest. Nothing changes until all of them are on disk."""
        contents = {name: each if isinstance(each, bytes) else encode(each) for name, each in tables.items()}
        stale = {name: self.inside(name) for name in replaces if name not in tables}
        files = self.manifest.files | {name: sha256(each).hexdigest() for name, each in contents.items()}
        self.manifest.files = {name: files[name] for name in sorted(files.keys() - stale.keys())}
        manifest = (self.manifest.model_dump_json(indent=1) + "\n").encode()
        with ExitStack() as drafts:  # the first draft to enter takes its place last
            for name, content in {MANIFEST: manifest, **contents}.items():
                draft = drafts.enter_context(replacing(self.inside(name)))
                draft.write_bytes(content)
                flush(draft)
            # Should the program stop here, a manifest that lists a missing file is mended by a rerun,
            # whereas a file that no manifest lists would stay for ever.
            for path in stale.values():
                path.unlink(missing_ok=True)

    def clear(self) -> None:
        """Remove the tables that the manifest lists and that can be made again, and nothing else."""
        self.manifest.episodes, self.manifest.frames, self.manifest.sets = 0, 0, {}
        self.manifest.built_at = {}
        self.write({}, replaces=[name for name in self.manifest.files if not is_recorded(name)])

    def inside(self, name: str) -> Path:
        """A link in a downloaded folder must not lead a read, a write or a removal out of it."""
        path = self.path / name
        if not path.parent.resolve().is_relative_to(self.path.resolve()):
            raise InputError(f"{path.parent} is a link that leads out of the data folder.")
        return path

    def workplace(self, name: str) -> Path:
        """A folder within, made if need be, whose own folders lead nowhere else."""
        path = self.inside(name)
        for each in (path, *path.rglob("*")):
            if each.is_symlink() and not each.is_file():
                raise InputError(f"{each} is a link, and mariogen writes through none.")
        path.mkdir(parents=True, exist_ok=True)
        return path


def encode(table: pa.Table) -> bytes:
    # Scenes are fetched one episode at a time, so each of their rows is compressed alone.
    by_row = {"row_group_size": 1, "use_dictionary": False, "write_statistics": False}
    layout, file = by_row if pa.binary() in table.schema.types else {}, BytesIO()
    pq.write_table(table, file, compression="zstd", write_page_checksum=True, **layout)
    return file.getvalue()


@contextmanager
def claimed(path: Path) -> Iterator[Folder]:
    """Lock a data folder, or begin one. Someone else's is refused before even a lock is left in it."""
    if (path / MANIFEST).exists():
        Manifest.read(path)
    elif foreign := [name for name in OUR_NAMES if (path / name).exists()]:
        raise InputError(
            f"{path} has no manifest, but already has {foreign[0]}. Choose another folder with --data."
        )
    with locked(path):
        if not (path / MANIFEST).exists():
            Folder(path, Manifest(settings={})).write({})  # from here on, the folder is known to be ours
        yield Folder(path)
