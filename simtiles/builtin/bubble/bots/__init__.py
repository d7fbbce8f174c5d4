"""The bots. They choose a landing, and aim for the middle of its widest range of angles."""
