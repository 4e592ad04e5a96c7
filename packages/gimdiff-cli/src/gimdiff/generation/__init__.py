"""Prompt to mesh. This file imports nothing, so that `--help` loads no torch."""
