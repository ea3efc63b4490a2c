"""Programs: their tree, the executor that runs them, and the search for those that a clip can bear."""
