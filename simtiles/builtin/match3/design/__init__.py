"""Changing match-3 levels, and inventing new ones."""
