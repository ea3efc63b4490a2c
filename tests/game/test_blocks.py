import pytest
from game.drills import FLOOR, drill, events, sprites_like, story, tiny, track

from mariogen.records import BEHIND_TILES, HERO, JUMP, MARK_FRAMES, RIGHT, RUN, TILE, Look, Pose, Tile
from mariogen.vocabulary import Form


def under(blocks, *above):
    return tiny(*above, blocks, "", "", "", "  M")


def tiles_set(recording):
    return recording.scenes.changes["tile"].tolist()


def test_small_mario_bumps_a_brick_and_it_stays():
    recording = drill(under("  S"), (JUMP, 30))
    assert story(recording) == ["jump", "hit brick"]
    assert tiles_set(recording) == [Tile.BUMPING, Tile.BRICK]
    assert sprites_like(recording, Look.BRICK)["pose"].tolist() == [Pose.BUMPED] * MARK_FRAMES


@pytest.mark.parametrize("form", [Form.SUPER, Form.FIRE])
def test_big_mario_breaks_a_brick(form):
    recording = drill(under("  S"), (JUMP, 30), form=form)
    assert story(recording) == ["jump", "break brick"]
    assert tiles_set(recording) == [Tile.EMPTY]


@pytest.mark.parametrize("letter", "Q!CL12")
def test_a_coin_block_gives_one_coin_caused_by_the_hit(letter):
    recording = drill(under(f"  {letter}"), (JUMP, 30), (0, 1), (JUMP, 30))
    assert story(recording) == ["jump", "hit coin_block", "eat coin", "jump"]
    assert events(recording, "eat")[0].cause == 1
    assert tiles_set(recording) == [Tile.BUMPING, Tile.USED_BLOCK]


def test_he_walks_through_a_hidden_block():
    assert track(drill(tiny("M 1"), (RIGHT, 30)), HERO)["x"][-1] > 4 * TILE


def test_he_hits_one_block_at_a_time():
    assert story(drill(under("  SS"), (RIGHT, 4), (JUMP, 30))) == ["jump", "hit brick"]


def eating(item, form):
    """Power-up blocks take turns, so a second one holds a flower."""
    level = under("  ?" if item == "mushroom" else "? ?")
    return drill(level, (JUMP, 20), (0, 45), (RIGHT, 80), form=form)


@pytest.mark.parametrize("item", ["mushroom", "fire_flower"])
def test_a_power_up_appears_because_of_the_hit_and_is_eaten_because_it_appeared(item):
    recording = eating(item, Form.SMALL)
    assert story(recording) == ["jump", f"hit {item}_block", f"appear {item}", f"eat {item}"]
    _, _, appear, eat = events(recording)
    assert (appear.cause, appear.place, eat.cause, eat.object) == (1, "block", 2, appear.object)
    assert track(recording, appear.object)["flags"][0] & BEHIND_TILES


@pytest.mark.parametrize(
    ("item", "form", "look"),
    [
        ("mushroom", Form.SMALL, Look.SUPER_HERO),
        ("mushroom", Form.SUPER, Look.SUPER_HERO),
        ("mushroom", Form.FIRE, Look.FIRE_HERO),
        ("fire_flower", Form.SMALL, Look.FIRE_HERO),
        ("fire_flower", Form.SUPER, Look.FIRE_HERO),
    ],
)
def test_the_new_form_shows_at_once_and_the_event_has_the_old_one(item, form, look):
    recording = eating(item, form)
    [eat] = events(recording, "eat")
    assert eat.form == form.token
    assert track(recording, HERO)["look"][eat.frame] == look


def test_a_bump_makes_the_enemy_above_hop_alive():
    recording = drill(under(" SSS", "  g"), (JUMP, 20))
    assert story(recording) == ["jump", "hit brick"]
    assert track(recording, 1)["y"].min() < FLOOR - 5 * TILE - 8


def test_coins_are_taken_far_enough_apart_to_count():
    recording = drill(tiny("M     ooooo"), (RIGHT | RUN, 40))
    frames = recording.events["frame"]
    assert story(recording) == ["eat coin"] * 5
    assert (frames[1:] - frames[:-1]).min() >= 3
    assert tiles_set(recording) == [Tile.EMPTY] * 5
