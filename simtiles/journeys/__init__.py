"""Players going through the levels over days."""
