"""Decisions from estimates: compare, check, sweep, tune, and the difficulty of levels."""
