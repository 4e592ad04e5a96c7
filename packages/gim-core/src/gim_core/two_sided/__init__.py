"""Faces that a source stores once for each side."""
