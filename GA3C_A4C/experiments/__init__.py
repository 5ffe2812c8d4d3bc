"""Commands that are built on runs."""
