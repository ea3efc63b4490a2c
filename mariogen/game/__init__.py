"""The game: its rules, its levels and its automatic players. It is compiled, and knows no pixels."""

from mariogen.game.dwell import dwell_times
from mariogen.game.episodes import Session, play, replay, time_allowed
from mariogen.game.forks import SWAPPABLE, Enemy, Forker, Snapshot
from mariogen.game.levels.generator import DEFAULT_DIFFICULTY, generate_level
from mariogen.game.levels.level import Level
from mariogen.game.levels.reader import parse_level, read_level, read_level_text
from mariogen.game.players.rewards import PLAYERS
from mariogen.game.rules.step import RULES

__all__ = [
    "DEFAULT_DIFFICULTY",
    "PLAYERS",
    "RULES",
    "SWAPPABLE",
    "Enemy",
    "Forker",
    "Level",
    "Session",
    "Snapshot",
    "dwell_times",
    "generate_level",
    "parse_level",
    "play",
    "read_level",
    "read_level_text",
    "replay",
    "time_allowed",
]
