"""What a run stores and shows."""
