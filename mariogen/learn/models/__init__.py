"""The curriculum's models. `registry` lists them, and loads without torch."""
