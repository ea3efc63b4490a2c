"""The wordings of questions, and the lexicons that name things."""
