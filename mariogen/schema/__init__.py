"""What every part of mariogen agrees on: how a domain is described, and what a question holds."""

FPS = 24
SPLITS = ("train", "validation", "test")
