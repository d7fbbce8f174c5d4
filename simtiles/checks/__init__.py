"""Judging a scenario's checks, and the baseline that they may be held against."""
