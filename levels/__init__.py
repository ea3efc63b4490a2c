"""The designed levels, as text files."""
