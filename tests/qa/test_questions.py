"""The questions that real play gives, checked against its Parquet files."""

import json
import re
from collections import Counter
from itertools import combinations, pairwise

import pytest
from folders import MAIN, Play, copy_of, grouped, rows, variant
from qa import plain

import mariogen
from mariogen.records import BEHIND_TILES, Tile


@pytest.fixture(scope="module")
def played(folder):
    return Play(folder)


@pytest.fixture(scope="module")
def items(folder):
    return rows(folder, *(f"qa/{subset}" for subset in MAIN))


@pytest.fixture(scope="module")
def pairs(folder):
    return grouped(rows(folder, "qa/PAIRS"), "pair")


def parts(item, played):
    """A question's program, its reference event or None, and the rest of its evidence."""
    program, evidence = json.loads(item["program"]), played.evidence(item)
    reference = next(
        (e for e in evidence if "reference" in program and plain.fits(e, program["reference"])), None
    )
    return program, reference, [event for event in evidence if event is not reference]


def test_every_question_agrees_with_the_plain_reading(items, played):
    assert {item["subset"] for item in items} == set(MAIN)
    for item in items:
        assert played.read(item) == (item["value"], item["subset"], item["evidence"]), item


def test_clips_are_three_to_six_seconds_of_play_in_their_split(items, played):
    for item in items:
        episode = played.episodes[item["episode"]]
        assert 72 <= item["end"] - item["begin"] <= 144
        assert item["begin"] >= 0 and item["end"] <= episode["frames"]
        assert item["split"] == episode["split"] and "parent" not in episode


def test_no_question_comes_twice(items, pairs):
    ids = [item["id"] for group in (items, *pairs) for item in group]
    assert len(set(ids)) == len(ids)
    for same in grouped(items, "episode", "program", "evidence"):
        assert len(same) == 1 or not same[0]["evidence"]
        assert all(a["end"] <= b["begin"] or b["end"] <= a["begin"] for a, b in combinations(same, 2))


def test_one_text_has_one_program(items, pairs):
    for same in grouped(items + [pair[0] for pair in pairs], "question"):
        assert len({item["program"] for item in same}) == 1


def test_knowing_all_but_the_video_gets_one_question_of_each_block(items):
    """Only the last block of each round of choosing may be cut short, to meet the size."""
    for pool in grouped(items, "subset", "split"):
        uneven = 0
        for block in grouped(pool, "question", "options"):
            answers = Counter(item["answer"] for item in block)
            uneven += len({answers[option] for option in block[0]["options"]}) > 1
        assert uneven <= 1


def test_options_are_distinct_and_hold_the_answer(items, pairs):
    for item in items + [item for pair in pairs for item in pair]:
        options, index = item["options"], item["answer_index"]
        assert 2 <= len(set(options)) == len(options) == len(item["option_values"]) <= 5
        assert (options[index], item["option_values"][index]) == (item["answer"], item["value"])
        assert [kind == "right" for kind in item["option_types"]] == [o == item["answer"] for o in options]


def test_wrong_options_say_where_they_come_from(items, played):
    met = set()
    for item in (item for item in items if item["ask"] in ("target", "means", "place")):
        (program, reference, found), ask = parts(item, played), item["ask"]
        later = program.get("relation") in ("before", "previous")
        beyond = {e[ask] for e in found if reference and (e["frame"] > reference["frame"]) == later}
        seen = {event[ask] for event in played.seen(item)}
        for value, kind in zip(item["option_values"], item["option_types"], strict=True):
            wrong = "other_side" if value in beyond else "in_clip" if value in seen else "not_in_clip"
            assert kind == ("right" if value == item["value"] else wrong)
            met.add(kind)
    assert len(met) == 4


def test_spans_and_explanations_give_the_times_of_the_evidence(items, played):
    for item in items:
        begin, evidence = item["begin"], played.evidence(item)
        frames = [[e["frame"] - begin, min(e["frame"] + e["trace"], item["end"]) - begin] for e in evidence]
        assert [[round(24 * time) for time in span] for span in item["spans"]] == frames
        assert re.findall(r"([\d.]+) s: ", item["explanation"]) == [f"{at / 24:.1f}" for at, _ in frames]
        assert item["explanation"].count("which is the reference") == (item["subset"] != "NT")
        assert item["explanation"].endswith(f"So the answer is {item['answer']}.")


def test_needs_reference_means_neither_the_first_match_nor_the_last(items, played):
    assert any(item["needs_reference"] for item in items)
    for item in items:
        _, _, found = parts(item, played)
        ends = [found[0], found[-1]] if item["ask"] in ("target", "means", "place") else []
        expected = bool(ends) and all(event[item["ask"]] not in (item["value"], None) for event in ends)
        assert item["needs_reference"] == expected


def survives_sampling(item, played, step):
    """Whether, at every phase, each event that matters is seen, and in its order."""
    program, reference, found = parts(item, played)
    chosen = plain.select(program, found, [reference]) if reference and "of" in program else found
    ordered = [(reference, event) for event in found if reference]
    if item["ask"] == "count":
        ordered += pairwise(chosen)
    if program.get("relation") in ("previous", "next"):
        ordered += [(chosen[0], event) for event in found if event is not chosen[0]]
    for phase in range(step):
        frames, first_seen = range(item["begin"] + phase, item["end"], step), {}
        for event in played.evidence(item):
            showing = [frame for frame in frames if 0 <= frame - event["frame"] < event["trace"]]
            if not showing or (event["action"] == "appear" and showing[0] == frames[0]):
                return False
            first_seen[event["event"]] = showing[0]
        if any(first_seen[a["event"]] == first_seen[b["event"]] for a, b in ordered):
            return False
        if item["ask"] == "third":
            sighting = {"frame": first_seen[found[0]["event"]]}
            if plain.third(sighting, plain.Clip([], item["begin"], item["end"])) != item["value"]:
                return False
    return True


def test_min_fps_is_enough_at_every_phase_and_a_lower_rate_is_not(items, played):
    for item in items[::3]:
        step = round(24 / item["min_fps"])
        assert survives_sampling(item, played, step), item
        lingers = item["ask"] != "place" and item["action"] not in ("hurt", "die")  # as long as its mark
        if item["evidence"] and item["ask"] not in ("third", "count") and lingers:
            assert not survives_sampling(item, played, step + 1), item


def place_drawn(scenes, frame, thing):
    """What a thing stands on in a frame, by the tile under its feet."""
    sprites, _ = scenes.sprites_of([frame])
    [(flags, x, y)] = sprites[sprites["object"] == thing][["flags", "x", "y"]].tolist()
    if flags & BEHIND_TILES:
        return "home"
    row, above = divmod(y + 8, 16)
    column = (x + int(scenes.frames["camera"][frame])) // 16
    changes = [
        tile for when, *spot, tile in scenes.changes.tolist() if when <= frame and spot == [column, row]
    ]
    tile = (
        "air" if above or not 0 <= row < 16 else Tile([scenes.tiles[row, column], *changes][-1]).name.lower()
    )
    places = {"bumping": "block", "brick": "block", "hill_top": "hill"}
    named = (place for place in ("block", "ground", "stairs", "pipe", "cannon") if place in tile)
    return places.get(tile) or next(named, "air")


def test_the_first_frame_that_shows_an_event_shows_its_place(folder, items, played):
    data, checked = mariogen.load(folder), Counter()
    for item in items:
        if item["ask"] == "place" and item["action"] in ("appear", "eat", "shoot", "kick"):
            program, reference, found = parts(item, played)
            [event] = plain.select(program, found, [reference]) if reference else found
            scenes, thing = data.scenes(item["episode"]), event["object"] * (item["action"] == "appear")
            frames = range(event["frame"], event["frame"] + round(24 / item["min_fps"]))
            places = {place_drawn(scenes, frame, thing) for frame in frames[1:]}
            # Tiles alone can't tell that a thing is only flying past a hill's top.
            assert places <= {item["value"], "home"} or item["value"] == "air", item
            assert "home" not in places or len(places) == 1 or item["value"] != "cannon", item
            checked[item["value"]] += 1
    assert len(checked) == 7 and max(item["min_fps"] for item in items) == 8


def test_the_first_frame_that_shows_a_hurt_shows_its_culprit_beside_it(folder, items, played):
    data, asked = mariogen.load(folder), [i for i in items if (i["ask"], i["action"]) == ("target", "hurt")]
    assert asked
    for item in (item for item in asked if item["subset"] == "NT"):
        [event], scenes = played.evidence(item), data.scenes(item["episode"])
        last = event["frame"] + round(24 / item["min_fps"]) - 1
        sprites, _ = scenes.sprites_of([last])
        [x], camera = sprites["x"][sprites["object"] == event["object"]], scenes.frames["camera"]
        assert abs(x + camera[last] - event["x"] - camera[event["frame"]]) < 32, item


def test_an_id_covers_the_options_in_their_order_and_the_skin(folder, items, tmp_path):
    def meanings(items):
        return {
            item["id"]: [item[name] for name in ("clip", "program", "option_values", "skin")]
            for item in items
        }

    ours, path = meanings(items), copy_of(folder, tmp_path)
    for settings in ({"size": 500}, {"size": None, "hold_outs": {"skin": "frost"}}):
        theirs = meanings(variant(path, **settings))
        assert all(ours.get(id, meaning) == meaning for id, meaning in theirs.items())
        assert {tuple(each[:2]) for each in ours.values()} & {tuple(each[:2]) for each in theirs.values()}


def test_a_pair_has_one_text_and_two_true_answers(pairs, played):
    assert {pair[0]["pair_kind"] for pair in pairs} == {"enemy", "order", "count"}
    for one, other in pairs:
        assert all(one[name] == other[name] for name in ("question", "program", "options", "split"))
        assert one["end"] - one["begin"] == other["end"] - other["begin"]
        assert played.read(one).value == one["value"] != other["value"] == played.read(other).value


def test_a_twin_is_a_fork_of_its_parent_in_the_same_split(pairs, played):
    for pair in pairs:
        original, copy = sorted(pair, key=lambda item: item["episode"])
        parent, twin = played.episodes[original["episode"]], played.episodes[copy["episode"]]
        assert "parent" not in parent
        assert (twin["parent"], twin["split"]) == (parent["episode"], parent["split"])
        assert twin["parent_frame"] + copy["begin"] == original["begin"]
        ours, theirs = ([(e["action"], str(e["target"])) for e in played.seen(item)] for item in pair)
        assert ours != theirs
        if copy["pair_kind"] == "order":
            assert sorted(ours) == sorted(theirs)
        if copy["pair_kind"] == "count":
            assert int(original["value"]) == int(copy["value"]) + 1
