"""A game as text, as a picture, and as a log to follow."""
