"""Figures that commands write: a level's map, the sunburst and the demo's page."""
