"""What a level is made of: its board, its elements and its goals."""
