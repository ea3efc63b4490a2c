"""The game: its rules, its levels and its automatic players. It is compiled, and knows no pixels."""

from mariogen.game.dwell import dwell_times
from mariogen.game.episodes import play, replay, time_allowed
from mariogen.game.forks import SWAPPABLE, Enemy, Forker, Snapshot
from mariogen.game.generator import DEFAULT_DIFFICULTY, generate_level
from mariogen.game.level import Level
from mariogen.game.reader import parse_level, read_level, read_level_text
from mariogen.game.rules import RULES
from mariogen.game.session import Session
from mariogen.game.styles import PLAYERS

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
