"""Geometry image to mesh."""
