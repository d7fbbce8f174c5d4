"""The few plain sentences that a report opens with, computed from the run."""
