"""From what a user types to the complete settings of a run."""
