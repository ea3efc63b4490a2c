"""Scoring replies and files of predictions."""
