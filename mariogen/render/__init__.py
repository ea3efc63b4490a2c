"""Draws stored scenes as frames, with no display. It knows no rules."""

from mariogen.render.frames import draw, draw_evenly, draw_frames, evenly
from mariogen.render.pages import contact_sheet, legend
from mariogen.render.themes import SKINS, check_skin

__all__ = ["SKINS", "check_skin", "contact_sheet", "draw", "draw_evenly", "draw_frames", "evenly", "legend"]
