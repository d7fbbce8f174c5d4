"""What the built-in games' levels share: goals, the declaring of elements, and Unity's files."""
