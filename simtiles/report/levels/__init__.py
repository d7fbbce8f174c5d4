"""The part of a report that is about levels: the overview, and a page for each."""
