"""The frames of imported episodes, which have no scenes to draw them from: one PNG a row."""

from collections.abc import Iterable
from io import BytesIO

import numpy as np
import pyarrow as pa
from PIL import Image

from mariogen.arrays import Pixels
from mariogen.records import HEIGHT, WIDTH
from mariogen.store.folder import Folder


def pictures_table(pngs: Iterable[bytes]) -> pa.Table:
    # In pieces, since one array of bytes can't pass 2 GB.
    return pa.table({"png": pa.chunked_array([[png] for png in pngs], pa.binary())})


def read_pictures(folder: Folder, name: str, frames: Iterable[int], half: bool) -> Pixels:
    with folder.parquet(name) as file:
        pngs = file.read_row_groups(list(frames), use_threads=False)["png"].to_pylist()
        return np.stack([np.asarray(decode(png).reduce(2 if half else 1)) for png in pngs])


def decode(png: bytes) -> Image.Image:
    """Raises OSError for anything but a whole PNG of the screen's size."""
    try:
        picture = Image.open(BytesIO(png), formats=["PNG"])
        if picture.size != (WIDTH, HEIGHT):
            raise OSError(f"The picture is {picture.width}×{picture.height}.")
        return picture.convert("RGB")
    except (SyntaxError, ValueError, Image.DecompressionBombError) as error:  # as Pillow reports some damage
        raise OSError(str(error)) from error
