"""Episodes that no seed makes again: played by hand, played by a user's function, or imported."""
