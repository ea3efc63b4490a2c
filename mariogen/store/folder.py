"""Reading and writing the tables that a manifest lists."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mariogen.errors import InputError
from mariogen.store.files import checksum, flush, locked, replacing
from mariogen.store.history import files_to_keep
from mariogen.store.manifest import FORMAT, MANIFEST, Manifest, is_questions, is_recorded
from mariogen.store.migrations import migrated_tables

OUR_NAMES = ("scenes", "events", "episodes", "qa", "levels.parquet")


class Folder:
    def __init__(self, path: Path, manifest: Manifest | None = None) -> None:
        self.path = path
        self.manifest = manifest or Manifest.read(path)
        self._checksums: dict[str, tuple[tuple[int, ...], str]] = {}  # each with its file's version

    def names(self, prefix: str) -> list[str]:
        return sorted(name for name in self.manifest.files if name.startswith(prefix))

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Yield a table's path, and name the file if it turns out to be unreadable."""
        try:
            yield self.inside(name)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{self.path / name} is missing or damaged. Run `mariogen verify`.") from error

    def read(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """A table in today's format. It has at least these columns, or by default all."""
        return self._migrated[name] if name in self._migrated else self._read_stored(name, columns)

    @contextmanager
    def parquet(self, name: str) -> Iterator[pq.ParquetFile]:
        """A table as it is stored, to read parts of. A fault in reading it names the file."""
        with (
            self.reading(name),
            self.open(name) as source,
            pq.ParquetFile(source, page_checksum_verification=True) as file,
        ):
            yield file

    def open(self, name: str) -> pa.OSFile:
        """The very table that the manifest listed when it was read, or questions could meet other play."""
        if self.manifest.files.get(name, "").encode() not in (self.path / MANIFEST).read_bytes():
            raise InputError(f"{self.path / name} has changed since the folder was opened. Open it again.")
        # People edit and save question files, so `Dataset` checks those by the footage that they name.
        if name in self.manifest.files and not is_questions(name) and not self.is_intact(name):
            raise InputError(f"{self.path / name} is missing or damaged. Run `mariogen verify`.")
        return pa.OSFile(str(self.inside(name)))

    def is_intact(self, name: str) -> bool:
        path = self.inside(name)
        if not path.is_file():
            return False
        status = path.stat()
        version = status.st_ino, status.st_size, status.st_ctime_ns
        if self._checksums.get(name, ((), ""))[0] != version:
            self._checksums[name] = version, checksum(path)
        return self._checksums[name][1] == self.manifest.files.get(name)

    def upgrade(self) -> None:
        """Store the folder in today's format. A command that writes does so first, once it has the lock."""
        if self.manifest.format < FORMAT:
            tables, self._migrated, self.manifest.format = self._migrated, {}, FORMAT
            self.write(tables, keep_replaced=False)

    def write(
        self,
        tables: Mapping[str, pa.Table | bytes],
        *,
        replaces: Iterable[str] = (),
        keep_replaced: bool = True,
    ) -> None:
        """Write tables and the manifest. Nothing changes until all of them are on disk."""
        contents = {name: each if isinstance(each, bytes) else encode(each) for name, each in tables.items()}
        stale = {name: self.inside(name) for name in replaces if name not in tables}
        files = self.manifest.files | {name: sha256(each).hexdigest() for name, each in contents.items()}
        self.manifest.files = {name: files[name] for name in sorted(files.keys() - stale.keys())}
        keeps = keep_replaced and any(map(is_questions, [*contents, *stale]))
        with self._replacing({MANIFEST: self.manifest.encode(), **contents}):
            with self._replacing(files_to_keep(self.path, self.manifest.files) if keeps else {}):
                pass  # questions are kept before anything takes their place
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

    @contextmanager
    def _replacing(self, contents: Mapping[str, bytes]) -> Iterator[None]:
        """On entry, all are written as drafts. On exit they take their places, the first one last."""
        with ExitStack() as drafts:
            for name, content in contents.items():
                draft = drafts.enter_context(replacing(self.inside(name)))
                draft.write_bytes(content)
                flush(draft)
            yield

    @cached_property
    def _migrated(self) -> dict[str, pa.Table]:
        return migrated_tables(self.manifest, self._read_stored)

    def _read_stored(self, name: str, columns: list[str] | None = None) -> pa.Table:
        with self.parquet(name) as file:
            return file.read(columns)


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
        folder = Folder(path)
        folder.upgrade()
        yield folder
