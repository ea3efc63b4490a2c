"""The automatic players."""
