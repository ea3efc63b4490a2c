import numpy as np
import pytest
from game.drills import tiny
from hypothesis import given, settings
from hypothesis import strategies as st

from mariogen.errors import InputError
from mariogen.game import parse_level, play, read_level
from mariogen.records import ROWS, Look, Tile
from mariogen.vocabulary import Stage

LEGEND = "-x|X#D%SCULQ!?@12tT<>[]*BbgEkryGKRYoMF"
LINES = ["-" * 30] * 10 + ["-----g--?-------------o-------", "--XXXXXXXXXXXXXXXXXXXXXXXXX---"]
TEXT = "\n".join(LINES)


def test_a_short_level_gets_sky_above_and_its_ends_where_there_is_floor():
    level = parse_level(TEXT, "plain")
    assert level.tiles.shape == (ROWS, 30)
    assert (level.start, level.goal) == ((2, 14), 26)
    assert level.tiles[14, 26] == Tile.GOAL


def test_marks_set_the_start_and_the_goal():
    level = tiny("     M     F")
    assert (level.start, level.goal) == ((5, 13), 11)


def test_a_file_as_people_save_it_reads_the_same(tmp_path):
    path = tmp_path / "mon été.txt"
    path.write_bytes(("\r\n" + "  \r\n\r\n".join(LINES) + "\r\n").encode("utf-8-sig"))
    level, plain = read_level(path), parse_level(TEXT, "plain")
    assert (level.name, level.stage) == ("mon été", plain.stage)
    assert np.array_equal(level.tiles, plain.tiles)
    assert np.array_equal(level.creatures, plain.creatures)


@pytest.mark.parametrize("stage", [Stage.FIELD, Stage.CAVE, Stage.CASTLE])
def test_a_word_in_the_name_sets_the_stage(stage):
    assert parse_level(TEXT, f"My_{stage.name.title()}2").stage == stage


def test_pipe_halves_pair_up_and_strays_are_narrow():
    left, right, narrow = Tile.PIPE_LEFT, Tile.PIPE_RIGHT, Tile.PIPE_NARROW
    assert tiny("<>ttt ><").tiles[13, :8].tolist() == [left, right, left, right, narrow, 0, narrow, narrow]


def test_a_pipe_has_one_plant():
    assert tiny("M  TT", "   TT").creatures.tolist() == [(Look.PLANT, 64, 192)]


def test_only_the_top_of_a_cannon_fires():
    assert tiny("   *", "M  *").tiles[12:14, 3].tolist() == [Tile.CANNON, Tile.CANNON_BASE]


def test_a_level_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        tiny("M").tiles[0, 0] = Tile.GROUND


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n" + TEXT.replace("g", "z").encode(), "line 12, column 6: 'z' is not in the legend"),
        (
            TEXT.replace("g", "+").replace("o", "p").encode(),
            "line 11, column 23: 'p' belongs to another legend",
        ),
        (TEXT.encode("utf-16"), "isn't UTF-8"),
        (b"", "12 to 16 rows, not 0"),
        (b"---\n" * 17, "12 to 16 rows, not 17"),
        ((b"-" * 1001 + b"\n") * 12, "at most 1000 columns"),
        ((b"g" * 50 + b"\n") * 12, "at most 500 creatures"),
        (b"-" * 100_001, "limit of 100,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, message):
    path = tmp_path / "broken.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"broken\.txt.*{message}"):
        read_level(path)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt"):
        read_level(tmp_path / "absent.txt")


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.integers(12, 16), st.integers(1, 60), st.floats(0, 1))
def test_any_jumble_of_the_legend_plays_to_an_end(seed, rows, columns, density):
    random = np.random.default_rng(seed)
    cells = np.where(
        random.random((rows, columns)) < density, random.choice(list(LEGEND), (rows, columns)), "-"
    )
    recording = play(parse_level("\n".join(map("".join, cells)), "jumble"), "hunter", seed)
    assert len(recording.scenes.frames) > 0
    assert recording.scenes.frames["sprites"].sum() == len(recording.scenes.sprites)
