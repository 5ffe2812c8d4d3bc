"""The two kinds of game behind `Environment`, and their names."""
