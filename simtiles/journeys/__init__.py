"""Players over days, and the luck of the deal."""
