"""Intervals, ratios, survival and paired differences: arrays in, tables out."""
