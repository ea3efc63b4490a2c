"""The log against the scenes: what is said to be seen is there."""

from collections import defaultdict

import pytest
from game.drills import FLOOR, drill, episode, events, frame_numbers, tiny

from mariogen.records import BEHIND_TILES, BODY_SIZES, HEIGHT, JUMP, RIGHT, RUN, WIDTH, Look, Pose
from mariogen.vocabulary import ENEMIES, Form

SEEDS = range(20)
MARK_LOOKS = {
    "jump": Look.JUMP_DUST,
    "shoot": Look.SHOT_FLASH,
    "kick": Look.KICK_STAR,
    "throw": Look.THROW_SWOOSH,
    "hold": Look.HOLD_RING,
    "hurt": Look.HURT_BURST,
}
MARK_POSES = {"eat": Pose.EATEN, "hit": Pose.BUMPED, "break": Pose.BROKEN}
CORPSES = {"stomp": Pose.STOMPED, "fireball": Pose.BURNT, "shell": Pose.KNOCKED}


@pytest.mark.parametrize(
    ("tile", "place"),
    [("X", "ground"), ("%", "hill"), ("#", "stairs"), ("t", "pipe"), ("b", "cannon"), ("S", "block")],
)
def test_the_place_of_a_jump_is_what_he_left(tile, place):
    [jump] = events(drill(tiny("  M", "  " + tile), (0, 5), (JUMP, 1)))
    assert jump.place == place


def test_there_is_no_place_where_he_straddles_two():
    [jump] = events(drill(tiny("  M", "  #S"), (RIGHT, 4), (0, 9), (JUMP, 1)))
    assert jump.place == "none"


@pytest.mark.parametrize(("frames", "place"), [(2, "stairs"), (4, "none")])
def test_there_is_no_place_where_he_hangs_over_an_edge(frames, place):
    recording = drill(tiny("  M", "  #"), (RIGHT, frames), (0, 9), (RUN, 1), form=Form.FIRE)
    [shot] = events(recording)
    assert (shot.place, recording.scenes.sprites["y"].max()) == (place, FLOOR - 16)


def test_a_hit_is_caused_by_the_jump_that_he_is_in():
    recording = drill(tiny("  Q", "", "  M"), (JUMP, 12))
    assert [(event.action, event.cause) for event in events(recording)] == [
        ("jump", -1),
        ("hit", 0),
        ("eat", 1),
    ]


def test_stomps_and_harm_point_to_the_jump_and_the_culprit():
    log = [events(episode(seed)) for seed in range(30)]
    links = [(story[event.cause], event, story) for story in log for event in story if event.cause >= 0]
    stomps = [link for link in links if link[1].means == "stomp"]
    harms = [link for link in links if link[1].action in ("hurt", "die") and link[1].target != "shell"]
    assert stomps and harms
    for jump, stomp, story in stomps:
        between = [event for event in story if jump.frame < event.frame < stomp.frame]
        assert jump.action == "jump"
        assert not any(event.action == "jump" or event.means == "stomp" for event in between)
    assert all((cause.action, cause.object) == ("appear", harm.object) for cause, harm, _ in harms)


@pytest.mark.parametrize(("frames", "place"), [(2, "none"), (3, "ground")])
def test_a_place_must_hold_for_the_three_frames_before(frames, place):
    level = tiny("  M", "", "")
    landing = drill(level, (0, 20)).scenes.sprites["y"].argmax()
    [jump] = events(drill(level, (0, landing + frames), (JUMP, 1)))
    assert jump.place == place


def tracks(recording):
    """For each object, its sprite in each frame."""
    found = defaultdict(dict)
    for frame, sprite in zip(frame_numbers(recording).tolist(), recording.scenes.sprites, strict=True):
        found[int(sprite["object"])][frame] = sprite
    return found


def share_on_screen(sprite):
    (width, height), x, y = BODY_SIZES[sprite["look"]], int(sprite["x"]), int(sprite["y"])
    across = min(x + width // 2, WIDTH) - max(x - width // 2, 0)
    down = min(y, HEIGHT) - max(y - height, 0)
    return max(across, 0) * max(down, 0) / (width * height)


def mark_of(event, objects):
    if event.action in MARK_LOOKS or event.target == "pit":
        look = MARK_LOOKS.get(event.action, Look.PIT_SPLASH)
        born = [track for track in objects.values() if min(track) == event.frame]
        return next(track for track in born if track[event.frame]["look"] == look)
    mark = objects[0 if event.action == "die" else event.object]
    assert mark[event.frame]["pose"] == CORPSES.get(event.means, MARK_POSES.get(event.action, Pose.DYING))
    return mark


@pytest.mark.parametrize("seed", SEEDS)
def test_a_trace_counts_the_frames_in_which_half_of_the_mark_shows(seed):
    objects = tracks(episode(seed))
    for event in events(episode(seed)):
        if event.action == "appear":
            continue
        mark = mark_of(event, objects)
        shown = 0
        while event.frame + shown in mark and share_on_screen(mark[event.frame + shown]) >= 0.5:
            shown += 1
        assert event.trace == shown, event


@pytest.mark.parametrize("seed", SEEDS)
def test_an_enemy_appears_exactly_when_it_comes_half_on_screen(seed):
    logged = {(event.object, event.frame) for event in events(episode(seed), "appear")}
    for number, track in tracks(episode(seed)).items():
        first = track[min(track)]
        if first["look"] in ENEMIES and not first["flags"] & BEHIND_TILES:
            shown = {f for f, s in track.items() if s["pose"] < Pose.STOMPED and share_on_screen(s) >= 0.5}
            entries = {frame for frame in shown if frame > 0 and frame - 1 not in shown}
            assert entries == {frame for seen, frame in logged if seen == number}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_enemy_pops_in_or_out_on_screen(seed):
    recording = episode(seed)
    killed = {event.object for event in events(recording, "kill")}
    for number, track in tracks(recording).items():
        first, last = min(track), max(track)
        if track[first]["look"] in ENEMIES:
            hidden = {
                f for f in (first, last) if not share_on_screen(track[f]) or track[f]["flags"] & BEHIND_TILES
            }
            assert first in hidden or first == 0
            assert last in hidden or number in killed or last == len(recording.scenes.frames) - 1


def expected_causes(event):
    """What may have caused it: an action, and whether that is about the same object."""
    if event.means == "fireball":
        return {("shoot", False)}
    if event.means == "shell":
        return {("kick", False), ("throw", False), ("hold", False)}
    if event.target == "shell":
        by_action = {"kick": {("kill", False)}, "hold": {("kill", False)}, "throw": {("hold", True)}}
        return by_action.get(event.action, {("kick", True), ("throw", True)})
    if event.target in ("mushroom", "fire_flower"):
        return {("hit", False)} if event.action == "appear" else {("appear", True)}
    if event.means == "stomp" or event.action in ("hit", "break"):
        return {None, ("jump", False)}
    if event.action in ("hurt", "die"):
        return {None, ("appear", True)}
    return {None, ("hit", False)} if event.target == "coin" else {None}


@pytest.mark.parametrize("seed", SEEDS)
def test_each_cause_is_an_earlier_event_of_the_right_sort(seed):
    log = events(episode(seed))
    for number, event in enumerate(log):
        cause = (
            (log[event.cause].action, log[event.cause].object == event.object) if event.cause >= 0 else None
        )
        assert event.cause < number
        assert cause in expected_causes(event), event
