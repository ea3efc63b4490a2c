"""Models, their training and their report. No other part of mariogen imports torch."""
