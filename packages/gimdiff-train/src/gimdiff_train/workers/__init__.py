"""Pools of processes with time and memory limits."""
