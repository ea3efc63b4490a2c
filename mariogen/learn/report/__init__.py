"""The tables, plots and page of a curriculum run."""
