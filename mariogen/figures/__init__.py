"""Figures and pages that several commands show: the legend, the sunburst and the demo's page."""
