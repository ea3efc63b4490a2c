"""Programs as English: templates, lexicons and explanations."""
