"""PAIRS: one question, two clips that differ in one thing, and two answers."""
