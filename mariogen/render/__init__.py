"""Draws stored scenes as frames, with no display. It knows no rules."""

from mariogen.render.contact import contact_sheet
from mariogen.render.frames import draw
from mariogen.render.guide import legend
from mariogen.render.themes import SKINS

__all__ = ["SKINS", "contact_sheet", "draw", "legend"]
