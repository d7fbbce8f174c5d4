"""Readers of the level files of other games."""
