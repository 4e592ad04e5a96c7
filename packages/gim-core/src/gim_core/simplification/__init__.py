"""Decimation by quadric edge collapse."""
