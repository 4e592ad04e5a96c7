"""Stored objects to training tensors."""
