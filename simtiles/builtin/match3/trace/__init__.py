"""A game as others see it: as text, as a picture, to a plugin bot, and against a log."""
