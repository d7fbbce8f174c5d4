"""Readers for the level files of common Unity kits."""
