"""The local web page: browsing, a quiz and statistics."""
