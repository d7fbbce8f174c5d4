"""Acting on measurements: mending levels, drafting new ones, and following a designer's edits."""
