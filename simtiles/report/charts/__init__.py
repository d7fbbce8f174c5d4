"""Each function yields the charts of its kind that a run has data for."""
