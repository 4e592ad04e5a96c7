"""Make both sides of every seam hold the same points."""
