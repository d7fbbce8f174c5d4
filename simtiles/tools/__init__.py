"""Commands that show a scenario or a stored run, and write no run of their own."""
