"""Checking stored questions: against the log, and against readers that don't watch."""
