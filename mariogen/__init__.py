"""Video question-answering data from a platformer that plays itself."""
