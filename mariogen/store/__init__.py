"""The data folder: its manifest, its tables and safe writes."""
