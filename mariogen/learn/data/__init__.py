"""From a folder's questions to batches."""
