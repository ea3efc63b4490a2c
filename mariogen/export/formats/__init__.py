"""One file for each layout that `export` can write."""
