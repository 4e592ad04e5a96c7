"""Meshes and generated props to a dataset. Nothing here imports torch."""
