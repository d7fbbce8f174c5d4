"""The bots. They read the board and the goals, and draw only from their own stream."""
