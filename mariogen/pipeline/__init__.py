"""The jobs that join the game, the questions and the store."""
