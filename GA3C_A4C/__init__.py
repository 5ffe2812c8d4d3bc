"""GA3C with anticipatory actions. Agent processes import this file too, so it must never load TensorFlow."""

__version__ = "0.1.0"
