import hashlib
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from game.drills import as_bytes, episode, tiny

from mariogen.errors import InputError
from mariogen.game import PLAYERS, RULES, generate_level, play, read_level, replay
from mariogen.schema import FPS
from mariogen.vocabulary import ENEMIES, Action, Form, Means, Outcome, Place, Stage

DESIGNED = sorted((Path(__file__).parents[2] / "levels").glob("*.txt"))
SAMPLE = range(400)
DIGESTS = {1: "37718b3f108b13f3"}


def test_play_changes_only_with_the_version_of_the_rules():
    """Stored episodes are forked by replaying them. If this fails, raise RULES and add its digest."""
    played = b"".join(part for seed in range(25) for part in as_bytes(episode(seed)))
    assert hashlib.sha256(played).hexdigest()[:16] == DIGESTS[RULES]


def test_threads_play_the_same():
    with ThreadPoolExecutor(2) as pool:
        again = list(pool.map(episode.__wrapped__, range(10)))
    assert [as_bytes(recording) for recording in again] == [as_bytes(episode(seed)) for seed in range(10)]


def test_the_uncompiled_game_plays_the_same():
    script = "from game.drills import *; print(episode(0).events.tobytes().hex())"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", script],
        cwd=Path(__file__).parents[1],
        env=environment,
        text=True,
    )
    assert printed.strip() == episode(0).events.tobytes().hex()


@pytest.mark.parametrize("seed", [*range(10), 2**63 - 1])
def test_the_keys_replay_the_episode(seed):
    played = episode(seed)
    assert as_bytes(replay(generate_level(seed), seed, played.scenes.frames["keys"])) == as_bytes(played)


@pytest.mark.parametrize("player", PLAYERS)
def test_a_player_gives_up_at_a_wall_that_he_cannot_pass(player):
    recording = play(tiny(*["        #"] * 13, "  M     #"), player, 0)
    assert recording.outcome == Outcome.STOPPED
    assert len(recording.scenes.frames) < 20 * FPS


@pytest.mark.parametrize("path", DESIGNED, ids=lambda path: path.stem)
def test_players_finish_each_designed_level(path):
    outcomes = [play(read_level(path), player, seed).outcome for player in PLAYERS for seed in range(4)]
    assert outcomes.count(Outcome.FINISHED) >= 4


def test_each_stage_has_two_designed_levels():
    stages = Counter(read_level(path).stage.token for path in DESIGNED)
    assert min(stages[stage] for stage in Stage.tokens()) >= 2


def test_difficulty_brings_more_enemies():
    easy, hard = (sum(len(generate_level(seed, level).creatures) for seed in range(30)) for level in (0, 1))
    assert hard > 1.2 * easy


def test_bad_settings_are_refused():
    with pytest.raises(InputError, match="difficulty"):
        generate_level(0, 1.5)
    with pytest.raises(InputError, match="runner"):
        play(generate_level(0), "nobody", 0)


@pytest.fixture(scope="module")
def visible():
    log = np.concatenate([episode(seed).events for seed in SAMPLE])
    return log[log["visible"]]


def rarest_share(column, words):
    return min(np.mean(column == word) for word in words if word)


def test_play_is_busy_and_every_event_is_common(visible):
    seconds = sum(len(episode(seed).scenes.frames) for seed in SAMPLE) / FPS
    assert 25 < seconds / len(SAMPLE) < 45
    assert len(visible) / seconds > 2.5
    assert rarest_share(visible["action"], Action) * len(visible) / seconds * 3600 > 50


def test_kills_are_varied(visible):
    kills = visible[visible["action"] == Action.KILL]
    assert rarest_share(kills["target"], ENEMIES) > 0.05
    assert rarest_share(kills["means"], Means) > 0.2
    assert rarest_share(kills["place"], set(Place) - {Place.CANNON}) > 0.05


def test_every_enemy_appears_often_and_sometimes_kills_him(visible):
    assert rarest_share(visible["target"][visible["action"] == Action.APPEAR], ENEMIES) > 0.06
    assert rarest_share(visible["target"][visible["action"] == Action.DIE], ENEMIES) > 0.02


def test_forms_and_stages_are_balanced(visible):
    stages = np.concatenate(
        [np.full(len(episode(seed).events), episode(seed).scenes.stage) for seed in SAMPLE]
    )
    assert rarest_share(visible["form"], Form) > 0.2
    assert rarest_share(stages, Stage) > 0.25


def test_generated_levels_leave_nobody_stuck():
    assert sum(episode(seed).outcome == Outcome.STOPPED for seed in SAMPLE) <= len(SAMPLE) // 100
