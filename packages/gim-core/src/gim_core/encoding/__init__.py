"""Mesh to geometry image."""
