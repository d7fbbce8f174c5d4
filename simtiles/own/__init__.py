"""Users' own games: a class in Python, or an engine that plays whole games."""
