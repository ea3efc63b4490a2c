"""Ordering and retrieving the keyframes of a synopsis, after the TeViS paper."""
