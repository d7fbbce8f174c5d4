"""Playing games: the lockstep loop, replay, and the processes that share the work."""
