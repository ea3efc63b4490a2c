"""Levels: generated from a seed, or read from text."""
