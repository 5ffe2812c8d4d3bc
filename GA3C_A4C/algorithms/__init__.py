"""The maths, free of processes and files."""
