"""Draws stored scenes as frames, with no display. It knows no rules."""

from mariogen.render.frames import draw
from mariogen.render.themes import SKINS

__all__ = ["SKINS", "draw"]
