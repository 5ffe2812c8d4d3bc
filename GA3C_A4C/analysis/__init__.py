"""From run folders to figures and tables. None of it loads TensorFlow."""
