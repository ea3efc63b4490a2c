"""Testing a model: choosing its questions, prompting it, reading its replies and scoring them."""
