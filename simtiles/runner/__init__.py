"""What every command that plays shares: its options, and the way to a finished run folder."""
