"""Finding small edits that bring a level to its targets, and writing them into its file."""
