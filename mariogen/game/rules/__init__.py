"""The rules of the game: the state of the world, and what one frame does to it."""
