import numpy as np
import pytest
from PIL import Image

from mariogen.cli.recording import level
from mariogen.errors import InputError


def drawn(tmp_path, line, **options):
    (tmp_path / "my cave.txt").write_text("\n".join(["-"] * 12 + [line, "X" * 50]))
    level(tmp_path / "my cave.txt", tmp_path / "out.png", **options)
    return np.asarray(Image.open(tmp_path / "out.png"))


@pytest.mark.parametrize("column", [19, 20, 45])
def test_the_whole_level_is_drawn_with_each_enemy_in_its_place(tmp_path, column):
    empty, peopled = drawn(tmp_path, "M"), drawn(tmp_path, "M".ljust(column, "-") + "g", overwrite=True)
    assert empty.shape == (240, 50 * 16, 3)
    changed = np.flatnonzero((empty != peopled).any(axis=(0, 2)))
    assert abs(changed.mean() - (column * 16 + 8)) < 2


def test_another_picture_is_not_replaced_unasked(tmp_path):
    assert np.array_equal(drawn(tmp_path, "M"), drawn(tmp_path, "M"))
    with pytest.raises(InputError, match="--overwrite"):
        drawn(tmp_path, "M--g")
