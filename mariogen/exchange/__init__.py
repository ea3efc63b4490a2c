"""Data in the forms that people and other tools take: videos, pages and figures."""
